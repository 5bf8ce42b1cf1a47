"""Offer the person's own agent as the model for a first `quiz`."""

from __future__ import annotations

import sys

import click

from uptake.actions import model_offer
from uptake.cli.framework import Run
from uptake.core.clients import Client
from uptake.core.options import BUILTIN

_TO_STOP = f"uptake config set model.backend {BUILTIN}"


def agreed_client(run: Run, clients: list[Client]) -> Client | None:
    """Asks once in each repository."""
    earlier = model_offer.earlier_reply(run.project)
    if earlier == BUILTIN:
        return None
    if client := next((client for client in clients if client.backend == earlier), None):
        run.paragraph(f"Asking {client.title}, as you agreed. To stop that: `{_TO_STOP}`.", dim=True)
        return client
    _describe(run, clients)
    by_key = {"y": clients[0]} | {str(number): other for number, other in enumerate(clients[1:], 2)}
    key = _read_key(run, f"Ask {clients[0].title}? [{'/'.join(by_key)}/N] ")
    client = by_key.get(key)
    run.say("yes" if client else "no")
    if client or key == "n":  # a slip of the finger, or Ctrl-C, settles nothing
        model_offer.keep_reply(run.project, client)
    if not client:
        run.paragraph("Nothing is sent. `uptake init` turns a model on later.", dim=True)
    run.say()
    return client


def _describe(run: Run, clients: list[Client]) -> None:
    first, *others = clients
    chars = run.project.settings["context.max_chars"]
    run.paragraph(f"{first.title} is installed, and asks far better questions than the built-in rules.")
    run.paragraph(f"If you agree, this goes to {first.sends_to}, with secrets redacted:")
    for line in (
        f"changed functions, related code and tests: up to {chars:,} characters a call",
        "their commit messages, your profile and recent questions",
        "your answer and follow-ups",
    ):
        run.paragraph(f"- {line}", indent="  ")
    for number, other in enumerate(others, 2):
        run.paragraph(f"Press {number} to send it instead to {other.sends_to}.")
    run.paragraph(
        "A y or n is remembered, only for `uptake quiz` at a terminal in this repository. Nothing is "
        "installed. `uptake quiz --dry-run` shows the exact text.",
        dim=True,
    )


def _read_key(run: Run, prompt: str) -> str:
    """Keys that were typed before the prompt do not count."""
    run.say(prompt, end="", bold=True)
    try:
        return click.getchar().strip().lower()  # an Enter may arrive with it
    except (KeyboardInterrupt, EOFError):
        return ""


def drop_typed_ahead() -> None:
    """An Enter that followed the key from habit would leave the question unanswered."""
    if sys.platform != "win32":
        import termios

        termios.tcflush(sys.stdin, termios.TCIFLUSH)
