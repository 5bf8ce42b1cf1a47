"""Write the record in forms that other programs read."""
