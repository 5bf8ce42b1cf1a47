"""Test names in the forms of runners that no other test starts."""

import pytest

from uptake.questions.mutation.run_output import names_in

REPORT = """<?xml version="1.0" encoding="{}"?>
<testsuite>
  <testcase classname="Fees" name="gebühr"><error/></testcase>
  <testcase classname="Fees" name="small"/>
  <testcase classname="Fees" name="later"><skipped/></testcase>
</testsuite>
"""


@pytest.mark.parametrize(
    ("output", "failed", "passed"),
    [
        ("test_a (t.T.test_a) ... ok\nFAIL: test_b (t.T.test_b)\n", ["test_b"], ["test_a"]),
        ("--- PASS: TestA (0.00s)\n--- FAIL: TestB (0.01s)\nFAIL\n", ["TestB"], ["TestA"]),
        ("test m::a ... ok\r\ntest m::b ... FAILED\r\n---- m::b stdout ----\r\n", ["m::b"], ["m::a"]),
        ("  ✓ adds (2 ms)\n  ✕ caps (3 ms)\n  ● fees \u203a caps\n", ["fees \u203a caps"], ["adds"]),
        ("--- FAIL: TestB (0.00s)\n    --- FAIL: TestB/x_y (0.00s)\n", ["TestB/x_y"], []),
        ("   \u00d7 fees > caps 3ms\n FAIL  a.js > fees > caps\n", ["a.js > fees > caps"], []),
        ("    1) caps\n    ✔ adds\n\n  1 passing (4ms)\n  1 failing\n\n  1) fees\n", ["caps"], ["adds"]),
        ("ok 1 - a\nnot ok 2 - b\nnot ok 3 - c # TODO\n", ["b"], ["a"]),
        ("FAILED t.py::test_a[x - y] - assert 1 == 2\n", ["t.py::test_a[x - y]"], []),
    ],
)
def test_printed_names(output, failed, passed):
    assert names_in(output, []) == (failed, passed)


@pytest.mark.parametrize(
    ("declared", "encoding"), [("UTF-8", "utf-8-sig"), ("UTF-16", "utf-16"), ("ISO-8859-1", "latin-1")]
)
def test_a_report_wins_over_the_output(tmp_path, declared, encoding):
    (tmp_path / "r.xml").write_text(REPORT.format(declared), encoding)
    assert names_in("not ok 1 - other\n", [str(tmp_path / "r.xml")]) == (["Fees::gebühr"], ["Fees::small"])


@pytest.mark.parametrize(
    "text", ["<testsuite><testcase", "<project/>", REPORT.format("Shift_JIS"), REPORT.format("unheard-of")]
)
def test_xml_that_is_no_readable_report_is_passed_over(tmp_path, text):
    (tmp_path / "r.xml").write_text(text, "utf-8")
    assert names_in("not ok 1 - a\n", [str(tmp_path / "r.xml")]) == (["a"], [])
