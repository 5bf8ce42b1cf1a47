"""A crowd of untracked files is neither read nor stored, and the agent's work among them is still seen."""

import pytest

from support import sample
from uptake.changes.crowds import apart_from_crowds

OWN = "def delay(attempt):\n    return 2**attempt\n"
MORE = "\n\ndef wait(seconds):\n    return seconds + 1\n"


def changes(repo):
    return {tuple(row.values()) for row in repo.rows("SELECT path, symbol, authorship FROM change")}


@pytest.fixture
def crowd(repo):
    for number in range(1100):
        repo.write(f"results/{number // 100}/r{number}.py", f"def crowded():\n    return {number}\n")


def test_the_agents_files_among_them_are_seen_and_the_persons_are_not(chat, repo, crowd):
    repo.write("notes/mine.py", OWN + MORE)
    chat.prompt()
    repo.write("results/3/typed.py", OWN)
    chat.write("results/1/written.py", OWN + MORE)
    chat.edit("results/4/r400.py", "400\n", f"400\n{MORE}")
    chat.finish()
    chat.prompt()
    chat.bash(f"printf '{OWN}' > results/2/printed.py")
    chat.bash("touch results/5/r500.py results/3/typed.py && echo >> results/6/r600.py")
    chat.bash("sed -i 's/+ 1/+ 2/' notes/mine.py && sed -i 's/2\\*/3*/' results/1/written.py")
    chat.finish()
    assert changes(repo) == {
        ("results/1/written.py", "delay", "agent"),
        ("results/1/written.py", "wait", "agent"),
        ("results/4/r400.py", "wait", "agent"),
        ("results/2/printed.py", "delay", "agent"),
        ("notes/mine.py", "wait", "agent"),
    }
    assert len(repo.rows("SELECT * FROM change WHERE path LIKE '%written.py'")) == 3
    assert len(repo.rows("SELECT * FROM blob WHERE text LIKE '%crowded%'")) <= 2


def test_a_commands_output_is_no_work_and_nor_is_committing_a_crowd(chat, repo):
    chat.prompt()
    output = 'mkdir made; for n in $(seq 1100); do echo "X = $n" > made/m$n.py; done'
    chat.bash(f"{output}; printf '{OWN}' > made/new.py")
    chat.finish()
    chat.prompt()
    chat.edit()
    chat.bash("git add made/m7.py . && git commit -qm All")
    chat.finish()
    assert changes(repo) == {("made/new.py", "delay", "agent"), (sample.PATH, sample.SYMBOL, "agent")}


@pytest.mark.parametrize("shape", ["{}.json", "out/{}.json", "out/{}/index.html", "out/a/{0}/{0}", "out/{}"])
def test_what_lies_apart_from_a_crowd_is_kept(shape):
    apart = ["main.py", "out.py", "src/a.py", "zoo/b.py"]
    listed = sorted(path.encode() for path in [*apart, *map(shape.format, range(3000))])
    assert sorted(apart_from_crowds(listed)) == apart
