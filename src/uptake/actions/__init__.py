"""One function for each thing that a user can do. The command line, MCP and the Python API call these."""
