"""What is particular to OpenCode, in the real program. `test_every_client.py` has the ordinary day."""

import subprocess
import threading

from support import sample
from support.checks import NPM, enforced
from support.lessons import LOCKFILE, LOCKFILE_PROMPT
from support.mock_model import Reply
from support.real_client import JsonLines
from support.replies import grades
from uptake.agents.event import VOUCHING

WRONG, CORRECTION = "It returns True, as 503 is a server error.", "It gives up at a * b * c, or __never__."


def set_up(repo, opencode, *options):
    opencode.script("signals", {"signals": []})
    repo.commit_sample()
    repo.init(*options)
    repo.configure({"model.timeout_seconds": 200})
    repo.settle()


def will_edit(repo, opencode):
    opencode.will(
        *opencode.edit(sample.PATH, sample.OLD, sample.NEW), lambda: repo.settle() or Reply("Done.")
    )


def hooks_run(repo):
    return [entry["name"] for entry in repo.log("hook")]


def test_the_screens(repo, opencode):
    set_up(repo, opencode)
    opencode.script("grading", grades(0, CORRECTION))
    will_edit(repo, opencode)
    with opencode.terminal(columns=90):
        opencode.type("Stop retrying sooner")
        opencode.wait_for(sample.QUESTION)
        opencode.will(lambda: repo.settle() or Reply(VOUCHING))
        opencode.type(WRONG)
        opencode.wait_for(f"0/3, missed. {CORRECTION} Expected answer: {sample.KEY}")
        assert not any(sample.KEY in request.text for request in opencode.requests())
        print(opencode.screen())
        opencode.type("/uptake:pause for 2h")
        opencode.wait_for("uptake is paused in this project")
        print(opencode.screen())
        assert "Type your answer, or carry on" not in opencode.latest()
    assert repo.rows("SELECT attended FROM session WHERE ended_at") == [{"attended": 1}]
    assert repo.git("status", "--porcelain") == f" M {sample.PATH}"


def test_the_minimal_interface_shows_the_question_too(repo, opencode):
    set_up(repo, opencode)
    will_edit(repo, opencode)
    with opencode.terminal("--mini"):
        opencode.type("Stop retrying sooner")
        opencode.wait_for(f'{sample.QUESTION} Type your answer, or carry on. Type "skip" to skip.')
        print(opencode.screen())


def test_an_editor_is_asked_nothing_and_its_agent_says_what_a_command_did(repo, opencode):
    set_up(repo, opencode, "--backend", "builtin")
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([opencode.binary, "acp"], cwd=repo.root, **streams) as process:
        lines = JsonLines(process)

        def ask(method, **params):
            lines.write({"jsonrpc": "2.0", "id": method, "method": method, "params": params})
            return next(each for each in iter(lines.read, None) if each.get("id") == method)["result"]

        try:
            ask("initialize", protocolVersion=1)
            session = ask("session/new", cwd=str(repo.root), mcpServers=[])["sessionId"]
            ask("session/prompt", sessionId=session, prompt=[{"type": "text", "text": "/uptake:pause 2h"}])
        finally:
            process.kill()
    assert "uptake is paused" in opencode.latest().partition("<uptake-message>")[2]
    assert repo.rows("SELECT attended FROM session") == [{"attended": 0}]


def test_a_headless_run_is_recorded_and_asked_nothing(repo, opencode):
    set_up(repo, opencode)
    repo.remember(LOCKFILE)
    side = repo.worktree()
    opencode.will(*opencode.edit(str(side.root / sample.PATH), sample.OLD, sample.NEW), Reply("Done."))
    folder = (side.root / sample.PATH).parent
    done = opencode.headless(LOCKFILE_PROMPT, "--dir", folder)
    assert (done.returncode, done.stdout) == (0, "Done.\n")
    repo.settle()
    assert LOCKFILE in opencode.latest() and not opencode.requests("selection")
    assert repo.rows("SELECT attended, worktree FROM session WHERE ended_at") == [
        {"attended": 0, "worktree": str(side.root)}
    ]
    assert repo.rows("SELECT path, authorship FROM change") == [{"path": sample.PATH, "authorship": "agent"}]
    assert "tool.execute.before" not in hooks_run(repo)


def test_typed_words_reach_no_shell_and_name_no_file(repo, opencode):
    set_up(repo, opencode, "--backend", "builtin")
    repo.write("notes.txt", "not for the model")
    words = "!`touch ran` $(touch ran) @notes.txt $1 $& it's"
    repo.remember(f"Never type {words} here.")
    with opencode.session() as send:
        told = send(f"/uptake:recall {words}")
        assert "Never type" in told.agent and "Show them the results above" in told.agent
        assert f"/uptake:recall {words}" in opencode.latest()
        assert "No question has been asked" in send(f"/uptake:answer {words}").person
        opencode.will(*opencode.shell('echo "in $OPENCODE_SESSION_ID"'))
        assert f"--session {opencode.id}" in send("/uptake:close").agent
        assert f"in {opencode.id}" in opencode.latest()
    assert not (repo.root / "ran").exists() and "not for the model" not in opencode.latest()


def test_a_subagent_works_in_its_parents_session_and_is_checked(repo, opencode):
    set_up(repo, opencode, "--backend", "builtin")
    enforced(repo, "--command", "touch")
    task = {"description": "Work", "prompt": "Do the work.", "subagent_type": "general"}
    edit = opencode.edit(sample.PATH, sample.OLD, sample.NEW)
    opencode.will(Reply(tool="task", args=task), *opencode.shell("touch ran"), *edit)
    with opencode.session() as send:
        send("Go on")
    repo.settle()
    assert any(NPM in each.text for each in opencode.requests()) and not (repo.root / "ran").exists()
    assert repo.rows("SELECT id FROM session") == repo.rows("SELECT session AS id FROM change")
    assert [row["context"].split()[0] for row in repo.rows("SELECT context FROM refusal")] == ["agent"]
    assert hooks_run(repo).count("chat.message") == hooks_run(repo).count("session.idle") == 1


def test_lessons_come_anew_after_compaction_and_a_new_session_ends_the_last(repo, opencode):
    set_up(repo, opencode, "--backend", "builtin")
    repo.remember(LOCKFILE)
    with opencode.session() as send:
        assert LOCKFILE in send(LOCKFILE_PROMPT).agent
        assert LOCKFILE not in send(LOCKFILE_PROMPT).agent
        model = {"providerID": "anthropic", "modelID": "claude-sonnet-4-5"}
        opencode.ask(f"/session/{opencode.id}/summarize", model)
        assert LOCKFILE in send(LOCKFILE_PROMPT).agent
        first = opencode.id
        opencode.begin()
        send("Hello")
        assert repo.rows("SELECT id FROM session WHERE ended_at") == [{"id": first}]


def test_a_slow_grader_does_not_hold_the_next_prompt_and_an_interruption_brings_no_question(repo, opencode):
    set_up(repo, opencode)
    released, scripted = threading.Event(), opencode.model.script

    def reply(request):
        if "is_answer" in opencode.properties(request):
            released.wait()
        return scripted(request)

    def interrupted():
        repo.settle()
        opencode.ask(f"/session/{opencode.id}/abort", {})
        return Reply("Done.")

    opencode.model.script = reply
    opencode.will(*opencode.edit(sample.PATH, sample.OLD, sample.NEW), interrupted)
    try:
        with opencode.session() as send:
            assert not send("Stop retrying sooner").person
            assert sample.QUESTION in send("Sorry, go on").person
            opencode.prompt(sample.ANSWER)
            opencode.will(lambda: released.set() or repo.settle() or Reply("Looked."))
            told = send("Look for its callers").person
            assert sample.FEEDBACK in told and "slow" not in told
    finally:
        released.set()


def test_set_up_for_the_user_it_makes_the_offer_and_hears_the_answer(repo, opencode):
    repo.commit_sample()
    repo.data("init", "--global", "--backend", "builtin")
    with opencode.session() as send:
        assert "type /uptake:on" in send("Hello").person and not repo.private.exists()
        assert "did not receive" not in send("/uptake:on").person
        repo.settle()
        assert "uptake is paused" in send("/uptake:pause").person
    assert repo.rows("SELECT agent FROM session") == [{"agent": "opencode"}]
    [launch] = repo.rows("SELECT value FROM state WHERE key LIKE 'launch:%'")
    assert "anthropic" in launch["value"]
    repo.data("uninstall", "--global")
    assert not list(opencode.folder.rglob("uptake*"))


def test_another_repository_is_left_alone(repo, make_repo, opencode):
    set_up(repo, opencode, "--backend", "builtin")
    other = make_repo("other")
    other.commit_sample()
    with opencode.session(cwd=other.root) as send:
        send("Hello")
        assert not [each for each in opencode.ask("/command") if "uptake" in each["name"]]
    assert not hooks_run(repo)
