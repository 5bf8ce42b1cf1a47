"""The public interface, bad input, and where the server finds its repository."""

import json
import subprocess

import pytest
from mcp.types import ErrorData, ListRootsResult, Root

from support import sample
from support.lessons import LOCKFILE
from support.mcp_client import COMMAND, serving
from support.processes import PATIENCE
from uptake.core.errors import UptakeError
from uptake.server.client_folder import folders_of, given_folder, locate

PARAMETERS = {
    "recall": "query category tags limit",
    "remember": "content title context category tags files plan_approved",
    "note": "text kind",
    "select_context": "focus changed_files budget",
    "teach": "task revision changed_files budget",
    "get_question": "revision path review",
    "answer_question": "id answer confidence",
    "record_grade": "id grade",
    "fix_concern": "id outcome",
}
MALFORMED = [
    ("forget", {}, "usage"),
    ("recall", {"limit": 0}, "usage"),
    ("recall", {"query": {"a": 1}}, "usage"),
    ("recall", {"category": "nonsense"}, "usage"),
    ("recall", {"query": "x" * 100_001}, "too_large"),
    ("remember", {}, "usage"),
    ("remember", {"content": " "}, "empty"),
    ("remember", {"content": "x" * 5_000_000}, "too_large"),
    ("remember", {"content": "A rule.", "files": ["../outside"]}, "outside"),
    ("note", {"text": None}, "usage"),
    ("select_context", {}, "usage"),
    ("select_context", {"focus": "x" * 100_001}, "too_large"),
    ("select_context", {"changed_files": ["a\0b"]}, "usage"),
    ("teach", {"revision": "--output=planted"}, "bad_revision"),
    ("get_question", {"revision": "a\0"}, "usage"),
    ("get_question", {"path": ".."}, "bad_path"),
    ("get_question", {"review": True, "revision": "HEAD"}, "usage"),
    ("answer_question", {"id": "q-none", "answer": "Yes"}, "not_found"),
    ("record_grade", {"id": "q-none", "grade": 4}, "usage"),
    ("fix_concern", {"id": "q-none", "outcome": "open"}, "usage"),
]


def test_the_tools_are_described_and_annotated(server):
    tools = server.tools()
    assert {name: " ".join(tool.input_schema["properties"]) for name, tool in tools.items()} == PARAMETERS
    assert [name for name, tool in tools.items() if tool.annotations.read_only_hint] == [
        "recall",
        "select_context",
    ]
    for name, tool in tools.items():
        assert tool.title and tool.description and tool.annotations.destructive_hint is False
        assert all(each.get("description") for each in tool.input_schema["properties"].values())
        assert ("'key'" in str(tool.output_schema)) == (name == "answer_question")


def test_a_malformed_call_is_a_tool_error_and_the_server_lives_on(repo, server):
    lesson = repo.remember(LOCKFILE)
    codes = [server.error(tool, **arguments).partition(":")[0] for tool, arguments, _ in MALFORMED]
    assert codes == [code for _, _, code in MALFORMED]
    for text in ("\0", "-", '"unclosed (', "💥\u202e", "...", "no,"):
        for tool, name in (("recall", "query"), ("remember", "content"), ("note", "text"), ("teach", "task")):
            assert "crashed" not in server.result(tool, **{name: text}).content[0].text
    assert server.recall(LOCKFILE) == [lesson]
    assert repo.git("status", "--porcelain") == ""


def test_stdout_holds_only_the_protocol_whatever_is_sent(repo):
    # Enough files to be indexed in several processes, which must not import the repository's own.
    files = {f"pkg/m{n}.py": f"def step_{n}():\n    return {n}\n" for n in range(700)}
    repo.commit(files | {sample.PATH: sample.SOURCE, "pickle.py": "open('imported', 'w')\n"})
    repo.write(".uptake/config.toml", '[questions]\nper_hour = "many"\n')
    hello = {"protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    argv, pipe = [word for word in COMMAND if word != "-I"], subprocess.PIPE
    argv += ["--json", "--project", repo.root]
    with subprocess.Popen(argv, cwd=repo.root.parent, stdin=pipe, stdout=pipe) as process:

        def send(line):
            process.stdin.write(line + b"\n")
            process.stdin.flush()

        def ask(id, method, params):
            send(json.dumps({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).encode())
            while (reply := json.loads(process.stdout.readline())).get("id") != id:
                assert reply["jsonrpc"] == "2.0"
            return reply

        assert ask(1, "initialize", hello)["result"]["serverInfo"]["name"] == "uptake"
        for line in (b'{"jsonrpc":"2.0","method":"notifications/initialized"}', b"\xff{", b"[]", b""):
            send(line)
        assert "error" in ask(2, "tools/call", {"name": "recall", "arguments": "text"})
        found = ask(3, "tools/call", {"name": "select_context", "arguments": {"focus": sample.SYMBOL}})
        assert found["result"]["structuredContent"]["chunks"][0]["symbol"] == sample.SYMBOL
        assert "config.toml" in found["result"]["structuredContent"]["warnings"][0]
        assert process.communicate(timeout=PATIENCE)[0] == b"" and process.returncode == 0
    assert not (repo.root / "imported").exists()


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_the_clients_roots_name_the_repository(make_repo, home, mode):
    repo, open_folders = make_repo("café, 100%"), [home]
    lesson = repo.remember(LOCKFILE)

    async def roots(_):
        return ListRootsResult(roots=[Root(uri=folder.as_uri()) for folder in open_folders])

    with serving(home, "--project", "${workspaceFolder}", list_roots_callback=roots, mode=mode) as server:
        assert len(server.tools()) == len(PARAMETERS)
        error = server.error("note", text="Lost.")
        assert error.startswith("no_repository:") and str(home) in error and "--project" in error
        open_folders.append(repo.root)
        assert server.recall() == [lesson]


def test_a_client_that_claims_roots_and_lists_none_is_followed_by_its_variable(repo, home):
    lesson = repo.remember(LOCKFILE)

    async def refuse(_):
        return ErrorData(code=-32601, message="Method not found")

    env = {"WORKSPACE_FOLDER_PATHS": f"{home},{repo.root}"}
    with serving(home, env=env, list_roots_callback=refuse, mode="legacy") as server:
        assert server.recall() == [lesson]


def test_a_model_that_uptake_calls_gets_no_tools(repo):
    with serving(repo.root, env={"UPTAKE_NESTED": "1"}) as server:
        assert server.tools() == {}


def test_the_order_of_places(make_repo, home, monkeypatch):
    one, two = (str(make_repo(name).root) for name in ("one", "a,b"))
    monkeypatch.chdir(one)
    assert locate(None, []).root == one
    assert locate(None, [two, one]).root == one  # started in one of a workspace's folders
    assert locate(None, [two]).root == two
    assert locate("../a,b", [one]).root == two
    for variable in ("CLAUDE_PROJECT_DIR", "WORKSPACE_FOLDER_PATHS"):
        with monkeypatch.context() as patch:
            patch.setenv(variable, two)
            assert (locate(None, []).root, locate(None, [one]).root) == (two, one)
    for given, roots in ((f"{one}/misspelt", []), (str(home), [one]), (None, [str(home)])):
        with pytest.raises(UptakeError, match="--project"):
            locate(given, roots)

    subprocess.run(["git", "init", "-q", home], check=True)
    monkeypatch.chdir(home)
    with pytest.raises(UptakeError, match="named no workspace"):
        locate(None, [])
    assert locate(given_folder("~"), []).root == str(home)
    assert folders_of(["file:///a%20b", "file://host/c", "ssh://host/d"]) == ["/a b"]
