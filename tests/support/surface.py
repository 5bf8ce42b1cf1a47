"""The public surface as lines of text: commands, flags, settings, MCP tools, Python names and JSON keys."""

import dataclasses
import inspect
import json
import re
import shlex
from pathlib import Path

import click

import uptake
from support import sample
from support.mcp_client import serving
from uptake.cli.main import uptake as root_command
from uptake.core.options import OPTIONS

FILE = Path(__file__).parents[1] / "compatibility" / "surface.txt"
_FINDINGS = Path(__file__).parents[1] / "context" / "findings" / "reports" / "findings.ocsf.json"
_MERGED = {
    "merged": True,
    "number": 7,
    "title": "Cap retries",
    "body": "LEARNING: A fifth try gets us banned.",
}
# Run in this order on a rich record. {q}, {l}, {m} and {p} are a question, two lessons and a proposal.
_RUNS = """
    init; doctor; status; audit; config list; config set questions.per_hour 2; config get questions.per_hour
    config unset questions.per_hour; completion bash; help; redact; pause --for 2h; resume
    status --all; review --all
    quiz --dry-run; quiz; answer {q} False; override {q} --grade 2; show {q}; review --ahead 400d; skip {q}
    walk --dry-run; walk; fix {q}; coverage; report --output out/report.html; metrics
    remember 'Always round per line.' --file retry.py::should_retry; remember 'Never round per line.'
    recall round; show {l}; edit {l} --tags money; confirm {l}; curate; settle {l} {m} --keep both
    merge {l} {m}; restore {m}; forget {m}; forget {m} --purge; close --summary Done --learned 'Cents add up.'
    enforce {l} --adds 'breakpoint('; check; enforce {l} --off; scan --history --dry-run
    extract; deliveries; stats; timeline; note 'No, dates are stored in UTC.' --kind correction; scan
    wrap-up --dry-run --all; approve {p}; undo; reject {p}
    select --focus 'should retry' --debug; teach --task 'should retry'; teach; readme
    ingest-security --input {findings}; export --to csv; export --to jsonl --output out/record.jsonl
    import out/record.jsonl; from-pr --event out/event.json; sync git; sync postgres; sync notion
    show q-none; uninstall; delete-data --yes"""
# Objects whose keys are data, such as the names of categories.
_BY_NAME = re.compile(
    r"\.(?:by_\w+|rows|suppressed|categories|tags|outcomes|failures|settings|origins|commands|schema|"
    r"events|purposes|waiting|statuses|ignored|indexed)$"
)


def declared(repo):
    return {*_commands(root_command, "uptake"), *_settings(), *_python(), *_tools(repo)}


def _commands(command, name):
    yield f"command {name}"
    for param in command.params:
        for spelling in (*param.opts, *param.secondary_opts) if isinstance(param, click.Option) else ():
            yield f"flag {name} {spelling}"
            yield from (f"flag {name} {spelling} {choice}" for choice in getattr(param.type, "choices", ()))
    if isinstance(command, click.Group):
        context = click.Context(command)
        for word in [*command.list_commands(context), *["verify"] * (command is root_command)]:
            yield from _commands(command.get_command(context, word), f"{name} {word}")


def _settings():
    for key, option in OPTIONS.items():
        yield f"setting {key} {type(option.default).__name__}"
        yield from (f"setting {key} = {choice}" for choice in option.choices)


def _python():
    for name in uptake.__all__:
        exported = getattr(uptake, name)
        yield f"python {name}"
        if dataclasses.is_dataclass(exported):
            yield from (f"python {name}.{field.name}" for field in dataclasses.fields(exported))
        methods = {f"{name}.{key}": each for key, each in vars(exported).items() if not key.startswith("_")}
        for label, function in ({name: exported} | methods).items():
            if inspect.isfunction(function):
                yield from (f"python {label}({each})" for each in inspect.signature(function).parameters)


def _tools(repo):
    with serving(repo.root) as session:
        for name, tool in session.tools().items():
            yield from (f"mcp {name}({each})" for each in tool.input_schema["properties"])
            yield from (f"mcp {name} -> {each}" for each in (tool.output_schema or {}).get("properties", ()))


def printed(repo):
    """The JSON keys of every command, for a repository with a rich record. It is erased at the end."""
    repo.write(sample.PATH, sample.SOURCE.replace("status >= 500", "status > 500"))
    repo.write("out/event.json", json.dumps({"action": "closed", "pull_request": _MERGED}))
    names, found, remembered = {"findings": shlex.quote(str(_FINDINGS))}, set(), []
    for line in re.split(r"[;\n]", _RUNS.strip()):
        result = repo.json(*shlex.split(line.format(**names)))
        assert result["status"] == "ok" or line.strip() == "show q-none", (line, result["error"])
        data = result.pop("data", {})
        found |= {f"json * {key}" for key in _keys(result)}
        found |= {f"json {result['command']} {key}" for key in _keys(data, "data")}
        if result["command"] == "quiz" and data.get("questions"):
            names["q"] = data["questions"][0]["id"]
        elif result["command"] == "remember":
            remembered.append(data["lesson"]["id"])
            names |= {"l": remembered[0], "m": remembered[-1]}
        elif result["command"] == "wrap-up":
            names["p"] = data["proposals"][0]["id"]
    return found


def _keys(value, path=""):
    if isinstance(value, list):
        for item in value:
            yield from _keys(item, f"{path}[]")
    elif isinstance(value, dict) and not _BY_NAME.search(path):
        for key, item in value.items():
            yield (inner := f"{path}.{key}".lstrip("."))
            yield from _keys(item, inner)
