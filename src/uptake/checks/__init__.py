"""Checks: the part of a lesson that can refuse a tool call or flag a diff. Hooks import this package."""
