"""What a check may be, and what breaks it."""

import shlex

import pytest

from uptake.checks import globs
from uptake.checks.check import check_of
from uptake.checks.matching import added_lines, runs
from uptake.checks.words import Words
from uptake.core.errors import UptakeError


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"block": True},
        {"command": " "},
        {"command": "*"},
        {"command": "--force"},
        {"command": "npm && yarn"},
        {"command": "npm|"},
        {"command": "x" * 201},
        {"command": "npm", "path": "a"},
        {"command": "uv run", "without": "frozen"},
        {"command": "uv run --frozen", "without": "--frozen"},
        {"command": "npm", "block": "perhaps"},
        {"command": ["npm"]},
        {"without": "--frozen"},
        *(
            {"path": glob}
            for glob in ("*", "**", "**/*", ".", "/", "*.*", "{a,*}", "a,", "../a", "{a", "{a,b}" * 9)
        ),
        {"adds": "e"},
        {"adds": "ab\n\ncd"},
        {"path": "a\nb"},
        {"in": "*.py"},
        {"before": "git commit"},
        {"before": "make", "run": "make"},
        {"script": "rm -rf ~"},
    ],
    ids=lambda options: str(options)[:40],
)
def test_a_check_that_is_empty_or_matches_everything_is_refused(options):
    with pytest.raises(UptakeError) as refused:
        check_of(options)
    assert refused.value.code == "bad_check"


@pytest.mark.parametrize(
    ("command", "broken_by", "kept_by"),
    [
        ("npm", ["npm", "/usr/bin/npm ci", "npm.cmd ci"], ["pnpm i", "grep npm README.md", "npm-check"]),
        ("npm|yarn install", ["yarn install", "npm i x", "npm --prefix web install"], ["npm run install"]),
        (
            "git push --force",
            ["git -C x push origin --force", "git push -f", "git push -uf origin", "git -c a=b push --force"],
            ["git push --force-with-lease", "git push", "git stash push --force", "git -C push add --force"],
        ),
        (
            "git commit --no-verify",
            ["git commit -nm x", "git commit -m x --no-verify"],
            ["git commit -m --no-verify", "git commit -am -n", "git commit -mnew", "git commit -- -n"],
        ),
        ("git clean\ngit reset --hard", ["git clean -fd", "git reset --hard"], ["git reset"]),
        ("git add .", ["git add .", "git add a ./"], ["git add .gitignore", "git diff ."]),
        (
            "rm -rf",
            ["rm -fr a", "rm -r -f a", "rm --recursive --force a", "rm -Rfv a"],
            ["rm -r a", "rm -f a"],
        ),
        ("find -delete", ["find . -name a -delete"], ["find . -depth -l -t -e -d"]),
        ("make deploy", ["make -j4 build deploy"], ["make deploy-docs"]),
        ("pip install", ["pip3 install x"], ["uv pip install x", "pip show install"]),
        ("kubectl --context=prod", ["kubectl --context prod get"], ["kubectl --context=dev get"]),
        ("scripts/deploy", ["./scripts/deploy now"], ["other/deploy"]),
    ],
)
def test_a_command_matches_as_people_mean_it(command, broken_by, kept_by):
    check = check_of({"command": command})
    assert [each for each in broken_by + kept_by if runs(check, Words(shlex.split(each)))] == broken_by


def test_a_command_without_its_flag():
    check = check_of({"command": "uv run", "without": "--frozen"})
    given = ["uv run pytest", "uv run --frozen pytest", "uv sync", "uv run x -- --frozen"]
    assert [runs(check, Words(each.split())) for each in given] == [True, False, False, True]


@pytest.mark.parametrize(
    ("glob", "inside", "outside"),
    [
        ("generated/", ["generated/a.py", "src/generated/b/c.py"], ["generated.py", "ungenerated/a"]),
        ("/dist", ["dist/a"], ["web/dist/a"]),
        ("src/**/*.{js,ts}", ["src/a.js", "src/a/b/c.ts"], ["lib/src/a.js", "src/a.json"]),
        ("*.lock, go.su?", ["a/uv.lock", "go.sum"], ["lock", "go.su"]),
        ("app/[id]/", ["app/[id]/page.tsx"], ["app/i/page.tsx"]),
        ("café/", ["cafe\u0301/a"], ["cafe/a"]),
        ("*a" * 90 + "b", ["a" * 90 + "b"], ["b" + "a" * 250]),
    ],
    ids=range(7),
)
def test_globs(glob, inside, outside):
    assert [path for path in inside + outside if globs.matches(glob, path)] == inside


def test_only_new_text_counts():
    check, old = check_of({"adds": "print(", "in": "*.py"}), "print(1)\nx = 1\n"
    assert added_lines(check, "a.py", old, old + "print(2)\nprint(1)\n") == [3, 4]
    for harmless in ("x = 1\n    print(1)\n", "print(2)\n", old + "pprint(x)\n"):
        assert added_lines(check, "a.py", old, harmless) == []
    assert added_lines(check, "a.md", "", old) == []
