"""Let any model answer uptake's exact requests about an agent's commits, through files.

python -m benchmarks.relay REPOSITORY FOLDER [--commits 20] [--skip 0]

Each request is written to FOLDER/COMMIT.1.request.md. Put the model's reply, one JSON object, beside it as
COMMIT.1.reply.json, and run this again. A reply with `need` then leads to COMMIT.2.request.md. What uptake
made of the replies is in FOLDER/results.jsonl. Whoever answers must see nothing but the request, and whoever
rates the results must not know which version wrote them.
"""

from __future__ import annotations

import argparse
import json
from pathlib import Path
from typing import Any

from benchmarks.later_bugs import agent_commits, clone
from benchmarks.sandbox import sandbox
from support.fake_claude import fails
from support.repository import Repository

ROUNDS = (1, 2)


def relay(source: Path, commit: str, folder: Path) -> dict[str, Any]:
    """Runs the real `quiz` with the replies so far, in a new record, so that no commit sways the next."""
    files = (folder / f"{commit[:12]}.{number}.reply.json" for number in ROUNDS)
    replies = [json.loads(file.read_text()) for file in files if file.exists()]
    with sandbox() as box:
        repo = clone(source, box.folder)
        repo.private.mkdir()
        repo.configure({"model.backend": "claude"})
        box.model.script("selection", *replies, fails(400, "No reply yet"))
        result = repo.json("quiz", commit)
        calls = box.model.calls("selection")
        for number, call in zip(ROUNDS, calls, strict=False):
            role, schema = (option(call.argv, name) for name in ("--system-prompt", "--json-schema"))
            request = f"{role}\n\n{call.stdin}\n\n# The reply's JSON schema\n\n{schema}\n"
            (folder / f"{commit[:12]}.{number}.request.md").write_text(request)
        if len(calls) > len(replies):
            return {"commit": commit, "outcome": "waiting"}
        return {"commit": commit, **outcome(repo, result, bool(calls))}


def option(argv: list[str], name: str) -> str:
    words = [word for arg in argv for word in (arg.split("=", 1) if arg.startswith("--") else [arg])]
    return words[words.index(name) + 1]


def outcome(repo: Repository, result: dict[str, Any], was_called: bool) -> dict[str, Any]:
    if result["degraded"]:
        return {"outcome": "unusable", "warnings": result["warnings"]}
    asked = repo.rows(
        """SELECT path, symbol, line, question.text AS question, key, concern.text AS concern
           FROM question LEFT JOIN concern ON concern.question = question.id"""
    )
    return {"outcome": "asked", **asked[0]} if asked else {"outcome": "declined" if was_called else "no code"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("repository", type=lambda name: Path(name).resolve())
    parser.add_argument("folder", type=lambda name: Path(name).resolve())
    parser.add_argument("--commits", type=int, default=20)
    parser.add_argument("--skip", type=int, default=0, help="those already used, in order of hash")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    with sandbox() as box:
        commits = agent_commits(clone(options.repository, box.folder))[options.skip :][: options.commits]
    with (options.folder / "results.jsonl").open("w") as results:
        for commit in commits:
            result = relay(options.repository, commit, options.folder)
            print(json.dumps(result), file=results)
            print(commit[:12], result["outcome"], flush=True)


if __name__ == "__main__":
    main()
