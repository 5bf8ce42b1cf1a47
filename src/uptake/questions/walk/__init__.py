"""A walk through a branch: the few places that most need understanding, in reading order."""
