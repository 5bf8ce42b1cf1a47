"""Render a report as one file that needs nothing else."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Sequence
from datetime import date
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from uptake.core.plain_text import count, inert
from uptake.report.gather import Report
from uptake.report.places import address_of
from uptake.report.size_budget import embedded
from uptake.review import coverage, goal

_STYLES = ("base.css", "charts.css", "map.css", "lists.css")
_SCRIPTS = [
    f"{name}.js" for name in "common address treemap answers lessons symbol map symbol_list views".split()
]
# In the order drawn. Each has a sign, so that none is told by its colour alone.
_STATES = {
    coverage.UNDERSTOOD: ("✓", "Your latest answer passed"),
    coverage.FADING: ("◐", "Passed, but a while ago"),
    coverage.CHANGED: ("Δ", "Edited since you answered"),
    coverage.MISSED: ("✕", "Your latest answer missed"),
    coverage.UNCHECKED: ("○", "No graded answer yet"),
}


def percent(part: int, whole: int) -> str:
    """Never rounded to none or to all."""
    share = round(100 * part / whole)
    return "<1%" if part and not share else f"{min(share, 100 - (part < whole))}%"


def is_report_on(project: str, text: str) -> bool:
    return f"<title>{escape(project)} · uptake report</title>" in text


def _joined(names: Sequence[str]) -> str:
    return "\n".join((files("uptake.report") / "assets" / name).read_text("utf-8") for name in names)


def render(report: Report) -> str:
    environment = Environment(
        loader=PackageLoader("uptake.report", "assets"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"count": count, "percent": percent, "tally": coverage.tally}
    environment.filters |= {"n": "{:,}".format, "inert": inert}
    script, day = _joined(_SCRIPTS), date.fromtimestamp(report.at)
    signs = {state: sign for state, (sign, _) in _STATES.items()}
    return environment.get_template("page.html").render(
        vars(report),
        day=f"{day.day} {day:%B %Y}",
        states=_STATES,
        goal_command=goal.COMMAND,
        style=Markup(_joined(_STYLES)),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        payload=embedded(
            {
                "name": report.name,
                "signs": signs,
                "goal": list(map(address_of, report.goal.symbols)),
                "symbols": report.symbols,
                "questions": report.questions,
                "concerns": report.concerns,
                "lessons": report.kept.rows,
            }
        ),
    )
