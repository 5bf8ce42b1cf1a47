"""Keys stay true in awkward control flow, and refactoring gets no question."""

import pytest

from uptake.code.references import Reference
from uptake.code.symbol_diff import FileChange, symbol_changes
from uptake.questions.builtin import draft_questions
from uptake.questions.builtin.decisions import decisions


def no_search(change):
    raise AssertionError("callers were searched for without need")


def changes(path, template):
    """`template` writes each edit as «old¦new»."""
    head, *edits = template.split("«")
    before = after = head
    for edit in edits:
        choice, rest = edit.split("»")
        old, new = choice.split("¦")
        before, after = before + old + rest, after + new + rest
    return symbol_changes([FileChange(path, before, after)])


def drafts(path, template, callers=lambda change: []):
    return draft_questions(changes(path, template), callers)


def when_named(path, template):
    return [draft for change in changes(path, template) for draft in decisions(change)]


KEYS = {
    "else branch": (
        "a.py",
        "def f(n):\n if n «<¦<=» 3:\n  a()\n else:\n  raise E()",
        "will now run `a()`; before, it would raise `E()`",
    ),
    "negated comparison": (
        "a.js",
        "function f(n) { if (!(n «<¦<=» 3)) throw e; a() }",
        "will now carry on past the check; before, it would throw `e`",
    ),
    "unless": (
        "a.rb",
        "def f(n)\n raise E unless n «>¦>=» 3\n a\nend",
        "will now carry on past the check; before, it would raise `E`",
    ),
    "elif chain": (
        "a.py",
        "def f(n):\n if a: x()\n elif n «<=¦<» 3: y()\n elif b: z()",
        "will now go on to test `b`; before, it would run `y()`",
    ),
    "loop": (
        "a.go",
        "func f(n int) { for i := 0; i «<¦<=» n; i++ { a() } }",
        "will now run the loop body; before, it would end the loop",
    ),
    "until": ("a.rb", "def f(n)\n a until n «>¦>=» 3\nend", "will now end the loop"),
    "part of a condition": (
        "a.c",
        "void f(int n) { if (ok && n «<¦<=» 3) a(); }",
        "It is part of `ok && n <= 3`, which decides whether to run `a()`",
    ),
    "returned comparison": (
        "a.py",
        "def f(n): return n «>¦>=» 18",
        "will now return true; before, it would return false",
    ),
    "number on the left": ("a.py", "def f(n):\n if «3¦5» > n: a()", "from 3 up to, but not including, 5"),
    "inverted": (
        "a.py",
        "def f(n):\n if n «==¦!=» 3: a()",
        "When `n != 3` holds, the code will now run `a()`",
    ),
    "connective": (
        "a.js",
        "function f() { if (a «&&¦||» b) c() }",
        "but not all, the code will now run `c()`",
    ),
    "lost alternative": (
        "a.py",
        "def f():\n if a« or b¦»: c()",
        "When `a` does not hold and `b` holds, the code will now skip `c()`",
    ),
    "null check in a chain": (
        "a.js",
        "function f(u) { if («¦u && »u.admin) c() }",
        "`u` does not hold, the code will now stop there and skip `c()`; before, it would go on to evaluate",
    ),
    "falsy": (
        "a.py",
        "def f(n):\n if «not n¦n is None»: return\n a()",
        "will now carry on past the check; before, it would return early",
    ),
    "other reaction": (
        "a.py",
        "def f(x):\n if not x: «return None¦raise E()»\n a()",
        "It will now raise `E()`; before, it would return `None`. That case used to pass quietly.",
    ),
    "new handler": (
        "a.py",
        "def f():\n« load()¦ try: load()\n except OSError: pass»",
        "It is for `OSError`, and will ignore the error",
    ),
    "removed handler": ("a.rb", "def f\n load(1)\n«rescue IOError\n nil\n¦»end", "left to the caller"),
    "wider handler": (
        "A.java",
        "class A { void f() { try { a(); } catch («IOException¦Exception» e) { return; } } }",
        "It was for `IOException` and is now for `Exception`",
    ),
    "default removed": ("a.py", "def f(a«=1¦»): return a", "so the call now raises `TypeError`"),
    "reordered": ("a.js", "function f(«a, b¦b, a») { return a - b }", "hands `b` the value meant for `a`"),
    "null check before a use": (
        "a.go",
        "func f() int { if u, err := get(); err == nil«¦ && u != nil» { return u.ID }; return 0 }",
        "That would trip on `u.ID`",
    ),
    "null check before a comparison": (
        "a.py",
        "def f():\n if «¦most is not None and »spent > most: raise E()\n a()",
        "before, it would go on to evaluate `spent > most`",
    ),
    "no double negative": ("a.py", "def f():\n if a«¦ and b is not None»: c()", "and `b is None` holds"),
    "error named like a type": (
        "a.js",
        "function f() { «load()¦try { load() } catch (dbError) { return }» }",
        "It is for errors in general",
    ),
    "python error named like a type": (
        "a.py",
        "def f():\n« load()¦ try: load()\n except OSError as dbError: pass»",
        "It is for `OSError`, and",
    ),
    "java error named like a type": (
        "A.java",
        "class A { void f() { «a();¦try { a(); } catch (IOException ioError) { return; }» } }",
        "It is for `IOException`, and",
    ),
    "inserted parameter": (
        "a.py",
        "def f(a, «¦skip=0, »deep=True): return g(a, deep«¦, skip»)",
        "Any that passes `deep` by position",
    ),
}

NAMED = {
    "preprocessor else": (
        "a.c",
        "«¦int f(int x) {\n#ifdef A\na();\n#else\nif (x) return -1;\n#endif\nreturn 0;\n}»",
        "when `#ifdef A` does not apply and `x` holds",
    ),
    "rust tail error": (
        "a.rs",
        "«¦fn f(n: u8) -> R { load()?; if n < 3 { Ok(n) } else { Err(Big) } }»",
        "return `Err(Big)` when `n < 3` does not hold. It also passes on an error from `load`.",
    ),
    "failure at the end": (
        "a.py",
        "«¦def f(x):\n if x: return 1\n raise E()»",
        "raise `E()` unless `x` holds",
    ),
    "failure after or": ("a.rb", "«¦def f(x)\n find(x) or raise E\nend»", "when `find(x)` does not hold"),
    "nested check": (
        "a.py",
        "«¦def f(x):\n if a: b()\n elif c: d()\n else:\n  if x: raise E()\n  e()»",
        "raise `E()` when `a` does not hold and `c` does not hold and `x` holds",
    ),
    "check under a handler": (
        "a.js",
        "«¦function f(x) { try { if (!x) throw new E(); a() } catch (e) { b() } }»",
        "(which a handler around it may catch).",
    ),
    "check in a loop": (
        "a.py",
        "«¦def f(xs):\n for x in xs:\n  if x.done: continue\n  a(x)\n b()»",
        "skip to the loop's next round.",
    ),
    "go error": (
        "a.go",
        '«¦func f() error {\nif err := save(); err != nil { return fmt.Errorf("%w", err) }\nreturn nil\n}»',
        "when `save` fails",
    ),
}

CANNOT_FAIL = {
    "throw of a closure": ("a.js", "«¦function f() { return () => { if (a) throw e } }»"),
    "caught at once": ("a.py", "«¦def f(x):\n try:\n  if x: raise E()\n except E: pass»"),
    "abstract method": ("a.py", "«¦def f(): raise NotImplementedError»"),
    "comparator": ("a.c", "«¦int cmp(int a) { if (a < 0) return -1; return 1; }»"),
    "go string named like an error": ("a.go", '«¦func f() string { if a { return errPrefix }; return "" }»'),
}

QUIET = {
    "handler that logs and raises": (
        "a.py",
        "def f():\n« load()¦ try: load()\n except OSError:\n  log()\n  raise»",
    ),
    "handler that retries": (
        "a.py",
        "def f():\n try: load()\n except «OSError¦Exception» as e:\n  last = e\n  wait()",
    ),
    "tuned amount": ("a.py", "def f(x):\n if x: return «2¦1»\n a()"),
    "new guard": ("a.py", "def f(x):\n«¦ if not x: raise E()\n» a(x)"),
    "new function": ("a.py", "«¦def f(x):\n if x: raise E()\n a(x)»"),
    "call that can no longer fail": (
        "a.go",
        "func f() error {\n«b, err := get()\nif err != nil { return err }¦b := get()»\nreturn use(b)\n}",
    ),
    "error that was returned all along": (
        "a.go",
        "func f() (R, error) {\n«return scan()¦r, err := scan()\nif err != nil { return nil, err }\n"
        "return keep(r), nil»\n}",
    ),
    "longer list": ("a.ts", "export const steps = [one«¦, two»]"),
    "one more value": ("a.py", "def f(n):\n if n == 'a'«¦ or n == 'b'»: c()"),
    "test of a new local": ("a.py", "def f():\n«¦ v = load()\n» if a«¦ and v»: c()"),
    "test of a local that is gone": ("a.py", "def f():\n« v = load()\n¦» if a« and v¦»: c()"),
    "parameter that is passed on": ("a.go", "func f(a int«¦, ctx C») { g(a«¦, ctx») }"),
    "parameter for new code": ("a.py", "def f(a«¦, loud=False»):\n«¦ if loud: say(a)\n» g(a)"),
    "parameter that a decorator fills": ("a.py", "@option\ndef f(«¦a=0, »b=1): g(b)"),
    "swapped names": ("a.js", "function f(«a, b¦b, a») { return «a - b¦b - a» }"),
    "default filled in below": ("a.py", "def f(n=«3¦None»): return g(n«¦ or 3»)"),
    "handler round new code": (
        "a.js",
        "function f() { log('a'); «¦try { purge(); log('b') } catch (e) { warn(e) }» }",
    ),
    "handler gone with its call": ("a.js", "function f() { «try { save(); log() } catch (e) {}¦log()» }"),
    "handler that only throws again": ("a.js", "function f() { «a()¦try { a() } catch (e) { throw e }» }"),
    "fallback in place of an exit": (
        "a.go",
        "func f() { if !ok { «os.Exit(1)¦fallback(); return» }; a() }",
    ),
    "rewrite": (
        "a.py",
        "def f(n):\n if n «<¦<=» 3: a()\n«¦" + "".join(f" s{n}()\n" for n in range(13)) + "»",
    ),
    "optional chaining": ("a.js", "function f(m) { if («m == null || ¦»m?.a == null) return; c() }"),
    "inlined flag": ("a.py", "def f():\n if «WIN¦sys.platform == 'win32'»: c()"),
    "one go error for another": (
        "a.go",
        'func f() error { if a { return «err¦errors.New("x")» }; return nil }',
    ),
    "break out of a switch": ("a.c", "void f(int x) { switch (k) { case 1: «¦if (!x) break;» a(); } b(); }"),
    "same name for another value": ("a.py", "def f():\n v = «a()¦b()»\n if v is None« or v.off¦»: c()"),
    "renamed field": ("a.js", "function f(u) { if (u.«a¦b») c(u.«a¦b») }"),
    "other idiom": ("a.js", "function f(u) { if (u.«indexOf(a) > -1¦includes(a)») c() }"),
    "unrelated ruby branches": ("a.rb", "def f\n if «a¦a && b»\n «x(1)¦y(2)»\n end\nend"),
    "renamed variable": ("a.py", "def f(«a¦b»):\n if «a¦b» > 1: raise E()\n c(«a¦b»)"),
    "early return for nesting": ("a.py", "def f(a):\n« if a:\n  b()\n  c()¦ if not a: return\n b()\n c()»"),
    "merged ifs": ("a.js", "function f() { «if (a) { if (b) c() }¦if (a && b) c()» }"),
    "split guard": ("a.js", "function f() { «if (a || b) return¦if (a) return; if (b) return»; c() }"),
    "swapped arms": ("a.py", "def f(n):\n« if n < 3: a()\n else: b()¦ if n >= 3: b()\n else: a()»"),
    "same bound": ("a.c", "void f(int n) { if (n «< 4¦<= 3») a(); }"),
    "loop counted from one": ("a.c", "void f(int n) { for (int i = «0; i < n¦1; i <= n»; i++) a(); }"),
    "extracted check": (
        "a.py",
        "«¦def check(x):\n if not x: raise E('x is required')\n»"
        "def f(x):\n «if not x: raise E('x is required')¦check(x)»\n a(x)",
    ),
    "assertion spelled out": ("a.py", "def f(x):\n «assert x¦if not x: raise E()»\n a(x)"),
    "reworded message": ("a.py", "def f(x):\n if not x: raise E(«'a'¦'b'»)\n a()"),
    "named number": ("a.py", "def f(n, t=«3¦TRIES»):\n if n > «3¦TRIES»: a()"),
    "strict equality": ("a.js", "function f(a) { if (a «==¦===» 1) b() }"),
    "version": ("a.py", "VERSION = «'1.0'¦'1.1'»"),
    "secret": ("a.py", "API_KEY = «'abcdef'¦'ghijkl'»"),
    "counter": ("a.py", "def f():\n total = «0¦1»\n return total"),
    "routine go error": (
        "a.go",
        "func f() error {\n«¦if err := a(); err != nil { return err }»\nreturn b()\n}",
    ),
    "forwarded arguments": ("a.rb", "def f(«*args¦...»)\n g(«*args¦...»)\nend"),
    "rust test": ("a.rs", "mod tests { fn f() { if a «<¦<=» b { c() } } }"),
    "syntax error": ("a.py", "def f(n):\n if n «<¦<=» 3: a(((\n"),
    "deleted function": ("a.py", "«def f(x):\n if x: raise E()¦»"),
    "no grammar": ("a.sql", "select a «<¦<=» b"),
    "deep nesting": ("a.js", "const a = " + "[" * 3000 + "«1¦2»" + "]" * 3000),
}


@pytest.mark.parametrize(("path", "template", "expected"), KEYS.values(), ids=KEYS)
def test_key(path, template, expected):
    (draft,) = drafts(path, template)
    assert expected in draft.key


@pytest.mark.parametrize(("path", "template"), QUIET.values(), ids=QUIET)
def test_stays_quiet(path, template):
    assert drafts(path, template) == []


@pytest.mark.parametrize(("path", "template", "expected"), NAMED.values(), ids=NAMED)
def test_key_for_a_named_symbol(path, template, expected):
    assert expected in when_named(path, template)[0].key
    assert drafts(path, template) == []


@pytest.mark.parametrize(("path", "template"), CANNOT_FAIL.values(), ids=CANNOT_FAIL)
def test_a_named_symbol_is_not_said_to_fail(path, template):
    assert "failure-paths" not in [draft.rule for draft in when_named(path, template)]


def test_a_change_in_a_callback_is_put_down_to_the_callback():
    (draft,) = drafts(
        "a.js", "app.get('/a', (req) => {\nif (!req.user«¦ || req.old») return\nsend(req)\n})", no_search
    )
    assert draft.question.startswith("In the `get('/a')` callback in `a.js`, the condition")
    assert draft.line == 2


@pytest.mark.parametrize(
    "template", ["def f(a, b=«1¦2»): return a + b", "def f(a, «¦c=0, »b=1): return a + b"]
)
def test_a_parameter_that_every_caller_names_gets_no_question(template):
    def called_with(arguments):
        [caller] = changes("b.py", f"«¦def g():\n    return f(\n        {arguments},\n    )\n»")
        return lambda change: [Reference("b.py", 2, "return f(", caller.symbol, False)]

    assert drafts("a.py", template, called_with("1, b=3")) == []
    assert drafts("a.py", template, called_with("1")) != []


def test_callers_are_reported_as_matches_of_a_name():
    def callers(change):
        lines = [("t.py", "f(1)", True), ("b.py", "# f() is old", False), ("c.py", "x = f(2)", False)]
        return [Reference(path, 7, text, change.after, is_test) for path, text, is_test in lines]

    (draft,) = drafts("a.py", "def f(a, n=«1¦2»): return a * n", callers)
    assert draft.key.endswith("A search for the name finds `x = f(2)` (c.py:7) and `f(1)` (t.py:7).")


def test_best_first():
    found = drafts("a.py", "def g(x):\n if x«¦ and y»: a()\ndef f(n):\n if n «<¦<=» 3: a()", no_search)
    assert [draft.rule for draft in found] == ["boundary", "condition-extended"]


def test_a_long_string_is_never_quoted_in_part():
    (draft,) = drafts("a.py", "def f(x):\n if x«¦ or y»: raise E('" + "s3cret " * 40 + "')\n a()")
    assert 'raise `E("…")`' in draft.key


@pytest.mark.parametrize(
    "template",
    [
        "`No worker on port ${port}${reason ? `, since it said: ${reason.text}` : ``}; try again`",
        "`${items.map((item) => `- ${show({ item })} (${item.tags.map((tag) => `#${tag}`)})`)} left out`",
    ],
)
def test_a_nested_template_literal_stays_as_written(template):
    (draft,) = drafts("a.js", f"function f() {{ if (a«¦ || b») throw new Error({template}); c() }}")
    assert f"`` new Error({template}) ``" in draft.key
