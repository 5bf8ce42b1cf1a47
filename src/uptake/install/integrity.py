"""Compare the installed files with the hashes that the wheel recorded."""

from __future__ import annotations

import base64
import csv
import hashlib
import json
import marshal
import os
import sys
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib import metadata, util
from pathlib import Path

from uptake.core.errors import UptakeError

EDITABLE, UNRECORDED = "editable", "source"
PACKAGE = Path(__file__).resolve().parents[1]


@dataclass
class Integrity:
    version: str | None
    mode: str  # index | wheel | sdist | git | folder | editable | source
    location: str
    covers_source: bool = False
    checked: int = 0
    missing: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    unexpected: list[str] = field(default_factory=list)

    @property
    def faults(self) -> int:
        return len(self.missing) + len(self.changed) + len(self.unexpected)


def distribution() -> metadata.Distribution | None:
    return next(iter(metadata.distributions(name="uptake")), None)


def check(wheel: Path | None = None) -> Integrity:
    """Against the installation's own list, or that of a wheel from elsewhere."""
    installed = distribution()
    found = Integrity(installed.version if installed else None, _mode(installed), str(PACKAGE))
    recorded = _in_wheel(wheel, found.version) if wheel else _recorded(installed, found)
    site = Path(str(installed.locate_file(""))) if installed and not wheel else PACKAGE.parent
    listed = set()
    for name, expected in recorded.items():
        listed.add(file := Path(os.path.normpath(site.resolve() / name)))
        if not expected and name.endswith((".pyc", "/RECORD")):
            continue
        found.checked += 1
        if not file.is_file():
            found.missing.append(name)
        elif _digest(file.read_bytes()) != expected:
            found.changed.append(name)
    found.covers_source = PACKAGE / "__init__.py" in listed
    if found.covers_source:
        for file in _files():
            name = file.relative_to(PACKAGE.parent).as_posix()
            if file.parent.name == "__pycache__" and file.suffix == ".pyc":
                if _is_forged(file):
                    found.changed.append(name)
            elif file not in listed:
                found.unexpected.append(name)
    return found


def _mode(installed: metadata.Distribution | None) -> str:
    origin = json.loads((installed and installed.read_text("direct_url.json")) or "{}")
    if origin.get("dir_info", {}).get("editable"):
        return EDITABLE
    if not installed or Path(str(installed.locate_file("uptake"))).resolve() != PACKAGE:
        return UNRECORDED
    if "archive_info" in origin:
        return "wheel" if ".whl" in origin["url"] else "sdist"
    return "git" if "vcs_info" in origin else "folder" if origin else "index"


def _recorded(installed: metadata.Distribution | None, found: Integrity) -> dict[str, str]:
    # Not `installed.files`, which leaves out those that are missing from Python 3.12 on.
    text = installed.read_text("RECORD") if installed and found.mode != UNRECORDED else ""
    if text is None:
        found.missing.append("RECORD")
    return {row[0]: row[1] for row in csv.reader((text or "").splitlines()) if len(row) > 1}


def _in_wheel(wheel: Path, version: str | None) -> dict[str, str]:
    try:
        with zipfile.ZipFile(wheel) as archive:
            names = [
                name for name in archive.namelist() if name.startswith("uptake/") and not name.endswith("/")
            ]
            found = {name: _digest(archive.read(name)) for name in names}
            is_other = version and f"uptake-{version}.dist-info/RECORD" not in archive.namelist()
    except zipfile.BadZipFile:
        found = {}
    if not found:
        raise UptakeError(
            "bad_wheel", f"{wheel} is not a wheel of uptake.", "`pip download --no-deps` fetches one."
        )
    if is_other:  # its differences would look like tampering
        message = f"{wheel} is not the installed version, {version}."
        raise UptakeError("bad_wheel", message, f"`pip download --no-deps uptake=={version}` fetches that.")
    return found


def _digest(data: bytes) -> str:
    return "sha256=" + base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")


def _files() -> Iterator[Path]:
    return (path for path in sorted(PACKAGE.rglob("*")) if path.is_symlink() or not path.is_dir())


def _is_forged(cached: Path) -> bool:
    """Whether Python would run this bytecode, although it is not what its source compiles to."""
    source = cached.parent.with_name(cached.name.partition(".")[0] + ".py")
    if cached.name != f"{source.stem}.{sys.implementation.cache_tag}.pyc" or not source.is_file():
        return False
    data, info = cached.read_bytes(), source.stat()
    stamp = b"".join(
        (int(number) & 0xFFFFFFFF).to_bytes(4, "little") for number in (0, info.st_mtime, info.st_size)
    )
    if data[:4] != util.MAGIC_NUMBER or (data[4:8] == bytes(4) and data[4:16] != stamp):
        return False  # Python compiles the source anew
    try:
        return bool(
            marshal.loads(data[16:])
            != compile(source.read_bytes(), source, "exec", dont_inherit=True, optimize=0)
        )
    except (ValueError, EOFError, TypeError, SyntaxError):
        return True
