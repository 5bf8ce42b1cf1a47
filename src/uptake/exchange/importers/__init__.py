"""Bring in what other tools kept, and account for every record.

`places` finds the files, `formats` gives each to its reader, and `taking` stores the items that they yield.
"""
