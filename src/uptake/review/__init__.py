"""What the person has shown that they understand, and when to ask again."""
