"""What changed in a work tree, and whether an agent or a person changed it."""
