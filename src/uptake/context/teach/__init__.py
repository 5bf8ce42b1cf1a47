"""A teaching packet: the code of a change or a task, with what is needed to understand it."""
