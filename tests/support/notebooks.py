"""Notebooks as Jupyter saves them, with something in every part that uptake must not read."""

import json

LEAK = "leakedword"


def notebook(*cells, run=1, language="python", padding=0):
    """A cell that starts with `md:` is prose. `run` changes all that running a notebook again changes."""
    output = {"output_type": "stream", "name": "stdout", "text": [f"{LEAK} clean({run})\n", "x" * padding]}
    made = []
    for number, text in enumerate(cells):
        cell = {"id": f"c{run}-{number}", "metadata": {"note": f"{LEAK} {run}"}}
        cell["source"] = text.removeprefix("md:").splitlines(keepends=True)
        if text.startswith("md:"):
            cell |= {"cell_type": "markdown", "attachments": {"a.png": {"image/png": LEAK}}}
        else:
            cell |= {"cell_type": "code", "execution_count": run + number, "outputs": [output]}
        made.append(cell)
    metadata = {"kernelspec": {"language": language, "display_name": LEAK}, "run": run}
    document = {"cells": made, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(document, indent=1, sort_keys=True) + "\n"
