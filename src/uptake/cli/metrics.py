"""`metrics`: what uptake costs, and what came of it."""

from __future__ import annotations

import click

from uptake.actions.metrics import metrics
from uptake.cli.check_outcomes import show_outcomes
from uptake.cli.framework import Data, Run, command
from uptake.core.plain_text import count
from uptake.core.times import parse_duration, timestamp
from uptake.review import experiment


@command("metrics")
@click.option(
    "--since", metavar="TIME", help="Look back this far, such as 24h or 7d. Default: all that is kept."
)
@click.option("--session", metavar="ID", help="One session only, by number or id.")
def metrics_command(run: Run, since: str | None, session: str | None) -> Data:
    """Show time, tokens and cost, with questions, answers and grades."""
    start = 0.0 if since is None else run.now - parse_duration(since)
    found = metrics(run.project, start, session, run.now)
    data: Data = found.figures | {
        "experiment": found.experiment,
        "checks": [each.public() for each in found.checks],
    }
    asked, model = data["questions"], data["model"]
    run.say("Questions", bold=True)
    rows: list[tuple[object, ...]] = [
        (name, asked[name]) for name in ("chosen", "shown", "answered", "skipped")
    ]
    if asked["graded"]:
        spread = ", ".join(f"{number} at {score}/3" for score, number in asked["grades"].items() if number)
        rows.append(("grades", f"mean {asked['mean_grade']:g} ({spread}); {asked['self_graded']} by you"))
    if data["concerns"]["raised"]:
        rows.append(("possible bugs", _tally({name: n for name, n in data["concerns"].items() if n})))
    rows += [(name, _tally(data[name])) for name in ("selection", "grading") if data[name]]
    run.table(rows)
    if (given := data["lessons"])["deliveries"]:
        run.say("\nLessons", bold=True)
        times = f"{count(given['lessons'], 'lesson')}, {count(given['deliveries'], 'time')}"
        run.table([("given", f"{times}, about {given['tokens']:,} tokens")])
    show_outcomes(run, found.checks)
    if trial := found.experiment:
        run.say("\nExperiment", bold=True)
        run.table([_arm_row(name, trial[name]) for name in ("asked", "held_back")])
        run.paragraph(experiment.in_words(trial), "  ")
    if model["calls"]:
        run.say("\nModel", bold=True)
        run.table(_model_rows(model))
    for title, timings in (("Hooks", data["hooks"]["events"]), ("Commands", data["commands"])):
        if timings:
            run.say(f"\n{title}", bold=True)
            heading = ("", "runs", "median", "p95", "total", "")
            run.table([heading, *(_timing_row(*item) for item in timings.items())])
    return {"since": None if since is None else timestamp(start), "session": found.session} | data


def _arm_row(name: str, arm: Data) -> tuple[object, ...]:
    unprobed = f"{arm['questions'] - arm['probed']} with no answer after the delay"
    return name.replace("_", " "), f"{arm['passed']} of {arm['probed']} retained; {unprobed}"


def _tally(outcomes: dict[str, int]) -> str:
    return ", ".join(f"{number:,} {name.replace('_', ' ')}" for name, number in outcomes.items())


def _model_rows(model: Data) -> list[tuple[object, ...]]:
    cached = (
        f"{model['cache_read_tokens']:,} read from the cache, {model['cache_write_tokens']:,} written to it"
    )
    unknown = model["calls_with_unknown_cost"]
    cost = "unknown" if model["cost_usd"] is None else f"${model['cost_usd']:.4f}, as reported"
    if unknown and model["cost_usd"] is not None:
        cost = f"${model['cost_usd']:.4f} or more; unknown for {count(unknown, 'call')}"
    tokens = f"{model['input_tokens']:,} in, {model['output_tokens']:,} out, {cached}"
    return [
        ("calls", f"{model['calls']:,} in {model['total_ms'] / 1000:,.1f} s"),
        ("tokens", tokens if model["input_tokens"] or model["output_tokens"] else "none reported"),
        ("cost", cost),
    ]


def _timing_row(name: str, timing: Data) -> tuple[object, ...]:
    failures = timing["failures"]
    median, p95 = (
        "-" if timing[key] is None else f"{timing[key]:,.0f} ms" for key in ("median_ms", "p95_ms")
    )
    return (
        name,
        f"{timing['runs']:,}",
        median,
        p95,
        f"{timing['total_ms'] / 1000:,.1f} s",
        f"{sum(failures.values()):,} failed ({', '.join(failures).replace('_', ' ')})" if failures else "",
    )
