"""Read test names from JUnit XML, or from what common test runners print."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from xml.etree import ElementTree

_MAX_REPORT_BYTES = 20_000_000
_MAX_LINE_CHARS = 1000
_MAX_LINES = 100_000  # from the end, where runners sum up
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_TIME = r"(?: \(?\d+(?:\.\d+)? ?m?s\)?)?"
_PYTEST_ID = r"(?P<name>\S+\.\w+(?:::[^\s\[]+(?:\[.*?\])?)?)"
_LINES = [
    re.compile(pattern)
    for pattern in (
        rf"(?:\[gw\d+\] \[ *\d+%\] )?(?P<state>PASSED|FAILED|ERROR) {_PYTEST_ID}(?: - .*)?",
        rf"{_PYTEST_ID} (?P<state>PASSED|FAILED|ERROR)(?: +\[ *\d+%\])?",
        r"(?P<state>FAIL|ERROR): (?P<name>\w+) \([\w.]+\).*",  # unittest
        r"(?P<name>\w+) \([\w.]+\) \.\.\. (?P<state>ok|FAIL|ERROR)",
        r"\s*(?P<state>ok|not ok) \d+ (?:- )?(?P<name>(?:\\#|[^#])+?)(?: # time=.*)?",  # TAP
        r"\s*--- (?P<state>PASS|FAIL): (?P<name>\S+) \(.*\)",  # go
        r"test (?P<name>.+?)(?: - should panic)? \.\.\. (?P<state>ok|FAILED)",  # cargo
        r"---- (?P<name>\S+) (?P<state>stdout) ----",
        r"\s*(?P<state>●) (?!Console$|Test suite failed)(?P<name>.+)",  # Jest
        r"\s*(?P<state>FAIL) +(?P<name>\S+ > .+)",  # Vitest
        # node's spec reporter, and Jest's and Vitest's verbose ones
        rf"\s*(?P<state>[✔✓√✖✕\u00d7]) "
        rf"(?!failing tests:|\d+ problems? |.*\(\d+ tests?\b|.* # (?:SKIP|TODO))(?P<name>.+?){_TIME}",
    )
]
_PASSES = ("PASSED", "PASS", "ok", "✔", "✓", "√")
_SUITE = re.compile(rf"\s*▶ (.+?){_TIME}")
_MOCHA_TOTALS = re.compile(r"^ +\d+ passing .*\n(?: +\d+ pending\n)? +\d+ failing$", re.MULTILINE)
_NOT_BUILT = re.compile(
    r"error\b.{0,3}\b(?:TS|CS)\d+|error\[E\d+\]|could not compile|\[build failed\]|"
    r"(?i:compilation (?:error|failed))"
)
_PERHAPS_NOT_BUILT = re.compile(r":\d+: (?:fatal )?error\b|(?i:syntax ?error|parse error)")


@dataclass(frozen=True)
class RunResult:
    code: int
    timed_out: bool
    seconds: float
    output: str
    failed: list[str]
    passed: list[str]

    def did_not_build(self, baseline: RunResult) -> bool:
        patterns = [_NOT_BUILT] if self.failed else [_NOT_BUILT, _PERHAPS_NOT_BUILT]
        return any(each.search(self.output) and not each.search(baseline.output) for each in patterns)


def plain(output: bytes) -> str:
    return _COLOUR.sub("", output.decode(errors="replace"))


def names_in(output: str, reports: list[str]) -> tuple[list[str], list[str]]:
    """The tests that failed and those that passed. `reports` are XML files that the run wrote."""
    documents = [_read(path) for path in reports]
    if printed := re.search(r"<testsuites?\b.*</testsuites?>", output, re.DOTALL):
        documents.append(printed[0].encode())
    found = [case for document in documents for case in _junit(document)] or list(_printed(output))
    failed = dict.fromkeys(name for name, passed in found if not passed)
    # A runner may name a test twice: in short, and with its suite or file in the summary.
    for name in list(failed):
        for separator in re.finditer(" [>\u203a] ", name):
            failed.pop(name[separator.end() :], None)
        if subtest := re.match(r"(Test\w*)/", name):  # Go fails its parent with it
            failed.pop(subtest[1], None)
    return list(failed), list(dict.fromkeys(name for name, passed in found if passed and name not in failed))


def xml_files(folder: str) -> dict[str, int]:
    """With the time that each was written."""
    paths = (
        os.path.join(at, name) for at, _, names in os.walk(folder) for name in names if name.endswith(".xml")
    )
    return {path: os.lstat(path).st_mtime_ns for path in paths if os.path.isfile(path)}


def _read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read(_MAX_REPORT_BYTES)


def _junit(document: bytes) -> Iterator[tuple[str, bool]]:
    try:
        root = ElementTree.fromstring(document)
    except (ElementTree.ParseError, ValueError, LookupError):  # cut short, or in an encoding that it lacks
        return
    for case in root.iter("testcase"):
        tags = {child.tag for child in case}
        owner, name = case.get("classname", ""), case.get("name", "").strip()
        if name and "skipped" not in tags:
            full = name if owner.strip() in ("", "test", name) else f"{owner}::{name}"
            yield full, tags.isdisjoint(("failure", "error"))


def _printed(output: str) -> Iterator[tuple[str, bool]]:
    lines = [line.rstrip() for line in output.splitlines()[-_MAX_LINES:] if len(line) <= _MAX_LINE_CHARS]
    suites = {found[1] for line in lines if (found := _SUITE.fullmatch(line))}
    previous = ""
    for line in lines:
        found = next(filter(None, (pattern.fullmatch(line) for pattern in _LINES)), None)
        # In TAP a suite's own result follows the indented plan of its tests.
        is_suite = re.fullmatch(r" +1\.\.[1-9]\d*", previous) and line.lstrip().startswith(("ok", "not ok"))
        if found and not is_suite and found["name"] not in suites:
            yield found["name"].replace("\\#", "#"), found["state"] in _PASSES
        previous = line
    # Mocha ticks the tests that pass and numbers the others, above its totals.
    if totals := _MOCHA_TOTALS.search(text := "\n".join(lines)):
        yield from ((name, False) for name in re.findall(r"(?m)^ +\d+\) (.+)$", text[: totals.start()]))
