"""Checks that nobody had to write: drafting them from rules, and trying them on the past."""
