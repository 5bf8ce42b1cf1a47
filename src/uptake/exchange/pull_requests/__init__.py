"""Lessons from a merged GitHub pull request."""
