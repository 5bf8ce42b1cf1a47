"""Bring in what other tools kept, and account for every record.

`usual_files` finds the files, `formats` gives each to its reader, and `load` stores what they yield.
The repository's own instruction files and solution documents go through `following` instead.
"""
