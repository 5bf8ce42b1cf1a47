"""Publish to a Notion page. The page itself says what is on it, so no clone needs a memory of that."""
