"""Read the person's files within the privacy rules, and write files whole."""

from __future__ import annotations

import codecs
import os
import stat

from uptake.core.errors import UptakeError
from uptake.core.ids import fingerprint
from uptake.core.notebooks import (
    MAX_NOTEBOOK_BYTES,
    InvalidNotebook,
    is_notebook,
    is_notebook_json,
    script_of,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

MAX_SOURCE_BYTES = 1_000_000
DRAFT = ".uptake-draft"  # ends the name of a file that is being written


def read_bytes(root: str, path: str) -> bytes | None:
    """A regular file's bytes, as `source_bytes` gives them. None too if it is missing or behind a symlink."""
    found = plain_file(root, path)
    if found is None or found[1].st_size > most_bytes(path):
        return None
    try:
        data = source_bytes(path, held_bytes(path, *found))
    except OSError:
        return None
    if _is_slow_to_read(path, found[1]):
        from uptake.core.notebook_memo import remember

        remember(*found, root, data)
    return data


def held_bytes(path: str, full: str, info: os.stat_result) -> bytes:
    """Up to `most_bytes`. A large notebook comes without its outputs."""
    with open(full, "rb") as file:
        if _is_slow_to_read(path, info):
            from uptake.core.notebook_outputs import without_outputs

            return without_outputs(file)
        return file.read() if info.st_size <= most_bytes(path) else file.read(most_bytes(path))


def plain_file(root: str, path: str) -> tuple[str, os.stat_result] | None:
    """The full path and status of a regular file under `root`, with no symlink at any level."""
    full = os.path.normpath(os.path.join(root, path))
    try:
        if os.path.realpath(full) != full or not full.startswith(os.path.join(root, "")):
            return None
        info = os.lstat(full)
    except (OSError, ValueError):
        return None
    return (full, info) if stat.S_ISREG(info.st_mode) else None


def most_bytes(path: str) -> int:
    """The size of the largest such file that is opened."""
    return MAX_NOTEBOOK_BYTES if is_notebook(path) else MAX_SOURCE_BYTES


def source_bytes(path: str, data: bytes) -> bytes | None:
    """All that uptake may know of a file or blob: of a notebook, its script.

    None if it is too large, or is a notebook that is invalid or goes by another name.
    """
    if is_notebook(path):
        try:
            data = script_of(data)
        except InvalidNotebook:
            return None
    elif is_notebook_json(data):
        return None
    return data if len(data) <= MAX_SOURCE_BYTES else None


def _is_slow_to_read(path: str, info: os.stat_result) -> bool:
    return is_notebook(path) and MAX_SOURCE_BYTES < info.st_size <= MAX_NOTEBOOK_BYTES


def read_whole(path: str | os.PathLike[str]) -> bytes | None:
    """A file of settings, wherever it is. None if it is missing. A pipe or a device is never opened."""
    try:
        info = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    if not stat.S_ISREG(info.st_mode):
        raise UptakeError("file_error", f"{path} is not a plain file.", "Move it out of the way.")
    if info.st_size > MAX_SOURCE_BYTES:
        message = f"{path} is over {MAX_SOURCE_BYTES:,} bytes."
        raise UptakeError("too_large", message, "It was left alone; shorten it.")
    with open(path, "rb") as file:
        return file.read(MAX_SOURCE_BYTES)


def file_fingerprint(root: str, path: str) -> str | None:
    data = read_bytes(root, path)
    return None if data is None else fingerprint(data)


def decoded(data: bytes) -> str:
    """Not yet redacted."""
    # Not the codec `utf-8-sig`: a hook would have to import it.
    return data.decode(errors="replace").removeprefix("\ufeff").replace("\r\n", "\n")


def quick_fingerprint(root: str, path: str) -> str | None:
    """For a hook. Of a large notebook that has not been read since it was saved, one that matches nothing."""
    found = plain_file(root, path) if is_notebook(path) else None
    if found and _is_slow_to_read(path, found[1]):
        from uptake.core.notebook_memo import recall

        known = recall(*found, root)
        return "unread" if known is None else known or None
    return file_fingerprint(root, path)


def source_text(data: bytes | None) -> str | None:
    """Bytes as redacted text, or None for a binary. All code that uptake reads passes through here."""
    from uptake.core.redaction import redact

    if data is None or b"\0" in data:
        return None
    return redact(decoded(data))


def read_source(root: str, path: str) -> str | None:
    return source_text(read_bytes(root, path))


def saved_like(original: bytes, text: str) -> bytes:
    """`text` with the byte-order mark and line ends of the file that it replaces."""
    mark = codecs.BOM_UTF8 if original.startswith(codecs.BOM_UTF8) else b""
    return mark + text.replace("\n", "\r\n" if b"\r\n" in original else "\n").encode(
        errors="backslashreplace"
    )


def write_whole(path: str | os.PathLike[str], data: bytes | Iterable[bytes], private: bool = False) -> None:
    """Replace a file in one step, through a symlink. It keeps its permissions, unless it is `private`."""
    from uptake.core.text_links import first_on_the_way

    target = os.path.realpath(path)
    if found := first_on_the_way(target):
        message = f"{found[0]} is a symlink that git has checked out as text, so it was left alone."
        raise UptakeError("file_error", message, "Set core.symlinks to true, and check it out again.")
    os.makedirs(os.path.dirname(target), exist_ok=True)
    draft = f"{target}.{os.getpid()}{DRAFT}"
    try:
        remove(draft)  # so that a symlink of that name is not followed
        mode = 0o600 if private else 0o666
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if not private and os.path.exists(target):
                os.chmod(draft, stat.S_IMODE(os.stat(target).st_mode))
            file.writelines([data] if isinstance(data, bytes) else data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    finally:
        remove(draft)


def file_error(error: OSError) -> UptakeError:
    cause = f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}."
    return UptakeError("file_error", cause, "Check the path, its permissions and the disk's free space.")


def remove(path: str | os.PathLike[str]) -> None:
    try:
        os.unlink(path)
    except FileNotFoundError:
        pass


def changed_at(info: os.stat_result) -> int:
    return max(info.st_mtime_ns, info.st_ctime_ns)  # `mv` and `cp -p` keep the first
