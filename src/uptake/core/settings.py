"""Read settings from the user's, the project's and the local file, and check them."""

from __future__ import annotations

import os

from uptake.core.errors import UptakeError
from uptake.core.record import Record
from uptake.core.repo import SHARED_FOLDER, Repo, find_repo, git_folder, is_sparse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any


FILE = "config.toml"
MAX_BYTES = 100_000
RULES = "privacy.ignore"
_LIMITS_READING = (RULES, "safety.allowed_paths")


class RulesUnreadable(UptakeError):
    def __init__(self, cause: str) -> None:
        hint = "It may hold a privacy rule, so no file is read until it is fixed."
        super().__init__("bad_setting", cause, hint)


class Settings(Record):
    values: dict[str, Any]
    origins: dict[str, str]  # key -> scope, for keys that a file sets
    problems: list[str]  # any of these stops model calls
    closed_by: str | None = None  # the first of them that may hide a privacy rule, which stops all reading
    sources: Sequence[str] = ()  # the files that privacy rules come from, besides the three scopes' own

    def __getitem__(self, key: str) -> Any:
        """No reader can do without the privacy rules, so none can go on when they are not known."""
        if key in _LIMITS_READING:
            self.require_rules()
        return self.values[key]

    def require_rules(self) -> None:
        if self.closed_by:
            raise RulesUnreadable(self.closed_by)

    def note(self, problem: str, closes: bool) -> None:
        if problem not in self.problems:
            self.problems.append(problem)
        if closes and not self.closed_by:
            self.closed_by = problem


def settings_files(repo: Repo | None, user_folder: str) -> dict[str, str]:
    """Scope -> file, weakest first."""
    files = {"user": os.path.join(user_folder, FILE)}
    return files | {"project": repo.shared(FILE), "local": repo.private(FILE)} if repo else files


def load_settings(files: dict[str, str], repo: Repo | None = None) -> Settings:
    """With `repo`, the privacy rules include those that its files do not show here and now."""
    from uptake.core.options import OPTIONS

    settings = Settings(values={key: o.default for key, o in OPTIONS.items()}, origins={}, problems=[])
    for scope, path in files.items():
        for key, value in _valid_in(path, scope, settings).items():
            settings.values[key] = settings.values[key] + value if OPTIONS[key].adds_up else value
            settings.origins[key] = scope
    if repo:
        from uptake.core.privacy_rules import in_full

        if kept := _project_rules(repo, settings):
            settings.origins.setdefault(RULES, "project")
        rules = [
            *settings.values[RULES],
            *kept,
            *_outer_rules(repo, settings),
            *_inner_rules(repo.root, settings),
        ]
        rules += [each for rule in rules for each in in_full(rule, (repo.root, repo.main_root))]
        settings.values[RULES] = list(dict.fromkeys(rules))
    return settings


def _valid_in(path: str, scope: str, settings: Settings) -> dict[str, Any]:
    """What the file sets rightly. The rest is noted in `settings`."""
    from uptake.core.parsing import parse_toml

    table: dict[str, Any] = {}
    if not (fault := check_file(path, scope)):
        try:
            table = parse_toml(_text_of(path, scope))
        except (FileNotFoundError, NotADirectoryError):
            pass
        except UptakeError:
            fault = f"{path} is not in this sparse checkout; run `git sparse-checkout add {SHARED_FOLDER}`."
        except UnicodeError:
            fault = f"{path} is not UTF-8 text; save it as UTF-8."
        except (OSError, ValueError) as error:
            fault = f"{path} cannot be read as TOML: {error}."
    if fault:
        settings.note(fault, closes=True)
    valid: dict[str, Any] = {}
    for key, value in _flatten(table):
        if key == RULES and isinstance(value, str):
            value = [value]
        if fault := check_setting(key, value, scope):
            settings.note(f"{path}: {fault}", _may_be_a_rule(key, value))
        else:
            valid[key] = valid.get(key, []) + value if key == RULES else value
    return valid


def _text_of(path: str, scope: str) -> str:
    """The project's file counts even where a sparse checkout leaves it out."""
    root, name = os.path.dirname(os.path.dirname(path)), f"{SHARED_FOLDER}/{FILE}"
    if scope == "project" and not os.path.exists(path) and is_sparse(root):
        from uptake.core.git_files import bytes_at, left_out

        if left_out(root, name):
            if (data := bytes_at(root, "HEAD", [name], MAX_BYTES).get(name)) is None:
                raise UptakeError("bad_setting", f"{name} is a link, or too large.")
            return data.decode("utf-8-sig")
    with open(path, encoding="utf-8-sig") as file:
        return file.read()


def _may_be_a_rule(key: str, value: object) -> bool:
    """Of a bad setting. It may, unless it plainly means something else."""
    import difflib

    from uptake.core.options import OPTIONS

    if meant := difflib.get_close_matches(key.lower(), OPTIONS, n=1, cutoff=0.85):
        return meant[0] in _LIMITS_READING
    return isinstance(value, str | list) or "priv" in key.lower() or "ignor" in key.lower()


def _project_rules(repo: Repo, settings: Settings) -> list[str]:
    """Those of this work tree and the main one, and those that any work tree has had."""
    from uptake.core import kept_rules

    files = dict.fromkeys(os.path.join(root, SHARED_FOLDER, FILE) for root in (repo.root, repo.main_root))
    settings.sources = [*settings.sources, *files, repo.private(kept_rules.FILE)]
    if is_sparse(repo.root):  # then a pull can change the rules and touch none of those files
        settings.sources = [*settings.sources, os.path.join(git_folder(repo.root), "logs", "HEAD")]
    found = {file: _rules_in(file, "project", settings) for file in files}
    try:
        # A file that is being mended has not lost its rules.
        return kept_rules.update(repo, {} if settings.closed_by else found, _removed_by_hand)
    except (ValueError, OSError, UptakeError):
        how = f"set the project's rules again with `uptake config set {RULES} PATTERNS --scope project`"
        settings.note(f"{repo.private(kept_rules.FILE)} cannot be read; {how}.", closes=True)
        return []


def _rules_in(file: str, scope: str, settings: Settings) -> list[str]:
    """Of a file whose other settings, and their faults, do not count here."""
    own = Settings(values={}, origins={}, problems=[])
    rules: list[str] = _valid_in(file, scope, own).get(RULES, [])
    if own.closed_by:
        settings.note(own.closed_by, closes=True)
    return rules


def _removed_by_hand(rule: str, file: str) -> bool:
    """Git leaves a file missing, or as it was committed. A person leaves an uncommitted change."""
    from uptake.core.files import decoded, read_whole
    from uptake.core.git_files import bytes_at
    from uptake.core.parsing import parse_toml

    try:
        if not (text := decoded(read_whole(file) or b"")).strip():
            return False
        root, path = os.path.dirname(os.path.dirname(file)), f"{SHARED_FOLDER}/{FILE}"
        committed = decoded(bytes_at(root, "HEAD", [path], MAX_BYTES).get(path) or b"")
        had: Any = dict(_flatten(parse_toml(committed))).get(RULES, [])
        return text != committed and (not committed or rule in had)
    except (ValueError, TypeError, OSError, UptakeError):
        return False


def _outer_rules(repo: Repo, settings: Settings) -> list[str]:
    """What the repositories around a submodule, or around a clone within a clone, say of its files."""
    from uptake.core.privacy_rules import seen_from

    above = os.path.dirname(repo.root)
    outer = find_repo(above) if above != repo.root else None
    if outer is None or outer.common == repo.common:
        return []
    settings.sources = [*settings.sources, outer.private(FILE)]
    rules = _rules_in(outer.private(FILE), "local", settings) + _project_rules(outer, settings)
    return seen_from(outer.relative(repo.root) or "", rules + _outer_rules(outer, settings))


def _inner_rules(root: str, settings: Settings) -> list[str]:
    """What submodules say of their own files. One whose rules cannot be read is private as a whole."""
    from uptake.core import submodules
    from uptake.core.privacy_rules import from_above

    settings.sources = [*settings.sources, os.path.join(root, submodules.LIST)]
    found = []
    for folder in submodules.declared(root):
        inner = Repo(root=submodules.root_of(root, folder), common=git_folder(os.path.join(root, folder)))
        files = {os.path.join(inner.root, SHARED_FOLDER, FILE): "project", inner.private(FILE): "local"}
        own = Settings(values={}, origins={}, problems=[])
        rules = [rule for file, scope in files.items() for rule in _rules_in(file, scope, own)]
        rules += _inner_rules(inner.root, own)
        settings.sources = [*settings.sources, *files, *own.sources]
        found += from_above(folder, ["/**"] if own.closed_by else rules)
    return found


def check_file(path: str, scope: str) -> str | None:
    """Why this settings file is not to be opened, if there is a reason."""
    if scope == "project" and (os.path.islink(path) or os.path.islink(os.path.dirname(path))):
        return f"{path} is behind a symlink, which can arrive by git pull; make it a plain file."
    for place in (path, os.path.dirname(path)):
        if os.path.islink(place) and not os.path.exists(place):
            return f"{place} is a link that leads nowhere; mend it or remove it."
    if os.path.exists(path) and not os.path.isfile(path):
        return f"{path} is not a plain file; move it out of the way."
    if os.path.isfile(path) and os.path.getsize(path) > MAX_BYTES:
        return f"{path} is over {MAX_BYTES:,} bytes, which is too large for settings."
    return None


def check_setting(key: str, value: object, scope: str) -> str | None:
    """What is wrong with setting `key` to `value` in `scope`, if anything."""
    from uptake.core.options import OPTIONS

    option = OPTIONS.get(key)
    if option is None:
        return unknown_setting(key)
    if expected := option.fault(value):
        return f"{key} must be {expected}."
    if scope == "project" and option.is_path and _leaves_work_tree(str(value)):
        return f"{key} may name a path outside the work tree only in local or user settings."
    if scope == "project" and option.local_only and value != option.default:
        return f"{key} may be set only in local or user settings, since this file can arrive by git pull."
    return None


def require_plan(settings: Settings, approved: bool, how: str) -> None:
    """The gate on writes. `how` is the way in which this caller says that the plan is approved."""
    if settings["safety.require_plan"] and not approved:
        message = "safety.require_plan is set, so this write needs an approved plan."
        raise UptakeError("gate_failed", message, f"Once the plan is approved, add {how}.")


def _leaves_work_tree(path: str) -> bool:
    parts = path.strip().replace("\\", "/").lower().split("/")
    return path.strip().startswith(("/", "\\", "~")) or ":" in path or not {"..", ".git"}.isdisjoint(parts)


def unknown_setting(key: str) -> str:
    import difflib

    from uptake.core.options import OPTIONS

    near = difflib.get_close_matches(key.lower(), OPTIONS, n=1)
    return f"{key} is not a setting" + (f"; did you mean {near[0]}?" if near else ".")


def _flatten(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
