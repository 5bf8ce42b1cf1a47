"""Which files a program's own words tell it to write, and what it prints, where that is plain."""

from __future__ import annotations

import os
import re

from uptake.checks.shell_options import split, value_of
from uptake.checks.shell_scanner import unescaped

PATCH_TOOLS = ("apply_patch", "applypatch")
_PATCH_HEADERS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")
# These write each operand. Beside each are its options that take a value.
_EVERY_OPERAND = {
    "rm": "",
    "rmdir": "",
    "shred": "-n -s",
    "sponge": "",
    "tee": "",
    "touch": "-d --date -r --reference -t",
    "truncate": "-s --size -r --reference",
    "unlink": "",
}
_COPIERS = {
    "cp": "-t --target-directory -S --suffix",
    "install": "-t --target-directory -m --mode -o --owner -g --group",
    "ln": "-t --target-directory -S --suffix",
    "mv": "-t --target-directory -S --suffix",
    "rsync": "-e --exclude --include --exclude-from --filter -f",
}
_OUTPUT_OPTIONS = {"curl": "-o --output", "sort": "-o --output", "wget": "-O --output-document"}
_LONGEST_PRINTF = 2_000_000


def written_by(program: str, arguments: list[str], given: str) -> list[str]:
    """`given` is its standard input, where that is known."""
    if program in _EVERY_OPERAND:
        return split(arguments, _EVERY_OPERAND[program])[1]
    if program in _COPIERS:
        return _copied(program, arguments)
    if program in _OUTPUT_OPTIONS:
        names = _OUTPUT_OPTIONS[program]
        path = value_of(split(arguments, names)[0], names)
        return [path] if path and path != "-" else []
    if program in ("sed", "gsed"):
        return _sed(arguments)
    if program in ("perl", "ruby"):
        return _perl(arguments)
    if program == "dd":
        return [word[3:] for word in arguments if word.startswith("of=")]
    if program == "git":
        return _git(arguments, given)
    if program == "patch":
        return _patched(arguments, given)
    if program == "find" and "-delete" in arguments:
        return arguments[: next(at for at, word in enumerate(arguments) if word.startswith(("-", "(", "!")))]
    if program in PATCH_TOOLS:
        lines = patch_of(arguments, given).split("\n")
        return [line.partition(": ")[2].strip() for line in lines if line.startswith(_PATCH_HEADERS)]
    return []


def patch_of(arguments: list[str], given: str) -> str:
    return arguments[0] if arguments else given


def printed_by(program: str, arguments: list[str], given: str) -> str:
    if program in ("tee", "sponge") or (program == "cat" and (not arguments or "-" in arguments)):
        return given
    if program == "echo":
        flags = arguments[0] if arguments[:1] in (["-n"], ["-e"], ["-ne"], ["-en"]) else ""
        line = " ".join(arguments[1:] if flags else arguments) + ("" if "n" in flags else "\n")
        return unescaped(line) if "e" in flags else line
    if program == "printf" and arguments and arguments[0] != "-v":
        return _printf(arguments[1:] if arguments[0] == "--" else arguments)
    return ""


def _printf(arguments: list[str]) -> str:
    form, values = unescaped("".join(arguments[:1])), arguments[:0:-1]

    def filled(found: re.Match[str]) -> str:
        if found[0] == "%%":
            return "%"
        return values.pop() if values else ""

    printed, size = [], 0
    while size < min(_LONGEST_PRINTF, 50 * (len(form) + len(arguments)) + 1):
        left = len(values)
        printed.append(re.sub(r"%%|%[-+ #\d.]{0,9}[a-zA-Z]", filled, form))
        size += len(form)
        if len(values) in (0, left):  # the form is used again while values are left
            break
    return "".join(printed)


def _copied(program: str, arguments: list[str]) -> list[str]:
    options, sources = split(arguments, _COPIERS[program])
    if program == "rsync" and value_of(options, "-n --dry-run") is not None:
        return []
    folder = None if program == "rsync" else value_of(options, "-t --target-directory")
    if folder is None:
        if len(sources) < 2:
            return []
        *sources, folder = sources
        if len(sources) == 1 and not folder.endswith("/") and folder not in (".", ".."):
            return [*sources, folder] if program == "mv" else [folder]
    if len(folder) > 1024:
        return []
    targets = [os.path.join(folder, os.path.basename(source.rstrip("/"))) for source in sources]
    return sources + targets if program == "mv" else targets


def swaps_by_sed(arguments: list[str]) -> list[tuple[str, str]]:
    """The old and new text of each script that starts by substituting or inserting."""
    address = r"(?:\d++(?:,[\d$]++)?|\$|/[^/]*+/)"
    swaps = []
    for script in arguments:
        if found := re.match(
            rf"{address}?s([/|#])((?:(?!\1)[^\\]|\\.)*+)\1((?:(?!\1)[^\\]|\\.)*+)\1", script
        ):
            old, new = found[2], found[3]
        elif found := re.match(rf"(?s){address} ?[ai][ \\](.+)", script):
            old, new = "", found[1]
        else:
            continue
        swaps.append((unescaped(old).replace("\\", ""), unescaped(new).replace("\\", "")))
    return swaps


def _sed(arguments: list[str]) -> list[str]:
    # What follows `-i` is a suffix, not more options. On macOS it is a word of its own.
    words = [re.sub(r"^(-[nErsuz]*i).+", r"\1", word) for word in arguments if word not in ("", ".bak")]
    options, operands = split(words, "-e --expression -f --file -l")
    if value_of(options, "-i --in-place") is None:
        return []
    return operands[1:] if value_of(options, "-e --expression -f --file") is None else operands


def _perl(arguments: list[str]) -> list[str]:
    words = [re.sub(r"^(-[\dalnpsw]*i).+", r"\1", word) for word in arguments]
    options, operands = split(words, "-e -E -I -M -m -r", leading=True)
    if "-i" not in options:
        return []
    return operands[1:] if value_of(options, "-e -E") is None else operands


def _git(arguments: list[str], given: str) -> list[str]:
    before, words = split(arguments, "-C -c --git-dir --work-tree", leading=True)
    if words[:1] not in (["rm"], ["mv"], ["apply"]) or len(before.get("-C", "")) > 1024:
        return []
    options, paths = split(words[1:], "-p")
    if value_of(options, "-n --dry-run --cached --check --stat --numstat") is not None:
        return []
    if words[0] == "mv":
        paths = _copied("mv", ["--", *paths])
    elif words[0] == "apply":
        paths = _in_diff(given, options.get("-p", "1"))
    return [os.path.join(before.get("-C", ""), path) for path in paths]


def _patched(arguments: list[str], given: str) -> list[str]:
    options, operands = split(arguments, "-p --strip -i --input -d --directory -o --output -F -r")
    if value_of(options, "--dry-run -d --directory -o --output") is not None:
        return []
    return operands[:1] or _in_diff(given, value_of(options, "-p --strip") or "0")


def _in_diff(diff: str, strip: str) -> list[str]:
    depth = int(strip) if strip in ("0", "1", "2", "3") else 1
    pairs = re.findall(r"(?m)^--- ([^\t\n]++).*+\n\+\+\+ ([^\t\n]+)", diff)
    paths = (old if new == "/dev/null" else new for old, new in pairs)
    return [path.split("/", depth)[-1] for path in paths]
