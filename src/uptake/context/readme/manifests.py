"""Dependencies, commands and entry points, from the files that declare them."""

from __future__ import annotations

import configparser
import re
from collections.abc import Callable
from dataclasses import asdict
from fnmatch import fnmatchcase
from posixpath import basename, dirname
from shlex import quote
from xml.etree import ElementTree

import msgspec

from uptake.code.naming import folders_above, join
from uptake.context.readme import python_manifests
from uptake.context.readme.facts import Command, EntryPoint, Manifest
from uptake.context.readme.manifest_parts import FOR_DEVELOPERS, File, commands, installed
from uptake.context.select.scanning import Policy, Scanned, scan
from uptake.core.files import read_bytes
from uptake.core.parsing import parse_json, parse_toml

_NODE_LOCKS = {"pnpm-lock.yaml": "pnpm", "pnpm-workspace.yaml": "pnpm", "yarn.lock": "yarn"}
_NODE_LOCKS |= {"bun.lock": "bun", "bun.lockb": "bun", "package-lock.json": "npm"}
_UNREAD = dict.fromkeys(("binary", "encoding"), "it is not UTF-8 text") | {"too_large": "it is too large"}


def read_manifests(root: str, paths: list[str], policy: Policy, warnings: list[str]) -> list[Manifest]:
    """The outermost first, and a package's own before a Makefile or the like."""
    found: dict[str, Manifest] = {}
    known = frozenset(paths)
    for path in sorted(paths, key=lambda path: (path.count("/"), path.lower().endswith("file"))):
        if not (read := _reader(path)):
            continue
        scanned = scan(root, path, policy)
        if scanned.skipped == "minified":  # no use to a reader, but a manifest is only parsed
            text = (read_bytes(root, path) or b"").decode("utf-8-sig", "replace")
            scanned = Scanned(text=policy.redacted(text)[0])
        problem = _UNREAD.get(scanned.skipped)
        if " [truncated] " in scanned.text:
            warnings.append(f"{path} has a line too long to read, so its lists may be incomplete.")
        if not scanned.skipped:
            above = [found[name] for up in folders_above(path) if (name := join(up, basename(path))) in found]
            try:
                manifest = read(File(path, scanned.text.replace("\r", "\n"), known, above, warnings))
                found[path] = msgspec.convert(asdict(manifest), Manifest)
            except (TypeError, AttributeError, LookupError, msgspec.ValidationError):
                problem = "a field has the wrong type, or is missing"
            except (RecursionError, MemoryError):
                problem = "it is nested too deeply"
            except (ValueError, SyntaxError, configparser.Error) as error:
                problem = " ".join(str(error).split())[:200].rstrip(".")
        if problem:
            warnings.append(f"{path} was left out: {problem}.")
    manifests = _packages(list(found.values()), known)
    for manifest in manifests:
        manifest.dependencies = list(dict.fromkeys(manifest.dependencies))
        manifest.dev_dependencies = list(dict.fromkeys(manifest.dev_dependencies))
    return [manifest for manifest in manifests if not manifest.is_empty]


def _packages(manifests: list[Manifest], paths: frozenset[str]) -> list[Manifest]:
    """The parts of a Python package become one, where the first of them stood."""
    groups: dict[tuple[str, bool], list[Manifest]] = {}
    for each in manifests:
        is_part = basename(each.path).lower() in python_manifests.PARTS
        groups.setdefault((dirname(each.path) if is_part else each.path, is_part), []).append(each)
    found = []
    for (_, are_parts), group in groups.items():
        file = File(group[0].path, "", paths, [], [])
        # A module of a package can be called setup.py, and declares nothing.
        if not are_parts or not (file.beside("__init__.py") and all(each.is_empty for each in group)):
            found.append(python_manifests.package(group, file) if are_parts else group[0])
    return found


def _reader(path: str) -> Callable[[File], Manifest] | None:
    name = basename(path).lower()
    if basename(dirname(path)) == "requirements" and name.endswith(".txt"):
        return python_manifests.requirements
    return next((read for pattern, read in _READERS.items() if fnmatchcase(name, pattern)), None)


def _package_json(file: File) -> Manifest:
    data = parse_json(file.text)
    inherited = file.above[0].tool if file.above else "npm"
    tool = data.get("packageManager", "").partition("@")[0]
    tool = tool if tool in _NODE_LOCKS.values() else file.locked_by(_NODE_LOCKS) or inherited
    found = Manifest(file.path, tool, data.get("name", ""), data.get("description") or "")
    found.dependencies = [*(data.get("dependencies", {}) | data.get("peerDependencies", {}))]
    found.dev_dependencies = [*data.get("devDependencies", {}).keys()]
    scripts = {name: script for name, script in data.get("scripts", {}).items() if script}
    hooks = {when + name for name in (*scripts, "install", "publish", "pack") for when in ("pre", "post")}
    hooks |= {"prepare", "prepublishOnly"}
    if not file.above:
        found.commands.append(Command(f"{tool} install", "install its dependencies"))
    found.commands += [
        Command(f"{tool} run {quote(name)}", f"`{scripts[name]}`") for name in scripts if name not in hooks
    ]
    programs = data.get("bin", {})
    found.entries = installed({basename(found.name): programs} if isinstance(programs, str) else programs)
    exported = data.get("exports")
    while isinstance(exported, dict):
        exported = next(
            (exported[key] for key in (".", "import", "default", "require") if key in exported), None
        )
    for main in (exported, data.get("main", "index.js")):
        if isinstance(main, str):
            found.entries.append(EntryPoint(main, "It is the package's main module."))
    for name in ("start", "dev"):
        if started := re.search(r"[\w./-]+\.[cm]?[jt]sx?\b", scripts.get(name, "")):
            found.entries.append(EntryPoint(started[0], f"`{tool} run {name}` starts here."))
    return found


def _cargo(file: File) -> Manifest:
    data = parse_toml(file.text)
    package = data.get("package", {})
    description = package.get("description")  # a table, where it is the workspace's
    found = Manifest(
        file.path, "cargo", package.get("name", ""), description if isinstance(description, str) else ""
    )
    for table in (data, data.get("workspace", {}), *data.get("target", {}).values()):
        found.dependencies += table.get("dependencies", {}).keys()
        found.dev_dependencies += table.get("dev-dependencies", {}).keys()
    programs = {found.name: "src/main.rs"} if file.beside("src/main.rs") else {}
    folder = join(dirname(file.path), "src/bin") + "/"
    for path in sorted(path.removeprefix(folder) for path in file.paths if path.startswith(folder)):
        if own := re.fullmatch(r"([\w-]+)(\.rs|/main\.rs)", path):
            programs[own[1]] = f"src/bin/{own[1]}{own[2]}"
    named = {each["path"] for each in data.get("bin", []) if "path" in each}
    programs = {name: path for name, path in programs.items() if path not in named}
    programs |= {each["name"]: each["path"] for each in data.get("bin", []) if "path" in each}
    found.entries = installed(programs)
    found.entries.append(
        EntryPoint(data.get("lib", {}).get("path", "src/lib.rs"), "It is the library's root.")
    )
    whole = " --workspace" if "workspace" in data else ""
    found.commands = commands("cargo", (f"build{whole}", "build it"), (f"test{whole}", "run the tests"))
    for name in programs:
        run = f"cargo run --bin {quote(name)}" if len(programs) > 1 else "cargo run"
        found.commands.append(Command(run, "run it"))
    return found


def _go_mod(file: File) -> Manifest:
    if not (module := re.search(r'^[ \t]*module\s+"?([^\s"]+)', file.text, re.MULTILINE)):
        raise ValueError("it has no module line")
    found = Manifest(file.path, "go", module[1])
    direct = re.sub(r"^.*// indirect.*|//.*", "", file.text, flags=re.MULTILINE)
    for group in re.findall(r"^[ \t]*require\s*(\([^()]*\)|.*)", direct, re.MULTILINE):
        lines = group.split("\n")
        found.dependencies += [each[1] for line in lines if (each := re.match(r"\s*([^\s/]\S*)\s+v\d", line))]
    found.commands = commands("go", ("build ./...", "build it"), ("test ./...", "run the tests"))
    return found


def _pom(file: File) -> Manifest:
    project = ElementTree.fromstring(file.text.lstrip())
    found = Manifest(file.path, "maven", project.findtext("{*}artifactId", "").strip())
    found.description = project.findtext("{*}description", "")
    for each in project.iterfind("{*}dependencies/{*}dependency"):
        group = found.dev_dependencies if each.findtext("{*}scope") == "test" else found.dependencies
        group.append(each.findtext("{*}artifactId", "").strip())
    tool = "./mvnw" if file.beside("mvnw") else "mvn"
    found.commands = commands(tool, ("package", "build it"), ("test", "run the tests"))
    if "spring-boot-maven-plugin" in file.text:
        found.commands.append(Command(f"{tool} spring-boot:run", "run it"))
    return found


def _gradle(file: File) -> Manifest:
    found = Manifest(file.path, "gradle")
    pattern = r"""^[ \t]*(\w*(?:[iI]mplementation|api|Only))\b[ (]*(?:['"][\w.-]+:([\w.-]+)|libs\.([\w.]+))"""
    for configuration, artifact, alias in re.findall(pattern, file.text, re.MULTILINE):
        group = found.dev_dependencies if FOR_DEVELOPERS.search(configuration) else found.dependencies
        group.append(artifact or alias)
    tool = "./gradlew" if file.beside("gradlew") else "gradle"
    found.commands = commands(tool, ("build", "build it"), ("test", "run the tests"))
    return found


def _gemfile(file: File) -> Manifest:
    found = Manifest(file.path, "bundler", commands=[Command("bundle install", "install its dependencies")])
    blocks: list[str] = []
    for line in (line.partition("#")[0].strip() for line in file.text.split("\n")):
        if gem := re.match(r"""gem[ (]+['"]([^'"]+)['"](.*)""", line):
            is_dev = re.search(r"\bgroups?\b.*(development|test)", " ".join([*blocks, gem[2]]))
            (found.dev_dependencies if is_dev else found.dependencies).append(gem[1])
        elif re.search(r"\bdo\b|^(if|unless|case)\b", line):
            blocks.append(line)
        elif line == "end":
            blocks = blocks[:-1]
    if file.beside(".rspec", "spec/spec_helper.rb"):
        found.commands.append(Command("bundle exec rspec", "run the tests"))
    if file.beside("Rakefile"):
        found.commands.append(Command("bundle exec rake --tasks", "list its tasks"))
    if file.beside("bin/rails"):
        found.commands.append(Command("bin/rails server", "run it"))
        found.entries.append(EntryPoint("config/routes.rb", "Requests are routed here."))
    return found


def _gemspec(file: File) -> Manifest:
    name = basename(file.path).removesuffix(".gemspec")
    summary = re.search(r"""\.summary\s*=\s*(['"])((?:(?!#\{).)*?)\1""", file.text)
    found = Manifest(file.path, "gem", name, summary[2] if summary else "")
    pattern = r"""^[ \t]*\w+\.add_(\w*)dependency[ (]+['"]([^'"]+)"""
    for kind, gem in re.findall(pattern, file.text, re.MULTILINE):
        (found.dev_dependencies if kind == "development_" else found.dependencies).append(gem)
    found.entries = [
        EntryPoint(f"lib/{stem}.rb", f"The `{name}` gem starts here.")
        for stem in sorted({name, name.replace("-", "/")})
    ]
    return found


def _composer(file: File) -> Manifest:
    data = parse_json(file.text)
    found = Manifest(file.path, "composer", data.get("name", ""), data.get("description", ""))
    found.dependencies = [name for name in data.get("require", {}) if "/" in name]
    found.dev_dependencies = [name for name in data.get("require-dev", {}) if "/" in name]
    found.commands = [Command("composer install", "install its dependencies")]
    for name, script in (data.get("scripts") or {}).items():
        if not name.startswith(("pre-", "post-")):
            steps = script if isinstance(script, str) else "; ".join(script)
            found.commands.append(Command(f"composer run {quote(name)}", f"`{steps}`"))
    programs = data.get("bin", [])
    found.entries = installed(
        {basename(each): each for each in ([programs] if isinstance(programs, str) else programs)}
    )
    found.entries.append(EntryPoint("public/index.php", "Web requests start here."))
    return found


def _cmake(file: File) -> Manifest:
    found, flags = Manifest(file.path, "cmake"), re.MULTILINE | re.IGNORECASE
    if project := re.search(r'^[ \t]*project\s*\(\s*"?([\w.+-]*)', file.text, flags):
        found.name = project[1]
        found.dependencies = re.findall(r"^[ \t]*find_package\s*\(\s*([\w.+-]+)", file.text, flags)
        found.commands = commands("cmake", ("-B build", "configure it"), ("--build build", "build it"))
        if re.search(r"^[ \t]*(enable_testing\s*\(|include\s*\(\s*CTest)", file.text, flags):
            found.commands.append(Command("ctest --test-dir build", "run the tests"))
    return found


def _makefile(file: File) -> Manifest:
    return _recipes(file, "make", r"([A-Za-z][\w-]*) *:(?!:*=)(?![^#=]*=)")


def _justfile(file: File) -> Manifest:
    return _recipes(file, "just", r"@?(?!(?:set|alias|export) )([A-Za-z][\w-]*)(?: [^:]*)?:(?!=)")


def _recipes(file: File, tool: str, pattern: str) -> Manifest:
    """Each is described by the comment beside or above it."""
    recipes: dict[str, str] = {}
    comment = ""
    for line in file.text.split("\n"):
        if target := re.match(pattern, line):
            recipes[target[1]] = recipes.get(target[1]) or line.partition("##")[2].strip() or comment
        if not line.startswith((".PHONY", "[")):
            comment = comment or line.strip("#-= ") if line.startswith("#") else ""
    return Manifest(file.path, tool, commands=commands(tool, *recipes.items()))


_READERS: dict[str, Callable[[File], Manifest]] = {
    **python_manifests.PARTS,
    "requirements*.txt": python_manifests.requirements,
    "*[-_]requirements.txt": python_manifests.requirements,
    "package.json": _package_json,
    "cargo.toml": _cargo,
    "go.mod": _go_mod,
    "pom.xml": _pom,
    "build.gradle": _gradle,
    "build.gradle.kts": _gradle,
    "gemfile": _gemfile,
    "*.gemspec": _gemspec,
    "composer.json": _composer,
    "cmakelists.txt": _cmake,
    "makefile": _makefile,
    "gnumakefile": _makefile,
    "justfile": _justfile,
    ".justfile": _justfile,
}
