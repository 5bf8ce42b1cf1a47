"""Tell from a repository-relative POSIX path whether a file may be read, and what it is for."""

from __future__ import annotations

from uptake.core.plain_text import storable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

FOLLOWED = ("code", "test", "config")  # the roles of the files whose changes are followed and asked about


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_CODE = _set("""
    py pyi pyx pxd pyw js jsx mjs cjs ts tsx mts cts vue svelte astro go rs java kt kts scala groovy clj cljs
    cljc c h cc cpp cxx c++ hh hpp hxx cu cuh m mm cs fs fsx vb swift dart rb rake erb php pl pm lua r jl ex
    exs erl hrl hs ml mli elm gleam zig nim cr d v sv vhd vhdl sol f f90 f95 pas adb ads lisp el scm rkt tcl
    vim asm s sh bash zsh fish ksh ps1 psm1 bat cmd awk sql proto graphql gql thrift prisma html htm css scss
    sass less j2 jinja hbs ejs twig razor cshtml glsl hlsl wgsl coffee ipynb
""")
_CONFIG = _set("""
    json jsonc json5 yaml yml toml ini cfg conf config properties xml plist tf tfvars hcl nix gradle cmake mk
    bzl bazel csproj fsproj vbproj sln props gemspec podspec cabal sbt service dockerfile env
""")
_DOC = _set("md mdx markdown rst adoc asciidoc org tex rdoc pod")

_PRIVATE_FOLDERS = _set(".aws .ssh .kube .gnupg .azure .gcloud .oci .password-store .secrets .terraform .git")
_PRIVATE_PLACES = (
    "/.config/gcloud/", "/.config/gh/", "/.config/op/", "/.config/rclone/", "/.config/sops/",
    "/.docker/config.json/", "/.m2/settings.xml/", "/.bundle/config/", "/.huggingface/token/",
)  # fmt: skip
_PRIVATE_NAMES = _set("""
    .envrc .flaskenv .dev.vars .npmrc .pypirc .netrc _netrc .pgpass pgpass.conf .my.cnf .htpasswd htpasswd
    .dockercfg .s3cfg .boto .terraformrc .vault-token .vault_pass .vault-pass .sentryclirc .yarnrc.yml
    kubeconfig auth.json token.json key.json wp-config.php local.settings.json key.properties
    keystore.properties .bash_history .zsh_history .psql_history .mysql_history .python_history
""")
_PRIVATE_EXTENSIONS = _set("""
    pem key p8 p12 pfx pkcs12 jks jceks keystore truststore bks ppk der crt cer gpg pgp asc age kdbx keytab
    keychain ovpn mobileprovision kubeconfig tfvars tfstate
""")
_PRIVATE_WORDS = _set("secret secrets credential credentials creds password passwords apikey apikeys")
_DATA = _set("json yaml yml toml ini cfg conf properties xml plist txt csv enc db") | {""}
_TEMPLATES = _set("example sample template tmpl tpl dist schema")
_BACKUPS = (".bak", ".backup", ".old", ".orig", ".swp", "~")


def may_read(path: str, ignore: Sequence[str], roles: Sequence[str] | None = None) -> bool:
    """Whether the file is not private, has a name that can be stored, and has one of `roles`, if given."""
    has_role = roles is None or role_of(path) in roles
    return has_role and not is_private(path, ignore) and storable(path) == path


def is_private(path: str, extra: Sequence[str] = ()) -> bool:
    """Whether the file is likely to hold secrets, or matches one of the gitignore-style `extra` patterns.

    Letter case is ignored throughout, since some file systems ignore it too.
    """
    parts = _parts(path.lower())
    if not parts:
        return False
    if _holds_secrets(parts):
        return True
    if not extra:
        return False
    from uptake.core.privacy_rules import is_covered

    return is_covered(path, extra)


def _parts(path: str) -> list[str]:
    return [part for part in path.split("/") if part not in ("", ".")]


def _extension(name: str) -> str:
    stem, _, extension = name.rpartition(".")
    return extension if stem else ""


def _holds_secrets(parts: list[str]) -> bool:
    joined = f"/{'/'.join(parts)}/"
    if not _PRIVATE_FOLDERS.isdisjoint(parts) or any(place in joined for place in _PRIVATE_PLACES):
        return True
    *folders, name = parts
    while name.endswith(_BACKUPS):
        name = name[:-1] if name.endswith("~") else name.rpartition(".")[0]
    words = name.replace("-", ".").replace("_", ".").split(".")
    extension = _extension(name)
    if extension in _PRIVATE_EXTENSIONS or name in _PRIVATE_NAMES:
        return True
    if not _TEMPLATES.isdisjoint(words):
        return False
    if name.startswith((".env.", ".env-", ".env_")) or name.endswith(".env") or ".env" in folders:
        return True
    if extension in _CODE or extension in _DOC:
        return False
    if ".env." in name or ".tfvars." in name or ".tfstate." in name:
        return True
    if name.startswith(("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519")):
        return extension != "pub"
    if extension == "json" and any(mark in "".join(words) for mark in ("serviceaccount", "adminsdk")):
        return True
    if extension == "json" and words[-2] == "key":
        return True
    return extension in _DATA and (
        not _PRIVATE_WORDS.isdisjoint(words) or "secrets" in folders or "credentials" in folders
    )


_LOCK_NAMES = _set("go.sum go.work.sum npm-shrinkwrap.json package.resolved pylock.toml")
_LOCK_ENDINGS = (".lock", ".lockb", ".lockfile", "-lock.json", "-lock.yaml", ".lock.json", ".lock.hcl")
_GENERATED_FOLDERS = _set("""
    node_modules bower_components site-packages __pycache__ __snapshots__ __generated__ generated vendor
    _vendor vendored third_party third-party .venv .tox .next .nuxt .svelte-kit .yarn .gradle .terraform
    .mypy_cache .pytest_cache .ruff_cache .dart_tool htmlcov _build _site .ipynb_checkpoints
""")
# These are also ordinary words, so they count only where a build tool would write.
_OUTPUT_FOLDERS = _set("build dist out target obj venv")
_WORKSPACES = _set("packages apps crates services modules libs examples")
_GENERATED_ENDINGS = (
    ".min.js", ".min.mjs", ".min.css", ".bundle.js", ".js.map", ".mjs.map", ".cjs.map", ".css.map", ".ts.map",
    ".snap", ".ambr", ".golden", "_pb2.py", "_pb2.pyi", "_pb2_grpc.py", ".pb.go", ".pb.gw.go", ".pb.cc",
    ".pb.h", ".pb.swift", ".pb.dart", "_pb.js", "_pb.ts", "_pb.d.ts", "_pb.rb", ".g.dart", ".freezed.dart",
    ".g.cs", ".designer.cs", "_gen.go", ".gen.go", ".gen.ts", ".pyc",
)  # fmt: skip
_TEST_FOLDERS = _set("test tests __tests__ __mocks__ spec e2e cypress testdata androidtest integrationtest")
_TEST_ENDINGS = (
    "_test",
    "_tests",
    "_unittest",
    "_spec",
    ".test",
    ".spec",
    ".tests",
    ".test-d",
    ".cy",
    "-test",
)
_CLASS_PER_FILE = _set("java kt scala groovy cs fs vb swift php m mm hs cpp")
_CONFIG_NAMES = _set("""
    makefile gnumakefile dockerfile containerfile jenkinsfile justfile procfile gemfile rakefile pipfile
    podfile brewfile vagrantfile caddyfile codeowners cmakelists.txt go.mod go.work manifest.in setup.py
    noxfile.py
""")
_DOC_NAMES = _set("readme license licence copying notice authors changelog changes contributing news history")
_SCRIPTS = _set("js mjs cjs ts mts cts")


def role_of(path: str) -> str:
    """One of "code", "test", "config", "doc", "lock", "generated" and "other"."""
    parts = _parts(path)
    if not parts:
        return "other"
    *folders, name = (part.lower() for part in parts)
    extension = _extension(name)
    stem = name.removesuffix(f".{extension}")
    if _is_generated(folders, name):
        return "generated"
    if name in _LOCK_NAMES or name.endswith(_LOCK_ENDINGS):
        return "lock"
    if extension in ("bats", "feature", "t"):
        return "test"
    if name in _CONFIG_NAMES or name.endswith(".gradle.kts"):
        return "config"
    if extension in _CODE:
        if _is_test(folders, parts[-1].rpartition(".")[0], extension):
            return "test"
        if folders and folders[0] in ("doc", "docs"):
            return "doc"
        # `vite.config.ts` sets up a tool, while `src/app.config.ts` is part of the program.
        sets_up_tool = name.startswith(".") or (stem.endswith((".config", ".conf")) and "src" not in folders)
        return "config" if extension in _SCRIPTS and sets_up_tool else "code"
    if extension in ("txt", "in") and (
        stem.startswith(("requirements", "constraints")) or "requirements" in folders
    ):
        return "config"
    if extension in _DOC or (stem in _DOC_NAMES and extension in ("", "txt")):
        return "doc"
    if any(folder in _TEST_FOLDERS or folder == "fixtures" for folder in folders):
        return "other"
    if extension == "txt":
        return "doc" if "docs" in folders or "doc" in folders else "other"
    if (
        extension in _CONFIG
        or name.startswith(("dockerfile.", ".env."))
        or (name[0] == "." and not extension)
    ):
        return "config"
    return "code" if not extension and folders[-1:] in (["bin"], ["scripts"]) else "other"


def _is_generated(folders: list[str], name: str) -> bool:
    if name.endswith(_GENERATED_ENDINGS) or ".generated." in name or "_generated." in name:
        return True
    for depth, folder in enumerate(folders):
        if folder in _GENERATED_FOLDERS or folder.endswith(".egg-info"):
            return True
        if folder in _OUTPUT_FOLDERS:
            above = folders[:depth]
            if not above or (depth == 2 and above[0] in _WORKSPACES):
                return True
            in_source = any(part in ("src", "lib", "pkg", "internal", "cmd") for part in above)
            below = folders[depth + 1 : depth + 2]
            built = below in (["debug"], ["release"], ["classes"], ["intermediates"], ["static"])
            if not in_source and (folder in ("dist", "venv") or built):
                return True
    return (
        name.startswith("zz_generated")
        or folders[:1] == ["pods"]
        or folders[:2] == ["coverage", "lcov-report"]
    )


def _is_test(folders: list[str], stem: str, extension: str) -> bool:
    if folders[:1] == ["testing"]:  # deeper down, that is a library's own package
        return True
    if any(
        folder in _TEST_FOLDERS or folder.endswith((".tests", ".test", ".unittests")) for folder in folders
    ):
        return True
    # Case matters here: `Latest.java` is no test.
    if extension in _CLASS_PER_FILE and stem.endswith(("Test", "Tests", "TestCase")):
        return True
    stem = stem.lower()
    if extension == "go":
        return stem.endswith("_test")
    if extension == "py" and stem.endswith("_spec"):
        return False
    return (
        stem in ("test", "tests", "conftest")
        or stem.startswith(("test_", "test-"))
        or stem.endswith(_TEST_ENDINGS)
    )


_COMMENT_OPENERS = ("#", "//", "/*", "*", "--", ";", "<!--", "%", "(*", "{-", '"""', "'''")
_HEADER_SUBJECTS = (
    "this file", "this code", "this source", "this module", "this class", "this is", "file", "code", "source",
    "was", "is", "has been", "an", "a", "warning", "note", "do not edit",
)  # fmt: skip
_HEADER_CLAIMS = (
    "@generated", "generated by", "generated from", "generated with", "generated using", "generated file",
    "generated code", "generated automatically", "auto-generated", "autogenerated", "auto generated",
    "automatically generated", "automatically @generated", "machine generated",
)  # fmt: skip


def looks_generated(text: str) -> bool:
    """Whether a comment at the top says that a tool wrote the file, or the content is minified."""
    return _has_generated_header(text[:4000]) or _is_minified(text[:50_000])


def _has_generated_header(top: str) -> bool:
    closer = line = ""
    for raw in top.lstrip("\ufeff").splitlines()[:40]:
        # A wrapped sentence can happen to go on with "generated by".
        is_wrapped = line[-1:].isalpha() and not line.startswith("#!") and raw.lstrip("#/* \t")[:1].islower()
        line = raw.strip().lower()
        if closer:
            closer = "" if closer in line else closer
        elif line.startswith(_COMMENT_OPENERS):
            for opener, end in (("/*", "*/"), ("<!--", "-->"), ('"""', '"""')):
                if line.startswith(opener) and end not in line[len(opener) :]:
                    closer = end
        elif not line or line.startswith(("<?", "<!doctype", "package ", '"use ', "'use ")):
            continue
        else:
            return False  # The header is over: any later comment is about the code.
        if not is_wrapped and _claims_generation(line):
            return True
    return False


def _claims_generation(line: str) -> bool:
    """The claim must be what the line says, not something that it talks about."""
    line = line.lstrip("#/*-;<!%({\"' \t=")
    for subject in _HEADER_SUBJECTS:
        if line.startswith(subject) and not line[len(subject) : len(subject) + 1].isalpha():
            line = line[len(subject) :].lstrip(" :.!,-")
    if line.startswith(("generated", "auto")) and "generated" in line and "do not " in line:
        return True
    for claim in _HEADER_CLAIMS:
        if line.startswith(claim):
            # "Auto-generated ids are ..." is a sentence about something else.
            following = line[len(claim) :].split()[:1]
            return (
                claim.endswith((" by", " from", " with", " using"))
                or not following
                or not following[0][0].isalpha()
                or following[0].rstrip(".,:;!")
                in ("by", "from", "with", "using", "file", "code", "on", "and", "do")
            )
    return False


def _is_minified(sample: str) -> bool:
    # Unwrapped prose has long lines too, but many spaces; an embedded blob has no punctuation.
    dense = [
        len(line)
        for line in sample.split("\n")
        if len(line) > 500 and line.count(" ") * 10 < len(line) < sum(map(line.count, ";,{(")) * 50
    ]
    # A bundle's multi-line strings can take up most of it.
    return sum(dense) * (10 if len(dense) >= 3 else 4) > len(sample)
