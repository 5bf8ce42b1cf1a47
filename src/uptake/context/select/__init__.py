"""Choose the code, tests and docs that matter for a task, within a budget."""
