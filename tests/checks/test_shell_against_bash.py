"""Seeded scripts are read, and then run by a real bash that can find only harmless stand-ins."""

import random
import shlex
import shutil
import subprocess

import pytest

from uptake.checks.shell import commands_in, read

BASH = shutil.which("bash")
pytestmark = pytest.mark.skipif(not BASH, reason="needs bash")

STAND_IN = """#!/bin/sh
line=$(printf '%s\\037' "$PWD" "${0##*/}" "$@" | TR '\\n' '\\036')
printf '%s\\n' "$line" >> "$LOG"
[ "${0##*/}" = ok ]
"""
ARGUMENTS = [
    *(
        "plain",
        "ok",
        "'a; ok 0'",
        '"b && ok 0"',
        "c\\ d",
        "''",
        "e#f",
        "'$(ok 0)'",
        '"\\$(ok 0)"',
        "if",
        "done",
    ),
    *('"it\'s"', "$'g\\'h'", '"i\\"j"', "'k\nok 0'", "\\;", '"l\\m"', "n\\\no", "')'", '"> p"', "é", "q=r"),
]


class Scripts:
    """Each run of a stand-in has its own number. Unless `may_fail`, every one of them is reached."""

    def __init__(self, seed, may_fail):
        self.random, self.may_fail, self.count = random.Random(seed), may_fail, 0

    def simple(self):
        self.count += 1
        pick = self.random.choice
        program = pick(["ok", "'ok'", "o\\k", *(["bad", "bad"] if self.may_fail else [])])
        prefix = pick(["", "", "", "A=1 ", "env B=2 ", "command ", "nice -n 1 ", "2>/dev/null "])
        arguments = " ".join(self.random.choices(ARGUMENTS, k=self.random.randrange(3)))
        return f"{prefix}{program} {self.count} {arguments}{pick(['', '', f' > out{self.count}'])}"

    def script(self, depth):
        if depth == 0:
            return self.simple()
        self.count += 1
        forms = [
            *("{ A; B; }", "{ A && B; }", "{ A | B; }", "{ A # ; ok 0 '\nB; }", "( A )", "{ A &&\nB; }"),
            *(": $( A )", ': "x $( A )"', "x=$( A )", ': "${none:-$( A )}"', "{ : <<E@\nok 0\n$( A )\nE@\n}"),
            *("{ : <<'E@' && S\n$(ok 0) '\nE@\n}", "for i in ok; do A; done", "if A; then B; fi"),
            *("case ok in no|ok) A;; esac", "bash -c Q", "eval Q", "( cd sub && A )", "{ f@() { A; }; f@; }"),
            *("{ [[ ok && ok ]] && A; }", "while A; do B; break; done"),
        ]
        if self.may_fail:
            forms += ["{ A || B; }", "{ A && B || A; }", "{ ! A; }", "if A; then B; else A; fi"] * 2
            forms += [
                "( A || exit 1; B )",
                "( set -o pipefail; A | B )",
                "{ A && B; }",
                "{ A && B && A; }",
            ] * 2
        parts = {
            "A": lambda: self.script(depth - 1),
            "B": lambda: self.script(self.random.randrange(depth)),
            "Q": lambda: shlex.quote(self.script(depth - 1)),
            "S": self.simple,
        }
        form = self.random.choice(forms).replace("@", str(self.count))
        return "".join(parts[letter]() if letter in parts else letter for letter in form)


@pytest.fixture
def run(tmp_path):
    root, programs = tmp_path.resolve() / "work", tmp_path / "bin"
    (root / "sub/sub/sub").mkdir(parents=True)
    programs.mkdir()
    for name in ("bash", "env", "nice"):
        (programs / name).symlink_to(shutil.which(name))
    for name in ("ok", "bad"):
        (programs / name).write_text(STAND_IN.replace("TR", shutil.which("tr")), encoding="utf-8")
        (programs / name).chmod(0o755)

    def in_bash(script):
        """Its exit code, the folder and words of each run, and the files that it made."""
        log = tmp_path / "log"
        log.write_bytes(b"")
        env = {"PATH": str(programs), "LOG": str(log)}
        done = subprocess.run(
            [BASH, "-c", script], cwd=root, env=env, input=b"", capture_output=True, timeout=60
        )
        assert b"syntax error" not in done.stderr, script
        lines = log.read_text(encoding="utf-8").split("\n")[:-1]
        rows = [line.replace("\x1e", "\n").split("\x1f")[:-1] for line in lines]
        runs = sorted((folder.removeprefix(str(root)).lstrip("/"), words) for folder, *words in rows)
        files = sorted(path.relative_to(root).as_posix() for path in root.rglob("out*"))
        for name in files:
            (root / name).unlink()
        return done.returncode, runs, files

    return in_bash


def is_stand_in(command):
    return command.words[:1] in (["ok"], ["bad"])


@pytest.mark.parametrize("batch", range(3))
def test_the_same_programs_words_folders_and_files(run, batch):
    for seed in range(batch * 50, batch * 50 + 50):
        script = Scripts(seed, may_fail=False).script(3)
        _, runs, files = run(script)
        found = read(script)
        assert sorted((each.folder, each.words) for each in filter(is_stand_in, found)) == runs, script
        written = [f"{each.folder}/{path}".lstrip("/") for each in found for path in each.writes]
        assert sorted(written) == files, script


@pytest.mark.parametrize("batch", range(3))
def test_what_is_said_to_have_succeeded_did(run, batch):
    claims = 0
    for seed in range(batch * 50, batch * 50 + 50):
        script = Scripts(seed, may_fail=True).script(3)
        code, runs, _ = run(script)
        ran, found = [words for _, words in runs], list(filter(is_stand_in, read(script)))
        assert all(words in [each.words for each in found] for words in ran), script
        for command in found:
            proven = [command] if command.decides and code == 0 else []
            earlier = command.needs if command.words in ran else None
            while earlier:
                proven.append(earlier)
                earlier = earlier.needs
            for each in filter(is_stand_in, proven):
                claims += 1
                assert each.words[0] == "ok" and each.words in ran, script
    assert claims


def test_a_damaged_script_never_raises():
    chance = random.Random(0)
    readable = 0
    for seed in range(3000):
        script = Scripts(seed, may_fail=True).script(2)
        at = chance.randrange(len(script))
        rest = chance.choice(["", script[at + chance.randrange(4) :]])
        readable += bool(commands_in(script[:at] + chance.choice("\\'\"`$(){}<>|&;#\n\0 ") + rest))
    assert 0 < readable < 3000
