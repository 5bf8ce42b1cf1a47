"""The changes that agents typically make get a question, with a true key, in every language."""

from dataclasses import dataclass
from string import Template

import pytest

from uptake.code.symbol_diff import FileChange, symbol_changes
from uptake.questions.builtin import MAX_QUESTION_LENGTH, draft_questions
from uptake.questions.builtin.decisions import decisions


@dataclass(frozen=True)
class Spelling:
    file: str
    guard: str  # leaves with an error that mentions "refused"
    extra: str = ", int delay"
    both: str = "&&"
    sigil: str = ""
    default: str = ""


BRACES = "$guard\nif ($test) {\nwork(TIMEOUT);\n}\nfinish($argument);\n"
BARE_IF = "$guard\nif $test {\nwork(TIMEOUT);\n}\nfinish($argument);\n"
JAVASCRIPT_GUARD = "if (!ready) throw new Error('refused')"
LANGUAGES = {
    "a.py": Spelling(
        "TIMEOUT = $timeout\ndef send(count, limit, ready$extra):\n    $guard\n"
        "    if $test:\n        work(TIMEOUT)\n    finish($argument)\n",
        "if not ready: raise ValueError('refused')",
        ", delay",
        "and",
        default=", delay=%d",
    ),
    "a.js": Spelling(
        "const TIMEOUT = $timeout\nconst send = (count, limit, ready$extra) => {\n" + BRACES + "}\n",
        JAVASCRIPT_GUARD,
        ", delay",
        default=", { delay = %d } = {}",
    ),
    "a.ts": Spelling(
        "const TIMEOUT: number = $timeout\n"
        "export function send(count: number, limit: number, ready: boolean$extra) {\n" + BRACES + "}\n",
        JAVASCRIPT_GUARD,
        ", delay: number",
        default=", delay: number = %d",
    ),
    "a.go": Spelling(
        "package a\nconst TIMEOUT = $timeout * time.Second\n"
        "func send(count, limit int, ready bool$extra) error {\n" + BARE_IF + "return nil\n}\n",
        'if !ready { return errors.New("refused") }',
        ", delay int",
    ),
    "a.rs": Spelling(
        "const TIMEOUT: u64 = $timeout;\n"
        "fn send(count: u8, limit: u8, ready: bool$extra) -> Result<()> {\n" + BARE_IF + "Ok(())\n}\n",
        'if !ready { return Err("refused".into()); }',
        ", delay: u8",
    ),
    "A.java": Spelling(
        "class A {\nstatic final int TIMEOUT = $timeout;\n"
        "void send(int count, int limit, boolean ready$extra) {\n" + BRACES + "}\n}\n",
        'if (!ready) { throw new IllegalStateException("refused"); }',
    ),
    "a.c": Spelling(
        "#define TIMEOUT $timeout\nint send(int count, int limit, int ready$extra) {\n"
        + BRACES
        + "return 0;\n}\n",
        'if (!ready) { puts("refused"); return -1; }',
    ),
    "a.cpp": Spelling(
        "constexpr int TIMEOUT = $timeout;\nvoid A::send(int count, int limit, bool ready$extra) {\n"
        + BRACES
        + "}\n",
        'if (!ready) throw std::runtime_error("refused");',
        default=", int delay = %d",
    ),
    "a.rb": Spelling(
        "class A\nTIMEOUT = $timeout\ndef send(count, limit, ready$extra)\n$guard\n"
        "if $test\nwork(TIMEOUT)\nend\nfinish($argument)\nend\nend\n",
        "raise ArgumentError, 'refused' unless ready",
        ", delay",
        default=", delay: %d",
    ),
    "a.php": Spelling(
        "<?php\nconst TIMEOUT = $timeout;\nfunction send($$count, $$limit, $$ready$extra) {\n"
        + BRACES
        + "}\n",
        "if (!$ready) { throw new Exception('refused'); }",
        ", $delay",
        sigil="$",
        default=", int $delay = %d",
    ),
}
every_language = pytest.mark.parametrize("path", LANGUAGES)


def source(path, **changed):
    spelling = LANGUAGES[path]
    slots = {"timeout": "30", "extra": "", "guard": "", "test": "@count < @limit", "argument": "@ready"}
    return Template(spelling.file).substitute(slots | changed).replace("@", spelling.sigil)


def ask(path, before, after):
    (draft,) = draft_questions(symbol_changes([FileChange(path, before, after)]), lambda change: [])
    assert len(draft.question) <= MAX_QUESTION_LENGTH
    assert "send`" in draft.question
    return draft.rule, draft.question, draft.key.replace("$", "")


@every_language
def test_boundary(path):
    rule, question, key = ask(path, source(path), source(path, test="@count <= @limit"))
    assert rule == "boundary"
    assert "<" not in question
    assert "will now run `work(TIMEOUT)`, which it used to skip" in key


@every_language
def test_threshold(path):
    rule, question, key = ask(path, source(path, test="@count > 10"), source(path, test="@count > 20"))
    assert rule == "threshold"
    assert "20" not in question
    assert "above 10, up to and including 20" in key
    assert "will now skip `work(TIMEOUT)`" in key


@every_language
def test_narrowed_condition(path):
    narrowed = source(path, test=f"@count < @limit {LANGUAGES[path].both} @ready")
    rule, question, key = ask(path, source(path), narrowed)
    assert rule == "condition-extended"
    assert "ready" not in question
    assert "`count < limit` holds and `ready` does not hold, the code will now skip" in key


@every_language
def test_a_guard_or_a_constant_alone_gets_no_question(path):
    plain, guarded = source(path), source(path, guard=LANGUAGES[path].guard)
    for before, after in (
        (plain, guarded),
        (guarded, plain),
        (plain, source(path, timeout="60")),
        (None, guarded),
    ):
        assert draft_questions(symbol_changes([FileChange(path, before, after)]), lambda change: []) == []


@pytest.mark.parametrize("path", [path for path, spelling in LANGUAGES.items() if spelling.default])
def test_default(path):
    before, after = (source(path, extra=LANGUAGES[path].default % n, argument="@delay") for n in (5, 2))
    rule, _, key = ask(path, before, after)
    assert rule == "default-changed"
    assert "went down from `5` to `2`. `delay` is used in `finish(delay)`" in key


@every_language
def test_new_parameter(path):
    spelling = LANGUAGES[path]
    after = source(path, extra=spelling.extra, test=f"@count < @limit {spelling.both} @delay > 0")
    rule, _, key = ask(path, source(path), after)
    assert rule == "parameter-added"
    assert key.endswith(
        "delay > 0` holds, it will run `work(TIMEOUT)`. Otherwise it will skip `work(TIMEOUT)`."
    )


def failures_when_named(path, text):
    found = (
        draft for change in symbol_changes([FileChange(path, None, text)]) for draft in decisions(change)
    )
    return [draft for draft in found if draft.rule == "failure-paths"]


@every_language
def test_named_function_that_fails(path):
    (draft,) = failures_when_named(path, source(path, guard=LANGUAGES[path].guard))
    assert "send`" in draft.question and "ready" not in draft.question
    assert "ready` " in draft.key
    assert ("-1" if path == "a.c" else "refused") in draft.key


@every_language
def test_named_function_that_cannot_fail_is_not_said_to(path):
    assert failures_when_named(path, source(path)) == []
