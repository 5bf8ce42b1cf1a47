"""A notebook that is read a piece at a time loses its outputs and nothing else."""

import io
import json

import pytest

from uptake.core import notebook_outputs
from uptake.core.notebooks import InvalidNotebook, script_of

AWKWARD = ['"outputs": [', "]]", "\\", '\\"', "[\\\\", "é\n"]


def notebook(outputs):
    cell = {"cell_type": "code", "outputs": outputs, "source": AWKWARD}
    return {"cells": [cell, {**cell, "outputs": []}, cell], "nbformat": 4}


def read(text):
    return notebook_outputs.without_outputs(io.BytesIO(text.encode()))


@pytest.mark.parametrize("indent", [None, 1])
def test_wherever_the_pieces_end(monkeypatch, indent):
    text = json.dumps(notebook([{"text": AWKWARD, "data": [[1], {"outputs": [2]}]}]), indent=indent)
    for size in [*range(1, 130), len(text)]:
        monkeypatch.setattr(notebook_outputs, "_PIECE", size)
        assert json.loads(read(text)) == notebook([]), size


def test_a_notebook_that_is_cut_short_or_in_conflict_stays_invalid():
    text = json.dumps(notebook(["here"]), indent=1)
    with pytest.raises(InvalidNotebook, match="not valid JSON"):
        script_of(read(text[: text.index("here")]))
    with pytest.raises(InvalidNotebook, match="merge conflict"):
        script_of(read(text.replace('"here"', '\n<<<<<<< HEAD\n"here"')))


def test_a_fault_is_placed_on_its_line_of_the_file():
    text = json.dumps(notebook(AWKWARD), indent=1).replace('"nbformat"', "nbformat")
    with pytest.raises(InvalidNotebook, match=f"from line {len(text.splitlines()) - 1}$"):
        script_of(read(text))
