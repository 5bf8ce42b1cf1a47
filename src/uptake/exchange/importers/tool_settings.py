"""The settings of learning-moments, solokit and LCS, in our terms.

Only what the person changed there is taken: another tool's defaults are no choice of theirs.
"""

from __future__ import annotations

import glob
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from uptake.exchange.importers.fields import ForeignRecord, plain_name, whole_if_it_is
from uptake.exchange.importers.input_file import InputFile
from uptake.exchange.importers.items import Entries, Item, Pause, Setting

_DEFAULT = "It is that tool's default."
_UNMATCHED = "uptake has no such setting."
_LOOSENS = "It would loosen privacy. If you want that, change {} with `uptake config set`."
_DEEPEST = 3


class Rule(NamedTuple):
    default: object  # theirs; for a list, the items that it starts with
    becomes: str | Callable[[Any], Item]  # our key, or what to make of a value or of a list's item


def _loosens(key: str) -> Callable[[Any], Item]:
    return lambda _: _LOOSENS.format(key)


def _instead(ours: str) -> Callable[[Any], Item]:
    return lambda _: f"uptake has {ours} instead."


def _ignored(form: Callable[[str], str]) -> Callable[[Any], Item]:
    def convert(given: Any) -> Item:
        if not isinstance(given, str) or not given.strip() or given.lstrip().startswith("!"):
            return "It is not a path to leave out."
        return Setting("privacy.ignore", [form(given.strip().replace("\\", "/"))])

    return convert


def _if_it_is(expected: object, item: Item) -> Callable[[Any], Item]:
    def convert(given: Any) -> Item:
        return item if plain_name(str(given)) == plain_name(str(expected)) else "Its value is unknown."

    return convert


def _fragment(text: str) -> str:
    """Part of a path, which may span folders."""
    start = "**/" if text[0] == "/" else "**/*"
    return start + glob.escape(text.strip("/")) + ("/" if text[-1] == "/" else "*")


_MOMENTS = {
    "enabled": Rule(True, _if_it_is(False, Pause(None))),
    "paused.project": Rule(False, _if_it_is(True, Pause(None))),
    "mode": Rule("active", _if_it_is("observe_only", Setting("questions.observe_only", True))),
    "frequency.immediate_prompts_per_hour": Rule(1, "questions.per_hour"),
    "frequency.minimum_minutes_between_immediate_prompts": Rule(20, "questions.min_gap_minutes"),
    "frequency.classifier_calls_per_hour": Rule(10, "model.calls_per_hour"),
    "context_limits.max_diff_chars": Rule(12000, "context.max_chars"),
    "context_limits.max_paths": Rule(20, "context.max_paths"),
    "ignore.paths": Rule(
        """dist/** coverage/** node_modules/** .env .env.* .npmrc .pypirc .netrc .aws/** .ssh/**
        .config/gcloud/**""".split(),
        _ignored(str),
    ),
    "ignore.extensions": Rule(
        ".lock .pem .key .p12 .pfx".split(), _ignored(lambda end: f"*.{glob.escape(end.lstrip('*.'))}")
    ),
    "claude.enabled": Rule(True, _if_it_is(False, Setting("model.backend", "builtin"))),
    "claude.classifier_model": Rule("opus", "model.names.selection"),
    "claude.grading_model": Rule("opus", "model.names.grading"),
    "claude.classifier_timeout_seconds": Rule(45, "model.timeout_seconds"),
    "claude.grader_timeout_seconds": Rule(45, "model.timeout_seconds"),
}
_SOLOKIT = {
    "curation.auto_curate": Rule(True, "curation.auto"),
    "curation.frequency": Rule(5, "curation.every_sessions"),
    "curation.dry_run": Rule(False, "curation.dry_run"),
    "curation.similarity_threshold": Rule(None, _instead("curation.jaccard and curation.containment")),
}
_LCS = {
    "project": Rule("", "project.name"),
    "memory.project": Rule("", "project.name"),
    "workspace": Rule(".", "select.workspace"),
    "selection.tokenBudget": Rule(350, "select.budget"),
    "selection.maxChunks": Rule(6, "select.max_chunks"),
    "selection.minScore": Rule(0.25, "select.min_score"),
    "memory.enabled": Rule(True, "teach.recall"),
    "memory.autoRecall": Rule(True, "teach.recall"),
    "memory.strictRecall": Rule(False, _instead("the flag --strict-recall")),
    "memory.limit": Rule(3, "teach.max_lessons"),
    "memory.autoRemember": Rule(False, _loosens("teach.auto_remember")),
    "security.ignoreSensitiveFiles": Rule(True, _loosens("scan.skip_sensitive")),
    "security.redactSensitiveContent": Rule(True, _loosens("scan.redact")),
    "security.ignoreGeneratedFiles": Rule(True, _loosens("scan.skip_generated")),
    "security.allowSensitivePaths": Rule([], _loosens("scan.allow_sensitive")),
    "security.extraSensitivePathFragments": Rule([], _ignored(_fragment)),
    "scan.ignoreDirs": Rule(
        ".tmp .cache tmp .turbo .next out .lcs".split(),
        _ignored(lambda name: f"**/{glob.escape(name.strip('/'))}/"),
    ),
    "safety.requirePlanForWrite": Rule(False, "safety.require_plan"),
    "safety.allowedScopePaths": Rule([], "safety.allowed_paths"),
    "safety.maxTokenBudget": Rule(700, "safety.max_budget"),
}


def is_moments(document: ForeignRecord) -> bool:
    return _fits(document, _MOMENTS)


def is_solokit(document: ForeignRecord) -> bool:
    return _fits(document, _SOLOKIT) or any(map(document.has, ("quality_gates", "git_workflow")))


def is_lcs(document: ForeignRecord) -> bool:
    return _fits(document, _LCS) or document.has("schemaVersion", "project", "workspace")


def _fits(document: ForeignRecord, rules: Mapping[str, Rule]) -> bool:
    """By a setting within a section, since any program might have one called `enabled`."""
    names = {plain_name(name) for name, _ in _leaves(document.given)}
    return not document.has("command") and any("." in name and plain_name(name) in names for name in rules)


def read_moments(source: InputFile) -> Entries:
    for name, item in _read(source, _MOMENTS):
        if str(name).lower().startswith("paused.sessions.") and item == _UNMATCHED:
            item = Pause(str(name).split(".", 2)[2])
        yield name, item


def read_solokit(source: InputFile) -> Entries:
    return _read(source, _SOLOKIT)


def read_lcs(source: InputFile) -> Entries:
    return _read(source, _LCS)


def _read(source: InputFile, rules: Mapping[str, Rule]) -> Entries:
    by_name = {plain_name(name): rule for name, rule in rules.items()}
    for name, value in _leaves(source.document.given):
        rule = by_name.get(plain_name(name))
        if rule is None:
            yield name, _UNMATCHED if value else "It is off or empty."
        elif value in (None, "") or _same(value, rule.default):
            yield name, _DEFAULT
        elif isinstance(rule.becomes, str):
            yield name, Setting(rule.becomes, whole_if_it_is(value) if isinstance(value, float) else value)
        elif isinstance(rule.default, list):
            for index, each in enumerate(value if isinstance(value, list) else [value]):
                yield f"{name}[{index}]", _DEFAULT if each in rule.default else rule.becomes(each)
        else:
            yield name, rule.becomes(value)


def _same(value: object, default: object) -> bool:
    return value == default or str(value).strip().lower() == str(default).lower()


def _leaves(table: Mapping[str, Any], within: tuple[str, ...] = ()) -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict) and len(within) < _DEEPEST:
            yield from _leaves(value, (*within, name))
        else:
            yield ".".join((*within, name)), value
