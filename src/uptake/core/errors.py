"""Expected failures: each names its cause and its remedy."""

from __future__ import annotations


class UptakeError(Exception):
    """A failure that the person can act on. `code` is stable and appears in JSON output."""

    def __init__(self, code: str, message: str, hint: str = "") -> None:
        super().__init__(f"{message} {hint}".strip())
        self.code = code
        self.message = message
        self.hint = hint


def missing_extra(extra: str, feature: str) -> UptakeError:
    return UptakeError(
        "not_installed",
        f"{feature} needs an extra.",
        f"In uptake's checkout: pipx install --force '.[{extra}]'",
    )


def bad_client_settings(path: object, fault: str) -> UptakeError:
    return UptakeError("bad_client_settings", f"{path} {fault}.", "It was left alone; fix it and try again.")


class CtrlC:
    """For code whose callbacks SQLite runs: it turns a KeyboardInterrupt in one into an error of its own."""

    was_pressed = False
