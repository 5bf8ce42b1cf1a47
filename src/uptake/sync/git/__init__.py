"""Lessons as Markdown files under `.uptake/lessons/`, which a team reviews and merges like code."""
