"""The hook before a tool, through the commands that `init` installs."""

import json
import os
import sys
import time

import pytest

import uptake
from support import sample
from support.checks import NPM, before, enforced, reason, refusal, refuses
from support.conversation import SETTINGS, Conversation


@pytest.fixture
def chat(repo):
    repo.commit({sample.PATH: sample.SOURCE, "Makefile": "lint:\n\t@test ! -e unclean\n"})
    repo.init("--agent", "claude", "--backend", "builtin")
    return Conversation(repo)


def findings(repo, name="checks"):
    done = repo.json("doctor")
    return [each for each in done["data"]["checks"] if each["name"] == name]


def test_the_first_call_in_a_context_is_refused_and_the_person_hears_of_a_repeat(chat, repo):
    handle = enforced(repo, "--command", "npm")
    chat.start()
    assert not before(chat, "Bash", command="grep npm README.md")
    why = refusal(chat, "cd web && npm install")
    assert NPM in why and handle in why and "repeat" in why
    again = before(chat, "Bash", command="cd web && npm install")
    assert not reason(again) and handle in again.person and "npm install" in again.person
    assert refusal(chat.subagent(), "npm install")
    chat.compact()
    assert refusal(chat, "npm install")
    assert refusal(Conversation(repo, headless=True), "npm install")
    outcomes = [row["outcome"] for row in repo.rows("SELECT outcome FROM refusal ORDER BY at")]
    assert outcomes == ["refused", "overridden", "refused", "refused", "refused"]


def test_a_call_made_alongside_the_refused_one_is_no_override(chat, repo):
    enforced(repo, "--command", "npm")
    assert refusal(chat, "npm install")
    repo.rows("UPDATE refusal SET at = ?", time.time() + 60)  # however slow this machine is
    assert refusal(chat, "npm test")
    repo.rows("UPDATE refusal SET at = ?", time.time() - 5)
    assert not refusal(chat, "npm run build")


def test_a_second_edit_of_the_file_in_one_batch_is_no_override(chat, repo):
    def edit(old):
        return reason(before(chat, "Edit", file_path="generated/a", old_string=old, new_string="x"))

    enforced(repo, "--path", "generated/")
    assert edit("a")
    repo.rows("UPDATE refusal SET at = ?", time.time() + 60)
    assert edit("b") and not edit("a")


def test_block_always_refuses_and_a_loop_is_told(chat, repo):
    handle = enforced(repo, "--command", "npm", "--block")
    told = [before(chat, "Bash", command="npm ci") for _ in range(3)]
    assert all("always" in reason(each) for each in told)
    assert [f"uptake enforce {handle} --off" in each.person for each in told] == [False, False, True]


def test_what_happened_in_a_headless_run_is_told_later(chat, repo):
    handle = enforced(repo, "--command", "npm")
    headless = Conversation(repo, headless=True)
    headless.start()
    assert refusal(headless, "npm ci") and not refusal(headless, "npm ci")
    headless.end()
    assert f"despite {handle}" in chat.start().person


def test_pause_forget_and_off_lift_it(chat, repo):
    handle = enforced(repo, "--command", "npm")
    assert "Refuses running `npm`" in repo.uptake("show", handle).stdout
    for lift, back in ((["pause"], ["resume"]), (["forget", handle], ["restore", handle])):
        repo.data(*lift)
        assert not refuses(repo)
        repo.data(*back)
        assert refuses(repo)
    assert repo.data("enforce", handle, "--off")["check"] is None
    assert not refuses(repo)
    assert repo.json("enforce", handle)["error"]["code"] == "bad_check"


def test_a_stale_lesson_refuses_nothing_but_an_edit_nearby_does_not_lift_it(chat, repo):
    enforced(repo, "--command", "npm", more=["--file", f"{sample.PATH}::{sample.SYMBOL}"])
    repo.write(sample.PATH, sample.SOURCE + "\nLIMIT = 3\n")
    assert refuses(repo)
    repo.write(sample.PATH, "LIMIT = 3\n")
    assert not refuses(repo)


def test_paths(chat, repo):
    enforced(repo, "--path", "generated/", "--block")
    side, file = repo.worktree(), str(repo.write("generated/api.py", "a\n"))
    os.symlink("generated", repo.root / "shortcut")
    assert reason(before(chat, "Edit", file_path=file, old_string="a", new_string="b"))
    for path in ("shortcut/new.py", "src/../generated/a", str(side.root / "generated/a")):
        assert reason(before(chat, "Write", file_path=path, content=""))
    assert reason(before(chat, "NotebookEdit", notebook_path="generated/a.ipynb", new_source=""))
    for command in ("echo a > generated/a", "cd generated && sed -i s/a/b/ api.py", "ls | tee generated/a"):
        assert refusal(chat, command), command
    for command in ("cat generated/api.py > copy.py", "make generate", "echo a > ../generated/a"):
        assert not refusal(chat, command), command
    assert refuses(side, "echo a >> generated/a")


def test_text_that_was_there_is_not_added(chat, repo):
    enforced(repo, "--adds", "breakpoint(", "--in", "*.py", "--block")
    repo.write("a.py", old := "breakpoint()\nx = 1\n")
    moved = [
        {"old_string": "breakpoint()\n", "new_string": ""},
        {"old_string": "1", "new_string": "1; breakpoint()"},
    ]
    assert not before(chat, "Write", file_path="a.py", content=old + "y = 2\n")
    assert not before(chat, "Write", file_path="a.md", content=old)
    assert not before(chat, "MultiEdit", file_path="a.py", edits=moved)
    assert not refusal(chat, f"cat > a.py <<'END'\n{old}y = 2\nEND")
    assert reason(before(chat, "Write", file_path="a.py", content=old * 2))
    assert reason(before(chat, "MultiEdit", file_path="a.py", edits=moved[1:]))
    assert reason(before(chat, "Edit", file_path="a.py", old_string="x = 1", new_string="breakpoint()"))
    assert refusal(chat, f"cat >> a.py <<'END'\n{old}END")
    patch = "apply_patch <<'END'\n*** Begin Patch\n*** Update File: a.py\n@@\n{}\n*** End Patch\nEND"
    assert refusal(chat, patch.format(" x = 1\n+breakpoint()"))
    assert not refusal(chat, patch.format(" breakpoint()\n-x = 1\n+x = 2"))
    assert not refusal(chat, patch.format("-breakpoint()\n+    breakpoint()"))


def test_a_step_must_have_passed_since_the_last_edit(chat, repo):
    enforced(repo, "--before", "git commit", "--run", "make lint", "--block")
    for fine in ("make lint && git commit", "make lint && git add -A && git commit -m x", "git status"):
        assert not refusal(chat, fine), fine
    for early in (
        "make lint; git commit",
        "make lint | tail && git commit",
        "make lint && echo >a && git commit",
    ):
        assert refusal(chat, early), early
    for no_proof in (
        "make lint | tail",
        "make lint || true",
        "make lint; true",
        "make -n lint",
        "echo make lint",
    ):
        chat.bash(no_proof)
        assert refusal(chat, "git commit"), no_proof
    assert "exit code is hidden" in refusal(chat, "git commit")
    repo.write("new.py", "")
    chat.bash("make lint")
    repo.commit()
    assert not refusal(chat, "git commit")
    assert refusal(chat, "echo >> new.py; git commit")
    repo.write("new.py", "by the person")
    assert refusal(chat, "git commit")
    repo.write("unclean", "")
    chat.bash("make lint")
    assert refusal(chat, "git commit")


def test_a_personal_check_holds_in_every_project(chat, repo, make_repo):
    other = make_repo("other")
    other.init("--agent", "claude", "--backend", "builtin")
    handle = enforced(repo, "--command", "npm")
    assert not refuses(other)
    repo.data("edit", handle, "--scope", "personal")
    assert refuses(other) and refuses(repo)


def test_a_merge_keeps_the_check(chat, repo):
    handle, keeper = enforced(repo, "--command", "npm"), repo.remember("This project uses pnpm.")
    repo.data("merge", keeper, handle)
    assert keeper in refusal(chat, "npm ci")
    other = enforced(repo, "--command", "yarn", "--command", "bun add", content="No yarn.")
    assert repo.json("merge", keeper, other)["error"]["code"] == "two_checks"
    assert refuses(repo, "yarn") and refuses(repo, "bun add x")
    repo.data("restore", handle)
    why = refusal(Conversation(repo), "npm ci")
    assert handle in why and keeper not in why


def test_python_starts_only_where_there_are_checks(chat, repo):
    def starts():
        earlier = len(repo.log("hook"))
        refuses(repo)
        return len(repo.log("hook")) > earlier

    handle = repo.remember(NPM)
    assert not starts()
    repo.data("enforce", handle, "--command", "npm")
    assert starts()
    repo.data("enforce", handle, "--off")
    assert not starts()


def test_it_survives_a_restore_and_a_move(chat, repo):
    enforced(repo, "--command", "npm")
    (repo.private / "has-checks").unlink()
    (repo.private / "record.db").write_bytes(b"damaged" * 1000)
    repo.uptake("doctor", "--restore")
    assert refuses(repo)
    repo.settle()
    assert refuses(type(repo)(repo.root.rename(repo.root.with_name("moved"))))


def test_a_broken_check_or_store_lets_the_call_through_and_doctor_says_so(chat, repo):
    broken, _ = enforced(repo, "--command", "npm"), enforced(repo, "--command", "yarn", content="No yarn.")
    for table in ("lesson", "accepted_check"):
        repo.rows(
            f"UPDATE {table} SET enforce = ? WHERE instr(enforce, 'npm')", '{"command": "npm", "x": "y"}'
        )
    assert not refuses(repo) and refuses(repo, "yarn")
    assert any(each["status"] == "fault" and broken in each["detail"] for each in findings(repo))
    (repo.private / "record.db").write_bytes(b"damaged" * 1000)
    assert not refuses(repo, "yarn")
    assert any("unchecked" in each["detail"] for each in findings(repo, "log"))
    assert not (repo.private / "inbox").exists()  # so it is never replayed


def test_hooks_that_lack_the_event_are_named(chat, repo):
    settings = json.loads(repo.read(SETTINGS))
    del settings["hooks"]["PreToolUse"]
    repo.write(SETTINGS, json.dumps(settings))
    assert all(each["status"] != "fault" for each in findings(repo, "hooks"))
    done = repo.json("enforce", repo.remember(NPM), "--command", "npm")
    assert any("uptake init" in warning for warning in done["warnings"])
    assert [(each["status"], each["fix"]) for each in findings(repo)] == [("fault", "Run `uptake init`.")]
    repo.init()
    assert refuses(repo) and [each["status"] for each in findings(repo)] == ["ok"]


def test_secrets_stay_out_of_checks_and_refusals(chat, repo):
    secret, handle = "ghp_" + "a1B2c3D4e5" * 3 + "a1B2c3", enforced(repo, "--command", "npm")
    assert repo.json("enforce", handle, "--adds", secret)["error"]["code"] == "bad_check"
    assert secret not in refusal(chat, f"npm login {secret}")
    assert secret not in str(repo.rows("SELECT * FROM refusal"))


def test_a_megabyte_is_still_checked(chat, repo):
    enforced(repo, "--command", "npm", "--block")
    enforced(repo, "--adds", "breakpoint(", "--block", content="No debugger.")
    assert refusal(chat, "echo a b c d e f g h i; " * 40_000 + "npm ci")
    assert reason(before(chat, "Write", file_path="a.py", content="xbreakpoint(" * 90_000 + " breakpoint()"))


def test_it_loads_no_slow_module(chat, repo):
    enforced(repo, "--command", "npm")
    source = os.path.dirname(os.path.dirname(uptake.__file__))
    code = f"import sys; sys.path.insert(0, {source!r}); import uptake.hooks.__main__"
    payload = json.dumps(chat.payload("PreToolUse", tool_name="Bash", tool_input={"command": "npm ci > a"}))
    done = repo.run(sys.executable, "-I", "-S", "-X", "importtime", "-c", code, "claude", stdin=payload)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert NPM in done.stdout
    assert loaded.isdisjoint({"typing", "dataclasses", "pathlib", "subprocess", "hashlib", "contextlib"})
