"""What the reader finds in a shell command."""

import pytest

from uptake.checks.shell import commands_in


def last(text, program):
    return [each for each in commands_in(text) if each.words[:1] == [program]][-1]


def needed_by(command):
    return [command.needs.words[0], *needed_by(command.needs)] if command.needs else []


@pytest.mark.parametrize(
    "text",
    [
        "a; npm i",
        "a\r\nnpm i\r\n",
        "a || npm i &",
        "a 2>&1 |& npm i >/dev/null",
        "((a); (npm i))",
        "{ a; npm i; }",
        "n\\\npm 'i'",
        'echo "it\'s $(npm i)"',
        "echo `npm i`",
        "echo ${x:-$(npm i)}",
        "echo $((1 + $(npm i)))",
        "diff <(npm i) b",
        "x=(a $(npm i))",
        "cat <<E\n$(npm i)\nE",
        "cat <<-E\n\ttext\n\tE\nnpm i",
        "cat <<A <<B && echo 'x\ny'\na\nA\nb\nB\nnpm i",
        "x=$(cat <<E\nit's\nE); npm i",
        "for x in a b; do npm i; done",
        "for ((i=0; i<2; i++)); do npm i; done",
        "while read -r x; do npm i; done < list",
        "if a; then b; elif c; then d; else npm i; fi",
        "case $x in (a|b) c;; *) npm i;; esac",
        "[[ $a =~ ^(b|c)$ && a < b ]] && npm i",
        "f() { npm i; }; f",
        "A=1 B='2 3' npm i",
        "P=npm; $P i",
        "sudo -u me -E env -u A B=1 nice -n 5 timeout -k 1 5s nohup command exec npm i",
        "time -p npm i",
        "time (npm i)",
        "! npm i",
        "ls | xargs -n 1 -P4 npm i",
        "find . -name a -exec npm i \\;",
        "eval 'npm i'",
        "uv run --with b --frozen npm i",
        "npx -y npm@10 i",
        "python3 -u -m npm i",
        "/bin/bash -lc 'cd a && npm i'",
        "bash -eo pipefail -c 'npm i'",
        "bash <<'E'\nnpm i\nE",
        "echo npm i | sh",
        "sh -c 'if' ; npm i",
    ],
)
def test_a_program_is_found(text):
    assert ["npm", "i"] in [each.words for each in commands_in(text)]


@pytest.mark.parametrize(
    "text",
    [
        "grep npm README.md",
        "git commit -m 'a; npm i'",
        'git commit -m "a\nnpm i \\$(npm i) \\`npm i\\`"',
        "git commit -m \"$(cat <<'E'\nIt's `npm i` :)\nnpm i\nE\n)\"",
        "a # ; npm i",
        "echo '$(npm i)' $'\\'; npm i'",
        "cat <<E\nnpm i\nE",
        "cat <<\\E\n$(npm i)\nE",
        "command -v npm",
        "which npm; type npm",
        "sudo -u npm ls",
        "a > npm",
        "npm=1 a",
        "x=(npm i); a",
        "for npm in npm; do a; done",
        "case npm in npm) a;; esac",
        "[[ a && npm ]]; a",
        "f() { npm i; }; a",
        'npm() { pnpm "$@"; }; npm i; a',
        "bash -n -c 'npm i'",
        "bash script.sh -c npm",
        "python script.py -m npm",
        "find . -name npm",
        "P=npm; read P; $P i",
        "ssh host npm i",
    ],
)
def test_a_mention_is_no_command(text):
    programs = [each.words[0] for each in commands_in(text) if each.words]
    assert programs and "npm" not in programs


@pytest.mark.parametrize(
    "text",
    ["npm i '", 'npm i "', "npm i $(", "npm i )", "npm i &&", "if npm i", "npm i `", "; npm i", "npm >"],
)
def test_what_cannot_be_read_has_no_commands(text):
    assert commands_in(text) == []


def test_a_wrapper_comes_with_what_it_runs():
    found = [(each.words, each.launcher) for each in commands_in("env uv run pytest")]
    assert found == [
        (["env", "uv", "run", "pytest"], ""),
        (["uv", "run", "pytest"], ""),
        (["pytest"], "uv run"),
    ]


@pytest.mark.parametrize(
    ("text", "folder"),
    [
        ("cd a && cd b/../c; x", "a/c"),
        ("(cd a); cd b | c; cd d & x", ""),
        ("cd a || exit; x", "a"),
        ("cd a; cd /b; cd -; x", "a"),
        ("pushd a; popd; x", ""),
        ('cd "$D"; x', None),
        ('D="a b"; cd "$D"; x', "a b"),
        ("if a; then cd b; fi; x", None),
        ("if a; then cd b; else x; fi", ""),
        ("cd a; env -C b sh -c 'cd c; x'", "a/b/c"),
        ("sh -c 'cd a'; x", ""),
    ],
)
def test_the_folder(text, folder):
    assert last(text, "x").folder == folder


@pytest.mark.parametrize(
    ("text", "writes"),
    [
        ("x > a 2>> b &> c >| d < e 2>&1 >/dev/null", "a b c d"),
        ("> a", "a"),
        ("for i in 1; do x; done > a", "a"),
        ("sed -i.orig -e s/x/y/ a b", "a b"),
        ("sed -i '' s/x/y/ a", "a"),
        ("sed -Ei s/x/y/ a", "a"),
        ("sed -n /i/p a; perl -Mstrict -ne print a; cat a; git diff a; sort a; dd if=a", ""),
        ("perl -0pi -e s/x/y/ a", "a"),
        ("x | sudo tee -a a", "a"),
        ("cp -r a b", "b"),
        ("cp a x/b c/", "c/a c/b"),
        ("cp -t c a", "c/a"),
        ("mv a b", "a b"),
        ("rm -rf -- a -b", "a -b"),
        ("touch -r a b; truncate -s 0 c; dd if=d of=e", "b c e"),
        ("git -C x mv a b; git rm c; git rm --cached d", "x/a x/b c"),
        ("git apply <<E\n--- a/x\n+++ b/x\n@@\nE", "x"),
        (
            "apply_patch <<'E'\n*** Begin Patch\n*** Update File: a\n*** Move to: b\n+*** Add File: c\nE",
            "a b",
        ),
        ('x > "$OUT/a" > "b/$NAME"', "b/$NAME"),
        ("find a -name b -delete; find c -exec rm {} +", "a c/$()"),
        ('for f in a/*.py; do sed -i s/x/y/ "$f"; done; rm $f', "a/*.py"),
        ("echo 'x > a'; [[ a > b ]]; ((a > b))", ""),
    ],
)
def test_written_files(text, writes):
    assert [path for each in commands_in(text) for path in each.writes] == writes.split()


@pytest.mark.parametrize(
    ("text", "written", "appends"),
    [
        ("cat > a <<'E'\n$x\nE", "$x\n", False),
        ("echo one two >> a", "one two\n", True),
        ("printf '%s\\n' one two > a", "one\ntwo\n", False),
        ("cat <<E | sudo tee -a a\none\nE", "one\n", True),
        ("{ echo one; echo two; } > a", "one\ntwo\n", False),
        ("echo one | grep -v one > a", "", False),
        ("echo one 2> a", "", False),
        ('echo "$(grep one b)" > a', "$()\n", False),
    ],
)
def test_written_text(text, written, appends):
    assert [(each.text, each.appends) for each in commands_in(text) if each.writes] == [(written, appends)]


@pytest.mark.parametrize(
    ("text", "is_needed"),
    [
        ("make lint && a && git commit", True),
        ("timeout 9 make lint && git commit", True),
        ("make lint || { echo no; exit 1; }; git commit", True),
        ("set -e; make lint; git commit", True),
        ("set -o pipefail; make lint | tail && git commit", True),
        ("if make lint; then git commit; fi", True),
        ("make lint; git commit", False),
        ("make lint | tail && git commit", False),
        ("make lint || true && git commit", False),
        ("make lint || (exit 1); git commit", False),
        ("make lint || { a && exit 1; }; git commit", False),
        ("! make lint && git commit", False),
        ("set -e; make lint && a; git commit", False),
        ("echo $(make lint) && git commit", False),
    ],
)
def test_what_must_have_succeeded(text, is_needed):
    assert ("make" in needed_by(last(text, "git"))) == is_needed


@pytest.mark.parametrize(
    ("text", "deciding"),
    [("a && b", "a b"), ("a; b", "b"), ("a | b", "b"), ("a || b", ""), ("a &", ""), ("a || exit 0; b", "")],
)
def test_what_success_proves(text, deciding):
    assert [each.words[0] for each in commands_in(text) if each.decides] == deciding.split()


@pytest.mark.parametrize("opening", ["(", "$(", '"$(', "${", "$((", "{ ", "eval ", "env ", "f() ", "time ("])
def test_nesting_is_bounded(opening):
    assert all(each.words[0] != "npm" for each in commands_in(opening * 5000 + "npm"))
