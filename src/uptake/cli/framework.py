"""What every command shares: its project, its output, and one boundary for its errors."""

from __future__ import annotations

import functools
import json
import os
import stat
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, TextIO, TypeVar

import click

from uptake.actions.operation import Operation
from uptake.cli.interrupts import ends_on_ctrl_c
from uptake.cli.status_line import Task, status_line
from uptake.cli.wrapping import wrapped
from uptake.core.errors import UptakeError
from uptake.core.files import decoded
from uptake.core.plain_text import inert, one_line
from uptake.core.repo import find_repo
from uptake.core.times import timestamp

SCHEMA_VERSION = 1
_FORMAT = "uptake.format"
_RESET = click.style("")  # ends each styled text

Data = dict[str, Any]
F = TypeVar("F", bound=Callable[..., Any])


class Shortfall(UptakeError):
    """A failure that still has a report to give, as when `doctor` finds a fault."""

    def __init__(self, code: str, message: str, hint: str, data: Data) -> None:
        super().__init__(code, message, hint)
        self.data = data


class Run(Operation):
    """One run of one command. It says things to a person, or with `as_json` reports once at the end."""

    passed_on = (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError)

    def __init__(self, name: str, as_json: bool, held: list[str] | None = None) -> None:
        super().__init__(name, [])
        self.as_json = as_json
        self.wants_to_stop = False  # the person has said so at some prompt, or the input has ended
        self._held = held  # takes all output, for a caller that has to filter it as a whole
        self._column = 0  # at which the next text starts
        self.began -= time.process_time()  # the interpreter's start counts

    @property
    def interactive(self) -> bool:
        return not self.as_json and self._held is None and sys.stdin.isatty() and sys.stdout.isatty()

    @property
    def shows_progress(self) -> bool:
        """Not while the text for a "-" may be typed."""
        may_be_typed = "-" in sys.argv and sys.stdin.isatty()
        return not self.as_json and self._held is None and sys.stderr.isatty() and not may_be_typed

    def write(self, text: str, err: bool = False, color: bool | None = None) -> None:
        """Every command's output goes through here."""
        if self._held is not None:
            self._held.append(click.unstyle(text))
        elif text:
            with status_line.paused(ends_line=text.removesuffix(_RESET).endswith("\n")):
                click.echo(text, nl=False, err=err, color=False if os.environ.get("NO_COLOR") else color)
        if not err:
            _, line_end, rest = text.rpartition("\n")
            self._column = (0 if line_end else self._column) + len(click.unstyle(rest))

    def say(self, text: str = "", end: str = "\n", **style: Any) -> None:
        """Prose for a person, fitted to their terminal. Whatever it quotes stays text."""
        if not self.as_json:
            self.verbatim(self._fitted(text, sys.stdout, self._column), end, **style)

    def verbatim(self, text: str, end: str = "\n", **style: Any) -> None:
        """Code, or anything else whose lines must stay as they are."""
        if not self.as_json:
            self.write((click.style(inert(text), **style) if style else inert(text)) + end)

    def _fitted(self, text: str, stream: TextIO, column: int = 0) -> str:
        return wrapped(inert(text), stream, column) if self._held is None else inert(text)

    def aside(self, text: str, **style: Any) -> None:
        """For the person, and out of the way of what they pipe or paste."""
        if not self.as_json:
            text = self._fitted(text, sys.stderr)
            self.write((click.style(text, **style) if style else text) + "\n", err=True)

    def paragraph(self, text: str, indent: str = "", **style: Any) -> None:
        for line in text.split("\n"):
            self.say(indent + line, **style)

    def table(self, rows: Sequence[tuple[object, ...]], indent: str = "  ") -> None:
        cells = [[one_line(str(cell)) for cell in row] for row in rows]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        for row in cells:
            last = max((number for number, cell in enumerate(row) if cell), default=0)
            before = "".join(f"{cell:{width}}  " for cell, width in zip(row[:last], widths, strict=False))
            self.verbatim(indent + before if row[last] else "", end="")
            self.say(row[last])

    def show_warnings(self) -> None:
        """Now, and not at the end: an interactive command may run for long."""
        while self.warnings and not self.as_json:
            self.aside(f"uptake: {self.warnings.pop(0)}", fg="yellow")

    def execute(self, body: Callable[[], Data]) -> int:
        data, failure = None, None
        try:
            with self._watched(), self.running():
                data = body()
        except UptakeError as error:
            sys.stdout.flush()  # if the output itself failed, `main` says so
            data, failure = error.data if isinstance(error, Shortfall) else None, error
        self.report(data, failure)
        return 1 if failure else 0

    @contextmanager
    def _watched(self) -> Iterator[None]:
        """Whatever turns out to be long shows that it goes on, and can be stopped."""
        with ExitStack() as stack:
            if self.name != "mcp":  # which waits by nature, and whose library sees to signals
                stack.enter_context(ends_on_ctrl_c())
                # What reads a pipe may be a pager, which has the screen.
                if self.shows_progress and not stat.S_ISFIFO(os.fstat(1).st_mode):
                    stack.enter_context(status_line.showing(Task("Working")))
            yield

    def report(self, data: Data | None, failure: UptakeError | None) -> None:
        if not self.as_json:
            self.show_warnings()
            if failure:
                self.aside(one_line(f"uptake: {failure}"))
            return
        cwd, config = "", None
        with suppress(OSError):  # the current folder may have been removed
            cwd = os.getcwd()
            if repo := find_repo(cwd):
                config = next(
                    filter(os.path.isfile, (repo.shared("config.toml"), repo.private("config.toml"))), None
                )
        envelope: Data = {
            "schemaVersion": SCHEMA_VERSION,
            "command": self.name,
            "status": "error" if failure else "ok",
            "degraded": bool(self.warnings),
            "warnings": self.warnings,
            "config": {"found": config is not None, "path": config},
            "meta": {"generatedAt": timestamp(time.time()), "cwd": cwd, "durationMs": round(self.ms)},
        }
        if data is not None:
            envelope["data"] = data
        if failure:
            envelope["error"] = {"code": failure.code, "message": failure.message, "hint": failure.hint}
        self.write(json.dumps(envelope, indent=2 if sys.stdout.isatty() else None) + "\n")


def format_options(function: F) -> F:
    """`--format` and `--json`, which may stand before or after a command's name."""

    def note(ctx: click.Context, _: click.Parameter, value: str | bool | None) -> None:
        if value:
            ctx.meta[_FORMAT] = "json" if value is True else value

    shared: Data = {"expose_value": False, "callback": note}
    formats = click.Choice(["text", "json"], case_sensitive=False)
    function = click.option("--json", is_flag=True, help="Short for --format json.", **shared)(function)
    return click.option("--format", type=formats, help="Default: text.", **shared)(function)


class _FreeText(click.Command):
    """Its words may start with a dash, as in "-1 is returned". A misspelt option is still an error."""

    ignore_unknown_options = True

    def get_help_option_names(self, ctx: click.Context) -> list[str]:
        return ["--help"]  # a short option would be picked out of such words

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        known = [name for param in self.get_params(ctx) for name in (*param.opts, *param.secondary_opts)]
        for arg in args[: args.index("--") if "--" in args else None]:
            name = arg.partition("=")[0]
            if name.startswith("--") and name not in known and " " not in name:
                import difflib

                if near := difflib.get_close_matches(name, known, cutoff=0.8):
                    raise click.NoSuchOption(name, possibilities=near, ctx=ctx)
        return super().parse_args(ctx, ["--help"] if args == ["-h"] else args)


def command(name: str, free_text: bool = False) -> Callable[[Callable[..., Data]], click.Command]:
    """Make a command of a function that takes a Run and returns the `data` of its JSON."""

    def decorate(function: Callable[..., Data]) -> click.Command:
        @functools.wraps(function)
        def callback(**options: Any) -> None:
            ctx = click.get_current_context()
            run = Run(name, ctx.meta.get(_FORMAT) == "json", ctx.obj)
            if options.get("dry_run") and name != "wrap-up":  # that one keeps its proposals
                run.only_reads = True
            ctx.exit(run.execute(lambda: function(run, **options)))

        kind = _FreeText if free_text else click.Command
        made: click.Command = click.command(name.split()[-1], cls=kind)(callback)
        return format_options(made)

    return decorate


def text_from(words: tuple[str, ...], limit: int) -> str:
    """Words from the command line, or for a lone "-" the standard input."""
    if words != ("-",):
        return " ".join(words)
    most = 4 * limit + 8  # bytes, with a byte-order mark and a line end
    if len(data := sys.stdin.buffer.read(most + 1)) > most:
        raise UptakeError("too_large", f"The input is over {limit:,} characters.", "Give its telling part.")
    return decoded(data)
