"""Measure the shell reader on real commands, which are read and never run, and on commands of 1 MB.

python -m benchmarks.shell_commands FOLDER [--show]

FOLDER holds Claude Code transcripts. The peer is a search for the same words anywhere in the command.
`--show` prints each refusal, and each mention that was let through, to be judged by eye.
"""

from __future__ import annotations

import argparse
import json
import re
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from uptake.checks import matching
from uptake.checks.calls import Call
from uptake.checks.check import Check, check_of
from uptake.checks.shell import commands_in
from uptake.core.repo import find_repo

CHECKS = [
    {"command": "npm"},
    {"command": "git push --force"},
    {"command": "go test"},
    {"command": "git commit"},
    {"command": "mise"},
    {"path": "cmd/"},
    {"path": "*.md"},
]
# An opening, a part that is repeated, and an ending.
SHAPES = {
    "here-document": ("cat > a <<E\n", "some text, and $more\n", "E"),
    "here-documents": ("", "cat <<E | tee a\nb\nE\n", ""),
    "message": ('git commit -m "', "some words ", '"'),
    "arguments": ("rm", " a/b.txt", ""),
    "list": ("", "make lint && ", "a"),
    "pipe": ("echo a", " | tee b", ""),
    "folders": ("", "cd a; ", ""),
    "variables": ("a=b; ", "a=$a$a; ", ""),
    "substitutions": ("echo ", "$(a b) ", ""),
    "nesting": ("", "$((", ""),
    "eval": ("", "eval ", ""),
}


def commands_of(folder: Path) -> Iterator[str]:
    for path in sorted(folder.glob("*.jsonl")):
        for line in path.read_bytes().splitlines():
            content = json.loads(line).get("message", {}).get("content")
            for block in content if isinstance(content, list) else ():
                if block.get("name") == "Bash" and (command := block["input"].get("command")):
                    yield command


def breaks(check: Check, call: Call) -> bool:
    """The sessions' repositories are not here, so a path is taken as it is written, and may be a folder."""
    if check.path:
        return any(matching.covers(check, f"{path}/") for each in call.commands for path in each.writes)
    return bool(call.breach(check))


def seconds_for(text: str) -> float:
    began = time.process_time()
    commands_in(text)
    return time.process_time() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--show", action="store_true")
    given = parser.parse_args()
    if not (repo := find_repo(str(Path(__file__).parent))):
        parser.error("Run it from a clone of uptake.")
    read = [(text, Call(repo, repo.root, text)) for text in commands_of(given.folder)]
    if not read:
        parser.error(f"{given.folder} has no transcript with a command.")
    unread = [text for text, call in read if not call.commands]
    median = statistics.median(seconds_for(text) for text, _ in read)
    print(f"{len(read) - len(unread)} of {len(read)} commands read, in a median of {median * 1000:.2f} ms")
    for text in unread if given.show else ():
        print(f"    not read: {text[:80]!r} … {text[-80:]!r}")
    for options in CHECKS:
        check = check_of(options)
        peer = re.compile(rf"\b{check.command}\b" if check.command else re.escape(check.path.strip("*")))
        refused = [text for text, call in read if breaks(check, call)]
        mentions = [text for text, _ in read if peer.search(text) and text not in refused]
        print(f"{options}: {len(refused)} refused, {len(mentions)} other mentions let through")
        for label, texts in (("refused", refused), ("let through", mentions)):
            for text in dict.fromkeys(texts if given.show else ()):
                at = found.start() if (found := peer.search(text)) else 0
                print(f"    {label}: {text[max(at - 40, 0) : at + 40]!r}")
    for name, (opening, part, ending) in SHAPES.items():
        small, large = (seconds_for(opening + part * (size // len(part)) + ending) for size in (10**5, 10**6))
        print(f"{name}: {small:.3f} s for 100 kB, {large:.3f} s for 1 MB")


if __name__ == "__main__":
    main()
