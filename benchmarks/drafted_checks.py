"""Do the checks that a model drafts from a rule alone stop the calls that break it?

python -m benchmarks.drafted_checks RULES.jsonl FOLDER

Each line of RULES.jsonl has a rule's `id`, `heading`, `text` and `kind`, and `breach`: null, or a call that
breaks it, as `command` or as `file_path` and `content`. uptake's exact requests are written to
FOLDER/N.request.md. Put the model's reply, one JSON object, beside each as N.reply.json, and run this again.
Whoever answers must see nothing but the request. Each rule's outcome is in FOLDER/results.jsonl.
"""

from __future__ import annotations

import argparse
import json
import os
from pathlib import Path
from typing import Any

from benchmarks.relay import option
from benchmarks.sandbox import Sandbox, sandbox
from support.fake_claude import fails
from uptake.agents.edits import Edit
from uptake.checks.calls import Call
from uptake.checks.check import Check
from uptake.core.batching import batched
from uptake.core.repo import find_repo
from uptake.models.backend import ModelError
from uptake.project import Project
from uptake.store.lessons import Lesson
from uptake.wrapup.drafted_checks import by_model, by_rules
from uptake.wrapup.drafted_checks.past import Past

Rule = dict[str, Any]
JUDGMENT = "judgement"


def as_lesson(rule: Rule) -> Lesson:
    blank: dict[str, Any] = {"at": 0, "category": "", "categorised_by": "", "tags": [], "anchors": []}
    return Lesson(
        id=rule["id"], content=rule["text"], context=rule["heading"], source="instructions", **blank
    )


def relay(box: Sandbox, project: Project, lessons: list[Lesson], stem: Path) -> dict[str, Check] | None:
    """None while the request waits for its reply."""
    reply = stem.with_suffix(".reply.json")
    box.model.script(
        "checks", json.loads(reply.read_text()) if reply.exists() else fails(400, "No reply yet")
    )
    try:
        return by_model.drafts(project, lessons, None)
    except ModelError:
        if reply.exists():
            raise
        return None
    finally:
        call = box.model.calls("checks")[-1]
        role, schema = (option(call.argv, name) for name in ("--system-prompt", "--json-schema"))
        request = f"{role}\n\n{call.stdin}\n\n# The reply's JSON schema\n\n{schema}\n"
        stem.with_suffix(".request.md").write_text(request)


def outcome(project: Project, rule: Rule, check: Check | None) -> Rule:
    breach = rule["breach"] or {}
    edits = []
    if "file_path" in breach:
        edits = [Edit(path=os.path.join(project.root, breach["file_path"]), whole=breach["content"])]
    call = Call(project.repo, project.root, breach.get("command", ""), edits)
    stopped = bool(check and call.breach(check, rule=rule["text"]))
    return rule | {"check": check and check.stored(), "stopped": stopped}


def report(name: str, results: list[Rule]) -> None:
    breaches = [each["stopped"] for each in results if each["breach"]]
    judged = [bool(each["check"]) for each in results if each["kind"] == JUDGMENT]
    drafted = sum(bool(each["check"]) for each in results)
    print(
        f"{name}: {drafted} checks from {len(results)} rules. Breaches stopped: {sum(breaches)} of "
        f"{len(breaches)}. Rules that need judgment and got a check: {sum(judged)} of {len(judged)}."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("rules", type=lambda name: Path(name).resolve())
    parser.add_argument("folder", type=lambda name: Path(name).resolve())
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    rules = [json.loads(line) for line in options.rules.read_text().splitlines()]
    with sandbox() as box:
        repo = box.project("rules", {"README.md": "Rules\n"}).repo
        repo.configure({"model.backend": "claude"})
        found = find_repo(str(repo.root))
        assert found
        project = Project(found)
        past = Past(project)
        report("No model", [outcome(project, rule, by_rules.draft(past, as_lesson(rule))) for rule in rules])
        batches = enumerate(batched(list(map(as_lesson, rules)), by_model.AT_A_TIME), 1)
        replies = [relay(box, project, list(batch), options.folder / str(n)) for n, batch in batches]
        if None in replies:
            print(f"{replies.count(None)} requests in {options.folder} wait for a reply.")
            return
        checks = {id: check for reply in replies if reply for id, check in reply.items()}
        results = [outcome(project, rule, checks.get(rule["id"])) for rule in rules]
    (options.folder / "results.jsonl").write_text("".join(json.dumps(each) + "\n" for each in results))
    report("The model", results)


if __name__ == "__main__":
    main()
