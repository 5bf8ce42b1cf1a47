"""What a program that runs other programs would run."""

from __future__ import annotations

from uptake.checks.shell_options import split, value_of
from uptake.checks.shell_scanner import UNKNOWN
from uptake.core.record import Record

# For each, the options that take a value.
_WRAPPERS = {
    "builtin": "",
    "caffeinate": "-t -w",
    "command": "",
    "doas": "-u -C",
    "env": "-u --unset -C --chdir -S --split-string",
    "exec": "-a",
    "flock": "-w --timeout -E",
    "gtimeout": "-s --signal -k --kill-after",
    "ionice": "-c -n",
    "nice": "-n --adjustment",
    "nohup": "",
    "setsid": "",
    "stdbuf": "-i -o -e",
    "sudo": "-u --user -g --group -C -D --chdir -h --host -p --prompt -r -t -T -U",
    "time": "-f --format -o --output",
    "timeout": "-s --signal -k --kill-after",
    "watch": "-n --interval",
    "xargs": "-a --arg-file -d --delimiter -E -I -J -L -n --max-args -P --max-procs -s",
    "xvfb-run": "-n -s --server-args -e -f",
}
_UV_VALUES = """--with -w --with-requirements --with-editable --from --python -p --project --directory
    --package --extra --group --only-group --no-group --env-file --index --index-url --config-file"""
_LAUNCHERS = {
    "bun x": "-p --package",
    "bundle exec": "",
    "bunx": "-p --package",
    "conda run": "-n --name -p --prefix --cwd",
    "hatch run": "",
    "npm exec": "-p --package -w --workspace -c --call",
    "npx": "-p --package -w --workspace -c --call",
    "pdm run": "-p --project",
    "pipenv run": "",
    "pipx run": "--spec --python",
    "pnpm dlx": "--package",
    "pnpm exec": "",
    "poetry run": "",
    "uv run": _UV_VALUES,
    "uvx": _UV_VALUES,
    "yarn dlx": "-p --package",
    "yarn exec": "",
}
_ONLY_ASKS = {"command": "-v -V", "sudo": "-l --list -v -e --edit"}
_SHELLS = frozenset({"sh", "bash", "zsh", "dash", "ksh"})
_FIND_ACTIONS = frozenset({"-exec", "-execdir", "-ok", "-okdir"})
_KNOWN = {*_WRAPPERS, *_SHELLS, *(name.split()[0] for name in _LAUNCHERS), "eval", "find"}


class Inner(Record):
    """Either a program's words or a script."""

    words: list[str] | None = None
    script: str = ""
    folder: str = ""
    launcher: str = ""
    decides: bool = True  # the wrapper succeeds only if this ran and succeeded
    stops_on_error: bool = False
    pipes_fail: bool = False


def run_by(program: str, arguments: list[str], given: str) -> list[Inner]:
    """`given` is its standard input, where that is known."""
    if program.startswith("python"):
        return _module(program, arguments)
    if program not in _KNOWN:
        return []
    if program in _SHELLS:
        return _shell(arguments, given)
    if program == "eval":
        return [Inner(script=" ".join(arguments))]
    if program == "find":
        return _found(arguments)
    if program in _WRAPPERS:
        return _wrapped(program, arguments)
    return _launched(program, arguments)


def _wrapped(program: str, arguments: list[str]) -> list[Inner]:
    options, words = split(arguments, _WRAPPERS[program], leading=True)
    if value_of(options, "--help --version " + _ONLY_ASKS.get(program, "")) is not None:
        return []
    if program in ("timeout", "gtimeout", "flock"):
        words = words[1:]  # the duration, or the lock
    elif program in ("env", "sudo", "time"):
        words = words[next((at for at, word in enumerate(words) if "=" not in word), len(words)) :]
    if program == "env" and (line := value_of(options, "-S --split-string")):
        words = line.split() + words
    if not words:
        return []
    if program == "watch":
        return [Inner(script=" ".join(words), decides=False)]
    if program == "xargs" and (mark := value_of(options, "-I -J")):
        words = [word.replace(mark, UNKNOWN) for word in words]
    folder = value_of(options, "--chdir -C" if program == "env" else "--chdir -D")
    return [Inner(words=words, folder=folder or "", decides=program not in ("xargs", "setsid"))]


def _launched(program: str, arguments: list[str]) -> list[Inner]:
    launcher = program
    before: dict[str, str] = {}
    if launcher not in _LAUNCHERS:
        before, words = split(arguments, "--directory --project --filter -F -C --dir --prefix", leading=True)
        launcher, arguments = " ".join([program, *words[:1]]), words[1:]
    if launcher not in _LAUNCHERS:
        return []
    options, words = split(arguments, _LAUNCHERS[launcher], leading=True)
    if not words or "--help" in options:
        return []
    if version := words[0].rpartition("/")[2].partition("@")[2]:
        words[0] = words[0].removesuffix("@" + version)
    folder = value_of(before | options, "--directory --cwd --dir -C")
    return [Inner(words=words, folder=folder or "", launcher=launcher)]


def _module(program: str, arguments: list[str]) -> list[Inner]:
    if program.rstrip("0123456789.") != "python" or "-m" not in arguments[:-1]:
        return []
    at = arguments.index("-m")
    options, operands = split(arguments[:at], "-W -X -c")
    return [] if operands or "-c" in options else [Inner(words=arguments[at + 1 :], launcher="python -m")]


def _shell(arguments: list[str], given: str) -> list[Inner]:
    options, operands = split(arguments, "-o -O --rcfile --init-file", leading=True)
    if "-n" in options:  # it only checks the syntax
        return []
    if "-c" in options:
        script = operands[0] if operands else ""
    else:
        script = given if "-s" in options or operands in ([], ["-"]) else ""
    pipes_fail = options.get("-o") == "pipefail"
    return [Inner(script=script, stops_on_error="-e" in options, pipes_fail=pipes_fail)] if script else []


def _found(arguments: list[str]) -> list[Inner]:
    found, rest = [], iter(arguments)
    start = arguments[0] if arguments and arguments[0][:1] not in "-(!" and len(arguments[0]) < 256 else ""
    below = f"{start}/{UNKNOWN}" if start else UNKNOWN
    for action in rest:
        if action not in _FIND_ACTIONS:
            continue
        words: list[str] = []
        for word in rest:
            if word == ";" or (word == "+" and words[-1:] == [below]):
                break
            words.append(below if word == "{}" else word.replace("{}", UNKNOWN))
        if words:
            found.append(Inner(words=words, folder=UNKNOWN if action.endswith("dir") else "", decides=False))
    return found
