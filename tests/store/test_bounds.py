"""Backups, the log and control data do not pile up."""

import os
import time
from contextlib import closing

from support import sample
from support.conversation import Conversation
from uptake.core import log
from uptake.core.repo import require_repo
from uptake.store import lifecycle


def test_the_draft_of_a_backup_that_was_killed_goes_with_the_next_one(tmp_path):
    abandoned = tmp_path / "backups" / "draft-killed"
    abandoned.mkdir(parents=True)
    (abandoned / "record.db").write_bytes(b"half of it")
    with closing(lifecycle.open_store(tmp_path)) as store:
        lifecycle.back_up_if_due(store, tmp_path, time.time())
    assert lifecycle.backups(tmp_path) and not list(tmp_path.rglob("draft-*"))


def test_two_writers_that_fill_the_log_together_keep_its_entries(repo, monkeypatch):
    repo.private.mkdir()
    ours = require_repo(str(repo.root))
    monkeypatch.setattr(log, "MAX_BYTES", 300)

    def write(name):
        log.log(ours, log.LogEntry(at=1, kind="hook", name=name))

    def overtaken(*args, **how):
        file = open(*args, **how)  # noqa: SIM115
        monkeypatch.delattr(log, "open")
        write("turns the page")
        write("starts the next")
        return file

    write("x" * 230)
    monkeypatch.setattr(log, "open", overtaken, raising=False)
    write("slow")
    assert len(list(log.read_log(ours))) == 4


def test_a_removed_worktree_leaves_no_control_data(chat, repo):
    def mentions():
        rows = repo.rows("SELECT key AS k FROM state UNION ALL SELECT worktree FROM anchor_check")
        return {tree for tree in (repo, side) for row in rows if row["k"].endswith(os.fspath(tree.root))}

    repo.remember("Three tries at most.", "--file", sample.PATH)
    side = repo.worktree()
    side.write(".uptake/config.toml", "")
    Conversation(side).start()
    repo.settle()
    assert mentions() == {repo, side}
    repo.git("worktree", "remove", "--force", side.root)
    chat.start()
    repo.settle()
    assert mentions() == {repo}
