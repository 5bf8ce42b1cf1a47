"""Change one setting in its file, keeping the person's comments and layout."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from uptake.core.errors import UptakeError
from uptake.core.files import saved_like, write_whole
from uptake.core.options import OPTIONS, Option
from uptake.core.plain_text import storable
from uptake.core.settings import MAX_BYTES, check_file, check_setting, unknown_setting

_BETWEEN_ITEMS = re.compile(r",(?![^{}]{0,200}\})")  # but not within `*.{csv,tsv}`
_TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def option_named(key: str) -> Option:
    if key not in OPTIONS:
        raise UptakeError("bad_setting", unknown_setting(key), "`uptake config list` shows them all.")
    return OPTIONS[key]


def parse_value(key: str, text: str) -> object:
    """A value as typed on the command line. Text that does not fit is left for the check to name."""
    option = option_named(key)
    default = option.default
    if storable(text) != text:
        raise UptakeError("bad_setting", f"The value for {key} is not UTF-8 text.", "Nothing was changed.")
    if isinstance(default, str):
        return text.strip().lower() if option.choices else text
    if isinstance(default, bool):
        return _TRUTHS.get(text.strip().lower(), text)
    if isinstance(default, list) and not text.lstrip().startswith("["):
        return [item.strip() for item in _BETWEEN_ITEMS.split(text) if item.strip()]
    try:
        return tomlkit.value(text.strip()).unwrap()
    except (TOMLKitError, RecursionError):
        return text


def write_setting(file: str, scope: str, key: str, value: object | None) -> None:
    """Set `key`, or with None remove it. A misspelt key that is in the file can be removed too."""
    if fault := check_file(file, scope) or (value is not None and check_setting(key, value, scope)):
        raise UptakeError("bad_setting", fault, "Nothing was changed.")
    path = Path(file)
    original = path.read_bytes() if path.exists() else b""
    *sections, name = key.split(".")
    try:
        document = tomlkit.parse(path.read_text("utf-8-sig") if original else "")
        table: Any = document
        for section in sections:
            if section not in table and value is not None:
                table[section] = tomlkit.table()
            table = table.get(section, {})
        if value is not None:
            table[name] = value
        elif name in table:
            del table[name]
        else:
            option_named(key)
            return
    except (TOMLKitError, RecursionError, UnicodeError, TypeError, AttributeError) as error:
        raise UptakeError("bad_setting", f"{file} cannot be edited: {error}.", "Fix it by hand.") from None
    if len(data := saved_like(original, document.as_string())) > MAX_BYTES:
        raise UptakeError("too_large", f"{file} would be over {MAX_BYTES:,} bytes.", "Nothing was changed.")
    if scope == "local":  # the record and the logs will be kept in this folder too
        path.parent.mkdir(mode=0o700, exist_ok=True)
    write_whole(path, data)
