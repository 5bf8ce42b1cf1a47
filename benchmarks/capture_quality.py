"""Measure what capture proposes from real sessions: by the rules, or by any model through files.

python -m benchmarks.capture_quality DATA [--relay FOLDER] [--only SESSION ...]

DATA holds sessions/NAME.jsonl in Claude Code's form, *.prompts.jsonl (`id`, `session`, `at` and `text` of
each typed prompt) and labels.jsonl (`id`, `correction`, `durable`). It is other people's, so it is not here.

With --relay, each request is written to FOLDER/SESSION.CALL.request.md. Put the model's reply, one JSON
object, beside it as SESSION.CALL.reply.json, and run this again until nothing waits. FOLDER/proposals.jsonl
then has what to rate. Whoever answers must see nothing but the request, and whoever rates must not know which
version wrote the proposals. With no model they are written to --out.
"""

from __future__ import annotations

import argparse
import json
import re
from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks.relay import option
from benchmarks.sandbox import Sandbox, sandbox
from support.fake_claude import fails
from support.repository import Repository
from uptake.core.plain_text import clean, one_line

Row = dict[str, Any]
HANDLE = re.compile(r"\bs-[0-9a-z]+\b")
PARTS = range(1, 20)


def read(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def renamed(text: str, names: dict[str, str]) -> str:
    return HANDLE.sub(lambda found: names.get(found[0], found[0]), text)


class Relay:
    """Signals get new ids in each run, so the files know them by their place in the session."""

    def __init__(self, box: Sandbox, folder: Path, session: str) -> None:
        self.box, self.folder, self.session = box, folder, session
        self.waiting: list[Path] = []

    def run(self, repo: Repository, call: str, field: str, ids: list[str], *args: str) -> Row:
        places = {id: f"s-{number}" for number, id in enumerate(ids, 1)}
        back = {place: id for id, place in places.items()}
        stems = [f"{self.session}.{call}-{part}" for part in PARTS]
        files = [file for stem in stems if (file := self.folder / f"{stem}.reply.json").exists()]
        replies = [json.loads(renamed(file.read_text(), back)) for file in files]
        self.box.model.script(field, *replies, fails(400, "No reply yet"))
        data: Row = repo.data(*args)
        for number, made in enumerate(self.box.model.calls(field)):
            role, schema = (option(made.argv, name) for name in ("--system-prompt", "--json-schema"))
            request = self.folder / f"{stems[number]}.request.md"
            request.write_text(
                f"{role}\n\n{renamed(made.stdin, places)}\n\n# The reply's JSON schema\n\n{schema}\n"
            )
            if number >= len(replies):
                self.waiting.append(request)
        return data


def run_session(transcript: Path, folder: Path | None) -> Row:
    """In a new record, so that no session sways the next."""
    scan, wrap_up = ("scan", "--transcript", str(transcript)), ("wrap-up", "--dry-run", "--all")
    with sandbox() as box:
        repo = Repository.create(box.folder / "repository")
        repo.init("--backend=claude" if folder else "--backend=builtin")
        if not folder:
            return {"signals": repo.data(*scan)["signals"], "proposals": repo.data(*wrap_up)["proposals"]}
        relay = Relay(box, folder, transcript.stem)
        result = {"signals": relay.run(repo, "capture", "signals", [], *scan)["signals"], "proposals": []}
        if not relay.waiting:
            ids = [signal["id"] for signal in result["signals"]]
            proposals = relay.run(repo, "wrap-up", "proposals", ids, *wrap_up)["proposals"]
            result["proposals"] = [] if relay.waiting else proposals
        sent = "\n".join(call.stdin for call in box.model.calls("signals"))
        notes = repo.rows("SELECT summary, next FROM handover")
        return result | {"sent": sent, "waiting": relay.waiting, "notes": notes}


def tally(typed: list[Row], result: Row) -> Counter[str]:
    """A signal belongs to the prompt of the same second. One with no such prompt was typed by nobody."""
    said = [(each["at"][:19], each["kind"]) for each in result["signals"] if each["source"] == "person"]
    evidence = [each for proposal in result["proposals"] for each in proposal["evidence"]]
    proposed = {each["at"][:19] for each in evidence if each["source"] == "person"}
    counts = Counter(sessions=1, proposals=len(result["proposals"]))
    counts.update(
        f"proposals to {each['destination'].split('/')[0] or 'home'}" for each in result["proposals"]
    )
    counts["signals from text nobody typed"] = sum(all(at != p["at"][:19] for p in typed) for at, _ in said)
    for row in typed:
        got = {
            "all": True,
            "reach the model": one_line(clean(row["text"]))[:200] in result.get("sent", ""),
            "correction signal": (row["at"][:19], "correction") in said,
            "proposed": row["at"][:19] in proposed,
        }
        truths = ["prompts", *(name for name in ("correction", "durable") if row[name])]
        counts.update(f"{truth}: {what}" for truth in truths for what in got if got[what])
    return counts


def to_rate(session: str, proposal: Row) -> Row:
    """What the person is shown, without anything that tells which version or reader wrote it."""
    evidence = [{name: each[name] for name in ("source", "at", "quote")} for each in proposal["evidence"]]
    return {"session": session, "content": proposal["content"], "evidence": evidence}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=lambda name: Path(name).resolve())
    parser.add_argument("--relay", type=lambda name: Path(name).resolve())
    parser.add_argument("--out", type=Path)
    parser.add_argument("--only", nargs="+", metavar="SESSION")
    options = parser.parse_args()
    labels = {row["id"]: row for row in read(options.data / "labels.jsonl")}
    typed = [row | labels[row["id"]] for file in options.data.glob("*.prompts.jsonl") for row in read(file)]
    if options.relay:
        options.relay.mkdir(parents=True, exist_ok=True)
    counts: Counter[str] = Counter()
    rated, waiting = [], []
    for file in sorted(options.data.glob("sessions/*.jsonl")):
        if options.only and file.stem not in options.only:
            continue
        result = run_session(file, options.relay)
        counts += tally([row for row in typed if row["session"] == file.stem], result)
        rated += [to_rate(file.stem, proposal) for proposal in result["proposals"]]
        waiting += result.get("waiting", [])
        for note in result.get("notes", []):
            print(f"{file.stem}: {note['summary']} Next: {note['next']}")
    print(json.dumps(dict(sorted(counts.items())), indent=1))
    if waiting:
        print("These wait for a reply:", *waiting, sep="\n")
    elif out := options.out or (options.relay and options.relay / "proposals.jsonl"):
        out.write_text("".join(json.dumps(row) + "\n" for row in rated))


if __name__ == "__main__":
    main()
