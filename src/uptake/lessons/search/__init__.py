"""Find the lessons that bear on a query, a prompt or an error."""
