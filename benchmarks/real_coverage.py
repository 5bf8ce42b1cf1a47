"""Time `coverage` on a real repository, against git printing its source's diffs. A missed target exits 1.

python -m benchmarks.real_coverage CLONE [--tenfold]

CLONE is only read. All times are CPU time, of the whole process and its children.
"""

from __future__ import annotations

import argparse
import os
import shutil
import statistics
import sys
from pathlib import Path

from benchmarks.floors import Process, Result, Run, print_table, run
from benchmarks.sandbox import sandbox
from support.repository import Repository
from uptake.code.languages import language_of
from uptake.core.files import read_source
from uptake.core.paths import looks_generated, role_of

FIRST, AGAIN, MEGABYTES, TENFOLD = 8, 1, 300, 12
_ROUNDS = 3
_BEHIND = 5  # commits or merges, for the other branch
_NAMED = 400  # git compares each name with each file of each commit, so more would flatter `coverage`
_TESTS = ("*_test.*", "*.test.*", "*.spec.*", "tests/*", "*/tests/*")


def clone(source: Path, target: Path) -> Repository:
    Repository(target.parent).git("clone", "-q", "--shared", source, target)
    return Repository(target)


def coverage(repo: Repository) -> Run:
    argv = [sys.executable, "-I", "-m", "uptake", "coverage"]
    return run(Process(argv, cwd=repo.root, prints="agent-written symbols"))


def first_coverage(repo: Repository) -> Run:
    shutil.rmtree(repo.private, ignore_errors=True)
    repo.private.mkdir()  # so that the cache is kept here
    return coverage(repo)


def diffs_seconds(repo: Repository) -> float:
    """For the files that `coverage` lists: no tests and no bundles."""
    code = [path for path in repo.git("ls-files", "-z").split("\0") if role_of(path) == "code"]
    source = [p for p in code if (text := read_source(str(repo.root), p)) and not looks_generated(text)]
    pathspecs = [f":(literal){path}" for path in source]
    if len(source) > _NAMED:
        pathspecs = sorted({f"*{os.path.splitext(path)[1]}" for path in source if language_of(path)})
        pathspecs += [f":(exclude){each}" for each in (*_TESTS, *set(code).difference(source))]
    process = Process(["git", "log", "-p", "-U0", f"--output={os.devnull}", "--", *pathspecs], cwd=repo.root)
    return statistics.median(run(process).cpu_seconds for _ in range(_ROUNDS))


def later_runs(repo: Repository) -> dict[str, Run]:
    found = {"With nothing changed": coverage(repo)}
    symbols = repo.data("coverage")["symbols"]
    path = max(symbols, key=lambda each: each["changes"])["path"]  # one with a long history
    repo.commit({path: repo.read(path) + "\n"})
    coverage(repo)
    repo.write(path, "\n" + repo.read(path))
    repo.git("commit", "-qa", "--amend", "-m", "Amended")
    found["After an amend"] = coverage(repo)
    repo.git("checkout", "-qb", "benchmark", f"HEAD~{_BEHIND + 1}")
    found[f"After a first switch to a branch {_BEHIND} commits behind"] = coverage(repo)
    repo.git("checkout", "-q", "-")
    found["After switching back"] = coverage(repo)
    return found


def tenfold(source: Path, target: Path) -> Repository:
    """The whole history ten times over, each time in a new folder: ten times the code, too."""
    repo = clone(source, target)
    form = "--format=%H%x01%P%x01%T%x01%an <%ae>%x01%B"
    entries = repo.git("log", "-z", "--topo-order", "--reverse", form).strip("\0").split("\0")
    marks: dict[tuple[int, str], int] = {}
    stream = []
    for copy in range(10):
        start = [len(marks)] if marks else []
        for entry in entries:
            id, parents, tree, author, message = entry.split("\x01", 4)
            mark = marks[copy, id] = len(marks) + 1
            first, *others = [marks[copy, parent] for parent in parents.split()] or start or [0]
            stream += ["commit refs/heads/tenfold", f"mark :{mark}", f"committer {author} {mark} +0000"]
            stream += [f"data {len(message.encode())}", message, *([f"from :{first}"] if first else [])]
            stream += [*(f"merge :{other}" for other in others), f"M 040000 {tree} copy{copy}", ""]
    repo.run("git", "fast-import", "--quiet", stdin="\n".join(stream) + "\n").check_returncode()
    repo.git("checkout", "-q", "tenfold")
    return repo


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=lambda text: Path(text).resolve())
    parser.add_argument("--tenfold", action="store_true", help="also run on ten times the history")
    args = parser.parse_args()
    with sandbox() as box:
        repo = clone(args.clone, box.folder / "clone")
        commits, diffs, first = (
            repo.git("rev-list", "--count", "HEAD"),
            diffs_seconds(repo),
            first_coverage(repo),
        )
        cases = [("First `coverage`", first, diffs, FIRST)]
        cases += [(name, each, diffs, AGAIN) for name, each in later_runs(repo).items()]
        if args.tenfold:
            long = first_coverage(tenfold(args.clone, box.folder / "tenfold"))
            cases.append(("Ten times the history, against the first run", long, first.cpu_seconds, TENFOLD))
    print(f"{int(commits):,} commits. `git log -p -U0` over their source took {diffs:.2f} CPU seconds.\n")
    rows = [
        [
            name,
            Result(each.cpu_seconds / base, target),
            target,
            f"{each.cpu_seconds:.2f}",
            Result(each.megabytes, MEGABYTES, "{:.0f}"),
        ]
        for name, each, base, target in cases
    ]
    return print_table(["Case", "Times", "Target", "CPU seconds", "MB, largest process"], rows)


if __name__ == "__main__":
    sys.exit(not main())
