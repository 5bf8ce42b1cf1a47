"""`init`, `uninstall` and `doctor`."""

from __future__ import annotations

from dataclasses import asdict

import click

from uptake.cli import prompts
from uptake.cli.framework import Data, Run, Shortfall, command
from uptake.core import consent
from uptake.core.clients import BY_BACKEND, CLIENTS
from uptake.core.errors import UptakeError
from uptake.core.options import BACKENDS, BUILTIN
from uptake.core.plain_text import count, first_few
from uptake.core.repo import find_repo

_WITH_PLUGIN = " or ".join(client.title for client in CLIENTS.values() if client.has_plugin)
_PARTS = {"store": "record", "jobs": "background", "capture": "sessions"}  # as a person would name them
_MARKS = {"ok": ("ok", "green"), "warning": ("note", "yellow"), "fault": ("FAULT", "red")}


@command("init")
@click.option(
    "--global",
    "for_user",
    is_flag=True,
    help="Set up once for all your repositories. Each then needs only a yes at its first session.",
)
@click.option(
    "--agent",
    "agents",
    multiple=True,
    type=click.Choice(list(CLIENTS), case_sensitive=False),
    help="The agent to set up. Repeat it for several. Default: those that are installed.",
)
@click.option(
    "--backend",
    type=click.Choice(BACKENDS, case_sensitive=False),
    help="What writes and grades questions. Default: the agent's own CLI.",
)
@click.option("--observe-only/--no-observe-only", default=None, help="Never show a question unasked.")
@click.option("--shared/--no-shared", default=None, help="Let git see .uptake/, to share it with your team.")
@click.option(
    "--plugin/--no-plugin",
    default=None,
    help=f"Leave {_WITH_PLUGIN}'s hooks and commands to its plugin, and write no file in the work tree.",
)
@click.option(
    "--restore-from",
    metavar="CLONE",
    help="Take the record of another clone, by its path or id. With `none`, take no earlier record.",
)
def init_command(
    run: Run,
    for_user: bool,
    agents: tuple[str, ...],
    backend: str | None,
    observe_only: bool | None,
    shared: bool | None,
    plugin: bool | None,
    restore_from: str | None,
) -> Data:
    """Set uptake up in this repository, or once for all of them. It is safe to run again."""
    if for_user:
        if (shared, plugin, restore_from) != (None, None, None):
            raise click.UsageError(
                "--shared, --plugin and --restore-from are for one repository, not --global."
            )
        return _init_for_user(run, list(agents), backend, observe_only)
    from uptake.actions.bring_back import resume_work
    from uptake.actions.setup import check_may_set_up, set_up
    from uptake.cli.day_one import offer_what_is_here

    if not find_repo("."):
        hint = "Run `uptake init` inside one, or `uptake init --global` for all of them."
        raise UptakeError("no_repository", "This is not a git repository.", hint)
    project = run.project
    check_may_set_up(project)
    restored = _bring_back(run, restore_from)
    done = set_up(project, list(agents), backend, observe_only, shared, plugin)
    if restored["restored"]:
        resume_work(project)
    run.warn_of(project.settings)
    clients = _titles(done.agents)
    run.say(
        f"uptake is {'set up' if done.changed else 'already set up'} for {clients} in {project.name}.",
        bold=True,
    )
    run.table([*done.places, *(("Kept as yours", path) for path in done.kept)])
    run.paragraph(f"\n{done.sends}")
    rest = [name for agent in done.agents if (name := CLIENTS[agent].backend) and name != done.backend]
    if done.backend in BY_BACKEND and rest and not project.settings["model.any_client"]:
        run.paragraph("Work in each other client goes to that client's own command and login.")
    elif done.backend in BY_BACKEND and rest:
        run.paragraph(
            f"That goes for work in any client. `uptake init --backend {rest[0]}` sends it there instead."
        )
    if done.observe_only:
        run.say("\nObserve only: questions are chosen, but wait until you run `uptake quiz`.")
    for step in done.next_steps:
        run.paragraph(f"\n{step}")
    found = offer_what_is_here(run, done.importable)
    return {key: value for key, value in asdict(done).items() if key != "places"} | restored | found


def _titles(agents: list[str]) -> str:
    *others, last = (CLIENTS[agent].title for agent in agents)
    return f"{', '.join(others)} and {last}" if others else last


def _init_for_user(run: Run, agents: list[str], backend: str | None, observe_only: bool | None) -> Data:
    from uptake.actions.user_setup import set_up_for_user

    done = set_up_for_user(agents, backend, observe_only)
    run.warnings += done.warnings
    run.say(
        f"uptake is {'set up' if done.changed else 'already set up'} for you in {_titles(done.agents)}.",
        bold=True,
    )
    run.table([*done.places, *(("Kept as yours", path) for path in done.kept)])
    if done.taken_over:
        run.paragraph(f"\nThese replace the hooks and commands of {first_few(done.taken_over, 5)}.")
    if done.backend == BUILTIN:
        then = "no model is used"
    elif done.backend:
        then = f"its changes go to {done.backend}, with secrets redacted"
    else:
        then = "its changes go to the client in which you work, through your own login, with secrets redacted"
    run.paragraph(
        "\nNothing is recorded or sent for a repository until you say yes there. Its first session asks "
        f"once, and lists what would be sent. After a yes, {then}. Where you have run `uptake init`, that "
        "counts as a yes in each of these clients."
    )
    run.paragraph(
        "\nStart a new session in a repository. If the client asks you to trust the folder or to review "
        "hooks, uptake waits for that. `uptake uninstall --global` undoes all this."
    )
    facts = {key: value for key, value in asdict(done).items() if key not in ("places", "warnings")}
    return facts | {"global": True}


def _bring_back(run: Run, wanted: str | None) -> Data:
    from uptake.actions import bring_back

    chosen, offered = bring_back.choose(run.project, wanted)
    if offered and run.interactive:
        run.say("uptake has a record of what may be this project:")
        for number, earlier in enumerate(offered, 1):
            run.say(f"  {number}. {earlier}")
        number = prompts.prompt(
            "Which should it bring here (0 for none)?", 0, type=click.IntRange(0, len(offered))
        )
        chosen, offered = offered[number - 1] if number else None, []
    for earlier in offered:
        run.paragraph(f"An earlier record was not taken: {earlier}. {earlier.how}\n")
    if chosen:
        left_out = bring_back.take(run.project, chosen, run.now)
        run.paragraph(f"Your record is back: {chosen.contents}, from {chosen.clone.path}.", bold=True)
        if left_out:
            run.paragraph(f"Set these again if you want them here: {', '.join(left_out)}.")
    return {
        "restored": chosen and chosen.facts,
        "earlier_records": [earlier.facts for earlier in offered],
    }


@command("uninstall")
@click.option(
    "--global",
    "for_user",
    is_flag=True,
    help="Undo `init --global`. This is the default outside a repository.",
)
def uninstall_command(run: Run, for_user: bool) -> Data:
    """Remove the hooks and slash commands, and keep your data."""
    from uptake.actions.setup import take_down

    if for_user or (consent.clients() and not find_repo(".")):
        return _uninstall_for_user(run)
    done = take_down(run.project)
    if done.user_hooks_stay:
        run.paragraph(
            "uptake is off in this repository, and will not ask again. Your other repositories keep it: "
            "`uptake uninstall --global` removes the hooks that serve them."
        )
    else:
        run.say("uptake's hooks and commands are removed." if done.changed else "uptake is not set up here.")
    for path in done.kept:
        run.say(f"Kept, because it was edited or is in git: {path}")
    if done.lessons_stay:
        run.say("The lessons that you approved stay in the files that they were written to.")
    if run.project.has_store:
        run.say(
            f"Your record stays in {run.project.home} and your data folder. `uptake delete-data` deletes it."
        )
    return {"changed": done.changed, "kept": done.kept}


def _uninstall_for_user(run: Run) -> Data:
    from uptake.actions.user_setup import take_down_for_user

    done = take_down_for_user()
    run.warnings += done.warnings
    if done.changed:
        run.say("The hooks and commands for all your repositories are removed. Every record stays.")
    else:
        run.say("uptake is not set up for all your repositories.")
    if done.given_back:
        names = first_few(done.given_back, 5)
        run.paragraph(f"These have their own hooks back, which `uptake uninstall` there removes: {names}.")
    for path in done.kept:
        run.say(f"Kept, because it was edited: {path}")
    return {"changed": done.changed, "kept": done.kept, "given_back": done.given_back, "global": True}


@command("doctor")
@click.option(
    "--restore", is_flag=True, help="Rebuild a damaged record from what can be read of it and its copies."
)
def doctor_command(run: Run, restore: bool) -> Data:
    """Test the hooks, your record and the model's login, and give a fix for each fault."""
    from uptake.actions.doctor import examine, examine_user_hooks

    outside = [] if find_repo(".") else examine_user_hooks()
    checks = outside or examine(run.project, restore, run.now)
    run.warnings.clear()  # they are among the checks
    for check in checks:
        mark, colour = _MARKS[check.status]
        run.say(f"{mark:>5}", end="  ", fg=colour)
        run.say(f"{_PARTS.get(check.name, check.name):<10}", end=" ")
        run.say(check.detail.replace("\n", f"\n{'':18}"))
        if check.fix:
            run.paragraph(f"{'Fix' if check.status == 'fault' else 'Next'}: {check.fix}", " " * 18, bold=True)
    data = {"checks": [asdict(check) for check in checks]}
    if faults := [check for check in checks if check.status == "fault"]:
        message = f"{count(len(faults), 'fault')} found. {faults[0].detail}"
        raise Shortfall("faults", message, faults[0].fix, data)
    return data
