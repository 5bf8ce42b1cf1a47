"""The sessions that a repository had before uptake came."""
