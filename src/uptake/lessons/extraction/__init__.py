"""Lessons that were written down in commits, comments and summaries."""

from uptake.lessons.extraction.gather import extract

__all__ = ["extract"]
