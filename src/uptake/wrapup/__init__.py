"""From what happened in a session to lessons that the person has approved."""
