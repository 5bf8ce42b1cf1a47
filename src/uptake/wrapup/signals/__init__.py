"""Signals: the moments of a session that may hold a lesson, such as a correction or a fix."""
