"""A fault that must be noticed: it shows that the tests run the copy of a file, and not the original."""

from __future__ import annotations

import posixpath

from uptake.code.languages import language_of
from uptake.code.syntax import is_docstring, last_line, parts
from uptake.questions.mutation.faults import Fault
from uptake.questions.mutation.run_output import RunResult

_MARK = "uptake-probe"  # only running a probe spells it, so a linter that quotes the line does not
_NONSENSE = ")]} uptake probe {[("


def _statement(fault: Fault) -> str:
    language = language_of(fault.change.path)
    return language.dialect.probe if language and language.dialect else ""


def probe_for(fault: Fault) -> tuple[int, str]:
    """A line that keeps the file from loading, and the number of lines that must stay above it."""
    language, text = language_of(fault.change.path), fault.change.file.after or ""
    if language is None or not _statement(fault):
        return fault.line - 1, _NONSENSE
    above = int(text.startswith("#!"))
    for node in parts(language.parse(text.encode())):
        if node.type != "future_import_statement" and not is_docstring(node, language):
            break
        above = last_line(node)
    return above, _statement(fault)


def noticed(fault: Fault, result: RunResult) -> bool:
    if result.timed_out or result.failed:
        return True
    is_named = posixpath.basename(fault.change.path) in result.output
    only_read = _statement(fault) and _MARK not in result.output and is_named
    return result.code != 0 and not only_read
