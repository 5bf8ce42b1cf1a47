"""The code that a model is shown."""

import pytest

from uptake.code.history import Span, file_changes
from uptake.code.references import References
from uptake.code.symbol_diff import FileChange, symbol_changes
from uptake.questions.generate import is_askable
from uptake.questions.prompt_context import gather, weight

HELPER = "def allowed(user):\n    if user.banned:\n        return False\n    return user.active\n"
PROSE = "".join(f"    Sentence {n} of a long story.\n" for n in range(30))


def material(repo, before, after, max_chars=12000):
    root = str(repo.root)
    span = Span(repo.commit(before), repo.commit(after))
    changes = symbol_changes(file_changes(root, span, []))
    subjects = sorted(filter(is_askable, changes), key=weight, reverse=True)
    others = [change for change in changes if change not in subjects]
    return gather(subjects, others, References(root, span.new, []), max_chars, 20).text


def test_what_a_key_rests_on_is_shown_whole_and_long_prose_is_not(repo):
    admit = f'def admit(user, n):\n    """\n{PROSE}    """\n    ok = n < LIMIT\n    return ok\n'
    source = f"LIMIT = 7\n\n{HELPER}\n{admit}"
    text = material(repo, {"door.py": source}, {"door.py": source.replace("n ok", "n ok and allowed(user)")})
    assert all(line in text for line in ("LIMIT = 7", *HELPER.splitlines(), "Sentence 0 ", "n < LIMIT"))
    assert "Sentence 29" not in text


def test_tests_that_assert_something_new_are_shown_and_upkeep_is_not(repo):
    old_test = "@skip(OLD)\ndef test_other():\n    assert other()\n"
    new_test = "def test_banned():\n    assert not allowed(BANNED)\n"
    text = material(
        repo,
        {"test_door.py": old_test},
        {"door.py": HELPER, "test_door.py": f"{old_test.replace('OLD', 'NEW')}\n{new_test}"},
    )
    assert text.index("def allowed") < text.index("def test_banned")
    assert "test_other" not in text


def test_a_getter_has_callers_and_a_declaration_is_none(repo):
    source = "class Box {\n  get size () { return 1 }\n}\n"
    others = {
        "use.js": "function fits (box = new Box()) { return box.size < 2 }\n",
        "box.d.ts": "interface Box {\n  size: number\n}\n",
    }
    text = material(repo, {"box.js": source, **others}, {"box.js": source.replace("1", "2")})
    assert "function fits" in text and "interface" not in text


@pytest.mark.parametrize("max_chars", [300, 1500, 6000])
def test_a_long_function_is_cut_round_its_change(repo, max_chars):
    source = "@traced\ndef run():\n" + "".join(f"    step({n}, 'onward')\n" for n in range(600))
    text = material(repo, {"run.py": source}, {"run.py": source.replace("(300,", "(-300,")}, max_chars)
    assert max_chars / 4 < len(text) <= max_chars
    assert "def run" in text and "+     step(-300," in text


def test_a_new_overload_is_not_taken_for_the_implementation():
    before = "def parse(\n    text,\n):\n    if not text:\n        return None\n    return int(text)\n"
    after = "@overload\ndef parse(\n    text: str,\n) -> int: ...\n" + before.replace("None", "0")
    (change,) = filter(is_askable, symbol_changes([FileChange("a.py", before, after)]))
    assert [text.strip() for _, text in change.removed] == ["return None"]


def function(name, lines):
    return f"def {name}(n):\n" + "".join(f"    n = {name}_step(n, {i})\n" for i in range(lines)) + "\n"


def test_the_most_added_come_first_and_what_does_not_fit_is_listed(repo):
    repo.commit()
    sizes = {"small": 3, "large": 40, "middle": 25, **{f"other{n}": 20 for n in range(8)}}
    repo.write("steps.py", "".join(function(name, lines) for name, lines in sizes.items()))
    repo.write("examples/demo.py", function("demo", 90))
    repo.configure({"context.max_chars": 5000})
    text = repo.data("quiz", "--dry-run")["request"]["prompt"]
    assert text.index("symbol: large") < text.index("symbol: middle") < text.index("symbol: other0")
    assert "- steps.py:other7 (+21)" in text and "demo" not in text


def test_a_call_whose_argument_changed_is_followed_to_another_file(repo):
    source = "from rules import allowed\n\ndef admit(user):\n    return allowed(\n        user,\n    )\n"
    others = {"rules.py": HELPER, "unrelated.py": "def allowed(x):\n    return 'namesake'\n"}
    text = material(repo, {"door.py": source, **others}, {"door.py": source.replace("user,", "user.host,")})
    assert "user.banned" in text and "namesake" not in text and len(text) < 600


def test_a_new_test_of_other_code_is_left_out(repo):
    test = "from sums import add\n\ndef test_add():\n    assert add(1, 1) == 2\n"
    before = {"sums.py": "def add(a, b):\n    return a + b\n"}
    assert "test_add" not in material(repo, before, {"door.py": HELPER, "test_sums.py": test})


@pytest.mark.parametrize(("folder", "heading"), [("app/use_", "## Callers"), ("tests/test_", "## Tests")])
@pytest.mark.parametrize("files", [10, 13])
def test_a_search_that_stops_at_its_limit_says_so(repo, folder, heading, files):
    user = "from door import allowed\n\n\ndef test_it(user):\n    assert allowed(user)\n"
    before = {"door.py": HELPER} | {f"{folder}{number}.py": user for number in range(files)}
    text = material(repo, before, {"door.py": HELPER.replace("False", "None")})
    changed, _, uses = text.partition(heading)
    assert "def test_it" in uses and "Incomplete" not in changed
    assert ("Incomplete: too many files mention `allowed`" in uses) == (files > 12)
