"""Import from other tools, and export for them."""
