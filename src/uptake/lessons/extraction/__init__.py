"""Lessons that were written down in commits, comments and summaries."""
