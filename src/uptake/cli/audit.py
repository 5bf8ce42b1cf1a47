"""`audit`."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from uptake.cli.framework import Data, Run, Shortfall, command
from uptake.core.plain_text import count
from uptake.core.repo import find_repo

if TYPE_CHECKING:
    from uptake.install.integrity import Integrity

_LISTED = 30
_CANNOT_PROVE = (
    "That the list of hashes, or this command, is genuine: whoever can change a file can change those too. "
    "`--wheel` compares with a wheel that you fetched yourself.",
    "That the wheel was built from the published source. A release's attestation shows that.",
    "Anything about the dependencies' files, Python, git or your agent.",
    "That the code does only what is listed here, or that redaction misses no secret.",
)


@command("audit")
@click.option(
    "--wheel",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Compare with this wheel, and not with the hashes that were installed.",
)
def audit_command(run: Run, wheel: Path | None) -> Data:
    """Check the installed files against their hashes, and list what runs and where data can go."""
    from uptake.actions.audit import audit_installation, installed_hooks

    audit = audit_installation(wheel)
    found, imports, data = audit.integrity, audit.hook_imports, asdict(audit)
    data |= data.pop("integrity")
    data |= {"verified": found.covers_source and not found.faults, "cannot_prove": _CANNOT_PROVE}
    _say_integrity(run, found, wheel)
    reach = [
        f"{count(len(imports['uptake']), 'module')} of uptake's own",
        f"From the standard library: {', '.join(imports['standard_library'])}",
        f"From anywhere else: {', '.join(imports['other']) or 'nothing'}",
    ]
    _section(run, "A hook can import", reach)
    _section(run, "Python also reads, at each start", audit.start_up_files)
    groups: dict[str, list[str]] = {}
    for each in audit.dependencies:
        label = f"For the extra {each['extra']}" if each["extra"] else "Always"
        groups.setdefault(label, []).append(f"{each['name']} {each['version'] or '(absent)'}")
    _section(run, "Direct dependencies", [f"{label}: {', '.join(named)}" for label, named in groups.items()])
    if find_repo("."):
        data |= _about_project(run)
    else:
        hooks = list(installed_hooks(None))
        _section(run, "Hooks for all repositories", [f"{each.agent}: {each.command}" for each in hooks])
        data |= {
            "hooks": list(map(asdict, hooks)) or None,
            "edited_prompts": None,
            "sends": None,
            "kept_in": None,
        }
        run.say("\nRun it in a repository to see the hooks, the edited prompts and where data can go.")
    _section(run, "This cannot prove", list(_CANNOT_PROVE))
    if found.faults:
        message = f"{count(found.faults, 'installed file')} missing, changed or unexpected."
        raise Shortfall("tampered", message, "Install uptake again, into a new environment.", data)
    return data


def _say_integrity(run: Run, found: Integrity, wheel: Path | None) -> None:
    from uptake.install.integrity import EDITABLE, UNRECORDED

    how = {EDITABLE: "an editable install", UNRECORDED: "not installed", "index": "installed from an index"}
    mode = how.get(found.mode, f"installed from {'git' if found.mode == 'git' else f'a {found.mode}'}")
    run.say(f"uptake {found.version or ''}, {mode}, runs from {found.location}", bold=True)
    if not found.covers_source:
        run.paragraph(
            "Its source has no recorded hashes, so it is NOT checked. Review it as you would any checkout.",
            "  ",
            fg="yellow",
        )
    elif not found.faults:
        against = f"those in {wheel.name}" if wheel else "their recorded SHA-256"
        run.say(f"  All {found.checked:,} files match {against}, and there are no others.", fg="green")
    for fault in ("missing", "changed", "unexpected"):
        names = getattr(found, fault)
        for name in names[:_LISTED]:
            run.say(f"  {fault.upper():<10}  {name}", fg="red")
        if len(names) > _LISTED:
            run.say(f"  And {len(names) - _LISTED:,} more {fault}; --json lists all.")


def _about_project(run: Run) -> Data:
    from uptake.actions.audit import audit_project

    found = audit_project(run.project)
    _section(run, "Hooks", [f"{each.agent}: {each.command}" for each in found.hooks] or ["None here."])
    _section(run, "Edited prompts", list(map(run.project.repo.shared, found.edited_prompts)) or ["None."])
    places = found.kept_in.items()
    _section(run, "Data is kept", [f"{what.replace('_', ' ').capitalize()}: {path}" for what, path in places])
    _section(run, "Data can go", [f"To {each.to}, {each.when}: {each.what}" for each in found.sends])
    return asdict(found)


def _section(run: Run, title: str, lines: list[str]) -> None:
    if lines:
        run.say(f"\n{title}", bold=True)
    for line in lines:
        run.paragraph(line, "  ")
