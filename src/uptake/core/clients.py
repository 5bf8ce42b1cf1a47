"""The clients that uptake works in. Nothing else lists them. It is here because the settings depend on it.

A client's code is found by its name: `agents/NAME.py`, `agents/NAME_transcript.py` and `install/NAME.py`.
"""

from __future__ import annotations

import os

from uptake.core.record import Record

COMMON_FILE = "AGENTS.md"  # the instruction file that belongs to no one client


class Client(Record):
    name: str  # as `--agent`, hook commands and the store spell it
    title: str
    executable: str
    folder: str  # of the person's own settings, from their home
    folder_variable: str = ""  # names another folder
    home_variable: str = ""  # names another home
    parent_variable: str = ""  # names another folder for it to be in
    instruction_files: tuple[str, ...]  # in a project; the first is its own, which the user's folder has too
    override_file: str = ""  # loaded in place of them
    fallback_file: str = ""  # loaded if there is none of them
    instruction_names_setting: tuple[str, ...] = ()  # the JSON file and the key that name more of them
    follows_imports: bool = True  # written `@path`
    loads_nested: bool = True  # the instruction files of a subfolder, once it opens a file there
    instruction_bytes: int = 0  # how much it loads of a project's instruction file, if not all
    instruction_bytes_setting: tuple[str, ...] = ()  # the TOML file and the key that change that
    rules_folder: str = ""  # of rules that are loaded with certain paths
    skills_folder: str = ""  # in the user's folder, if it does not read ~/.agents/skills
    has_memory: bool = False  # then `agents/NAME_config.py` finds it
    has_database: bool = False  # in place of transcript files: `agents/NAME_database.py` reads it
    has_plugin: bool = False  # which can bring our hooks
    shares_hooks: bool = False  # whether the main work tree's are loaded in a linked one
    expanded_commands: tuple[str, ...] = ()  # a project's folders of commands that reach a hook as if typed
    tells_attended: bool = True  # or only Linux shows whether a person is there
    runs_hooks_of: str = ""  # another client, whose hooks it loads beside its own
    project_folder: str = ""  # that holds its hooks in a project, if that is not named as the user's is
    commented_settings: bool = False  # its JSON may have comments
    backend: str = ""  # if it can serve as one: `models/BACKEND.py`
    sends_to: str = ""  # where that back end's requests go
    adds: str = ""  # what the client puts in each of them, beside uptake's request
    provider_prefixes: tuple[str, ...] = ()  # of the variables that choose an account or an endpoint
    login_variables: str = ""  # what its back end needs from the person's environment

    def user_folder(self) -> str:
        home = os.environ.get(self.home_variable) or os.path.expanduser("~")
        parent, name = os.path.split(os.path.join(home, self.folder))
        usual = os.path.join(os.environ.get(self.parent_variable) or parent, name)
        return os.environ.get(self.folder_variable) or usual

    def user_instructions(self) -> str:
        return os.path.join(self.user_folder(), os.path.basename(self.instruction_files[0]))


_ALL = (
    Client(
        name="claude",
        title="Claude Code",
        executable="claude",
        folder=".claude",
        folder_variable="CLAUDE_CONFIG_DIR",
        instruction_files=("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"),
        fallback_file=COMMON_FILE,
        rules_folder=".claude/rules",
        skills_folder="skills",
        has_memory=True,
        has_plugin=True,
        shares_hooks=True,
        backend="claude",
        sends_to="Claude, through your own `claude -p` and login",
        provider_prefixes=("ANTHROPIC_", "CLAUDE_CODE_USE_", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CONFIG_DIR"),
        login_variables="CLAUDE_CODE_OAUTH_TOKEN ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN ANTHROPIC_BASE_URL",
    ),
    Client(
        name="codex",
        title="Codex",
        executable="codex",
        folder=".codex",
        folder_variable="CODEX_HOME",
        instruction_files=(COMMON_FILE,),
        override_file="AGENTS.override.md",
        follows_imports=False,
        loads_nested=False,
        instruction_bytes=32 * 1024,
        instruction_bytes_setting=("config.toml", "project_doc_max_bytes"),
        backend="codex",
        sends_to="Codex's provider, through your own `codex exec` and login",
        adds="its own descriptions of its tools",
        provider_prefixes=("CODEX_HOME", "CODEX_API_KEY"),
        login_variables="CODEX_API_KEY",
    ),
    Client(
        name="gemini",
        title="Gemini CLI",
        executable="gemini",
        folder=".gemini",
        home_variable="GEMINI_CLI_HOME",
        instruction_files=("GEMINI.md",),
        instruction_names_setting=("settings.json", "fileName"),
        expanded_commands=(".gemini/commands",),
        tells_attended=False,
        commented_settings=True,
        backend="gemini",
        sends_to="Gemini, through your own `gemini` command and login",
        adds="a description of one tool, the date, the system's name and the path of a temporary folder",
        provider_prefixes=("GEMINI_API_KEY",),
        login_variables="GEMINI_API_KEY GOOGLE_GEMINI_BASE_URL GOOGLE_CLOUD_PROJECT",
    ),
    Client(
        name="opencode",
        title="OpenCode",
        executable="opencode",
        folder=".config/opencode",
        folder_variable="OPENCODE_CONFIG_DIR",
        parent_variable="XDG_CONFIG_HOME",
        instruction_files=(COMMON_FILE,),
        fallback_file="CLAUDE.md",
        follows_imports=False,
        has_database=True,
        shares_hooks=True,
        backend="opencode",
        sends_to="the provider that you use in OpenCode, through your own `opencode run` and login",
        adds="the model's name, the date, the system's name and the path of a temporary folder",
        provider_prefixes=("OPENCODE_API_KEY", "OPENCODE_AUTH", "OPENCODE_CONFIG"),
        login_variables="OPENCODE_API_KEY OPENCODE_CONFIG",
    ),
    Client(
        name="copilot",
        title="Copilot CLI",
        executable="copilot",
        folder=".copilot",
        folder_variable="COPILOT_HOME",
        project_folder=".github",
        instruction_files=(".github/copilot-instructions.md", COMMON_FILE, "CLAUDE.md", "GEMINI.md"),
        rules_folder=".claude/rules",
        runs_hooks_of="claude",
        backend="copilot",
        sends_to="GitHub Copilot, or the provider that you use in it, through your own `copilot` and login",
        adds="its own system prompt, with the date, the system's name and the paths of two temporary folders",
        provider_prefixes=("COPILOT_HOME",),
        login_variables="COPILOT_GITHUB_TOKEN COPILOT_GH_HOST COPILOT_PROVIDERS_CONFIG",
    ),
)
CLIENTS = {client.name: client for client in _ALL}
LIKELIEST = _ALL[0]  # where nothing shows which one the person uses
BY_BACKEND = {client.backend: client for client in _ALL if client.backend}
INSTRUCTION_FILES = tuple(dict.fromkeys(name for client in _ALL for name in client.instruction_files))
