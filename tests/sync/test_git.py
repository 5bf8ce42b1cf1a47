"""`sync git`, with real clones that merge."""

import pytest

from support import sample
from support.conversation import Conversation
from support.lessons import LOCKFILE, LOCKFILE_PROMPT

ONE, TWO = "Invoices are rounded per line.", "The staging queue drops jobs after an hour."
FOLDER = ".uptake/lessons"


def share(repo):
    done = repo.data("sync", "git")
    repo.commit(message="Share lessons")
    return done


def pull(repo, other):
    return repo.run("git", "pull", "-q", "--no-rebase", "--no-edit", other.root, "main")


def only_file(repo):
    [file] = (repo.root / FOLDER).iterdir()
    return file


def rewrite(file, old, new):
    file.write_text(file.read_text().replace(old, new))


@pytest.fixture
def pair(clone):
    """Two clones that have one shared lesson, and its handle."""
    a, b = clone("a"), clone("b")
    id = a.remember(ONE, "--title", "Rounding: per line #1", "--tags", "billing,no")
    share(a)
    pull(b, a)
    assert b.recall() == [id]
    return a, b, id


def test_two_clones_each_share_a_lesson_and_a_third_has_both(clone):
    a, b = clone("a"), clone("b")
    a.init("--backend=builtin")
    a.remember(LOCKFILE)
    a.remember("I like short names.", "--scope", "personal")
    a.data("note", "No, dates are stored in UTC.", "--kind", "correction")
    a.data("wrap-up", "--dry-run")
    a.write(sample.PATH, sample.SOURCE.replace(sample.OLD, sample.NEW))
    a.data("answer", a.data("quiz")["questions"][0]["id"], sample.ANSWER)
    a.git("checkout", ".")
    anchored = b.remember(TWO, "--file", f"{sample.PATH}::{sample.SYMBOL}")
    written = share(a)["written"] + share(b)["written"]
    assert pull(a, b).returncode == 0
    assert sorted(a.git("ls-files").split()) == sorted([*written, sample.PATH])
    assert not any(text in a.git("log", "-p") for text in ("short names", "UTC", sample.ANSWER, str(a.root)))
    a.init()
    assert a.git("status", "--porcelain") == ""

    c = clone("c")
    pull(c, a)
    c.init("--backend=builtin")
    chat = Conversation(c)
    assert "2 lessons added" in chat.start().person
    told = chat.prompt(LOCKFILE_PROMPT)
    assert LOCKFILE in told.agent and "added" not in told.person
    assert c.data("sync", "git")["written"] == []
    c.write(sample.PATH, sample.SOURCE.replace(sample.OLD, sample.NEW))
    assert c.data("show", anchored)["lesson"]["stale"]


def test_a_pull_in_mid_session_needs_no_command(clone):
    a, b = clone("a"), clone("b")
    b.init("--backend=builtin")
    chat = Conversation(b)
    chat.start()
    b.settle()
    a.remember(LOCKFILE)
    share(a)
    pull(b, a)
    chat.prompt("Carry on.")
    b.settle()
    assert LOCKFILE in chat.prompt(LOCKFILE_PROMPT).agent


def test_hand_edits_deletions_and_reverts_are_honoured(pair):
    a, b, id = pair
    lesson = b.data("show", id)["lesson"]
    assert (lesson["title"], lesson["tags"]) == ("Rounding: per line #1", ["billing", "no"])
    rewrite(only_file(a), "rounded per line", "rounded once")
    edited = only_file(a).read_bytes()
    assert share(a)["received"]["revised"] == [id] and only_file(a).read_bytes() == edited
    pull(b, a)
    assert b.contents() == ["Invoices are rounded once."]
    a.git("revert", "--no-edit", "HEAD")
    pull(b, a)
    assert a.contents() == b.contents() == [ONE]
    only_file(a).unlink()
    assert share(a)["written"] == []
    pull(b, a)
    assert a.contents() == b.contents() == [] and b.recall("--status=archived") == [id]
    b.data("restore", id)
    share(b)
    pull(a, b)
    assert a.contents() == [ONE]


@pytest.mark.parametrize("how", [[], ["--purge"]])
def test_forgetting_removes_the_file(pair, how):
    a, b, id = pair
    a.data("forget", id, *how)
    assert a.data("sync", "git", "--dry-run")["removed"] and only_file(a).exists()
    assert a.contents() == [] and share(a)["removed"]
    pull(b, a)
    assert b.contents() == []


def test_two_committed_revisions_conflict_in_git_and_the_file_is_left(pair):
    a, b, id = pair
    a.data("edit", id, "Round up.")
    b.data("edit", id, "--tags", "money")
    share(a), share(b)
    assert pull(b, a).returncode == 1
    unmerged = only_file(b).read_bytes()
    assert b.data("sync", "git")["conflicts"][0]["ids"] == [id]
    assert only_file(b).read_bytes() == unmerged and b.contents() == [ONE]
    b.git("checkout", "--theirs", ".")
    assert b.data("sync", "git")["conflicts"] == [] and b.contents() == ["Round up."]


def test_a_pulled_revision_and_an_unshared_one_are_a_conflict(pair):
    a, b, id = pair
    b.data("edit", id, "Round down.")
    a.data("edit", id, "Round up.")
    share(a)
    pull(b, a)
    done = b.data("sync", "git")
    assert sorted(done["conflicts"][0]["contents"]) == ["Round down.", "Round up."] and not done["written"]
    b.data("edit", id, "Round down.")
    assert share(b)["conflicts"] == []
    pull(a, b)
    assert a.contents() == ["Round down."]


def test_another_branch_or_work_tree_neither_deletes_nor_reverts(pair):
    a, _, id = pair
    a.git("switch", "-qc", "feature")
    a.remember(TWO)
    a.data("edit", id, "Round up.")
    share(a)
    a.git("switch", "-q", "main")
    assert a.contents() == ["Round up.", TWO]
    assert len(a.data("sync", "git")["elsewhere"]) == 2 and a.git("status", "--porcelain") == ""
    a.git("merge", "-q", "feature")
    a.git("worktree", "add", "-q", "--detach", "../old", "HEAD~1")
    old = type(a)(a.root.with_name("old"), a)
    assert old.contents() == ["Round up.", TWO] and old.data("sync", "git")["written"] == []
    assert not any(a.data("sync", "git")[key] for key in ("written", "removed", "elsewhere", "conflicts"))


def test_files_as_people_save_them_load_and_broken_ones_are_named_and_left(clone, tmp_path):
    a = clone("a")
    good = (
        "---\nTitle: Retry: why #2 fails\ntags: api, limits\nanchors: [retry.py::should_retry]\n---\n\n{}\n"
    )
    forms = {"bom": "utf-8-sig", "wide": "utf-16"}
    for name, encoding in forms.items():
        a.write(f"{FOLDER}/{name}.md", good.format(f"Café {name}.").replace("\n", "\r\n").encode(encoding))
    a.write(f"{FOLDER}/plain.md", good.format("Café plain.").replace("\n", "\r"))
    a.write(f"{FOLDER}/bare.md", "Only text.")
    broken = {
        "open.md": b"---\ntitle: x\nText.",
        "yaml.md": b"---\ntags: [a\n---\nText.",
        "markers.md": b"<<<<<<< HEAD\nOne.\n=======\nTwo.\n>>>>>>> main\n",
        "latin.md": "Café.".encode("latin-1"),
        "outside.md": b"---\nanchors: [../../etc/passwd]\n---\nText.",
        "empty.md": b"",
    }
    for name, data in broken.items():
        a.write(f"{FOLDER}/{name}", data)
    (tmp_path / "private.md").write_text("Not for the agent.")
    (a.root / FOLDER / "link.md").symlink_to(tmp_path / "private.md")
    done = a.data("sync", "git")
    assert {each["file"] for each in done["skipped"]} == {f"{FOLDER}/{name}" for name in (*broken, "link.md")}
    assert all((a.root / FOLDER / name).read_bytes() == data for name, data in broken.items())
    assert a.contents() == ["Café bom.", "Café plain.", "Café wide.", "Only text."] and done["written"] == []
    for lesson in a.data("recall", "café")["lessons"]:
        assert (lesson["title"], lesson["tags"]) == ("Retry: why #2 fails", ["api", "limits"])
        assert lesson["anchors"] == [{"path": sample.PATH, "symbol": sample.SYMBOL}]


@pytest.mark.parametrize(
    "text",
    ["---\nid: x\n---\rA rule.", "Never commit\n<<<<<<< HEAD\nmarkers.", "日本語の教訓 \N{PILE OF POO}"],
)
def test_odd_lessons_survive_the_trip(clone, text):
    a, b = clone("a"), clone("b")
    id = a.remember("--content", text, "--context", 'When: it\'s "late"\n---\n# two lines', "--title", "null")
    share(a)
    pull(b, a)
    sent, arrived = (repo.data("show", id)["lesson"] for repo in (a, b))
    assert all(sent[name] == arrived[name] for name in ("content", "context", "title", "created_at"))


def test_a_linked_work_tree_keeps_the_main_checkouts_settings(pair):
    a, _, _ = pair
    a.init("--backend=builtin")
    a.data("config", "set", "questions.per_hour", "7", "--scope", "project")
    assert a.worktree().data("config", "get", "questions.per_hour")["value"] == 7


def test_a_file_that_was_never_committed_takes_no_lesson_with_it(clone):
    a = clone("a")
    a.remember(ONE)
    written = a.data("sync", "git")["written"]
    a.write(f"{FOLDER}/draft.md", TWO)
    assert a.contents() == [ONE, TWO]
    a.git("clean", "-fdq")
    assert a.contents() == [ONE] and a.data("sync", "git")["written"] == written


def test_a_file_that_is_deleted_before_its_commit_is_not_written_again(clone):
    a = clone("a")
    a.remember(ONE)
    a.data("sync", "git")
    only_file(a).unlink()
    assert a.data("sync", "git")["written"] == [] and a.contents() == []


def test_stashes_and_sparse_checkouts_delete_nothing(pair):
    _, b, _ = pair
    b.write(f"{FOLDER}/draft.md", TWO)
    b.contents()
    b.git("stash", "-u")
    b.write("other.txt", "Later.")
    b.git("stash", "-u")
    b.git("sparse-checkout", "set", "src")
    assert not (b.root / FOLDER).exists()
    assert b.contents() == [ONE, TWO] and b.data("sync", "git")["written"] == []


def test_a_rejected_pull_request_leaves_nothing_with_its_reviewer(pair):
    a, b, id = pair
    a.git("switch", "-qc", "proposal")
    a.remember(TWO)
    a.data("edit", id, "Round up.")
    share(a)
    b.git("fetch", "-q", a.root, "proposal:review")
    b.git("switch", "-q", "review")
    assert b.contents() == ["Round up.", TWO]
    b.git("switch", "-q", "main")
    b.contents()
    b.git("branch", "-D", "review")
    done = b.data("sync", "git")
    assert b.contents() == [ONE] and done["written"] == done["elsewhere"] == []


def test_a_lesson_that_was_squashed_in_and_later_deleted_does_not_come_back(clone):
    a, b = clone("a"), clone("b")
    a.git("switch", "-qc", "proposal")
    a.remember(ONE)
    share(a)
    a.git("switch", "-q", "main")
    b.git("pull", "-q", "--squash", a.root, "proposal")
    rewrite(only_file(b), "per line", "once")
    b.commit()
    only_file(b).unlink()
    b.commit()
    pull(a, b)
    assert a.contents() == []
    a.git("branch", "-D", "proposal")
    assert a.data("sync", "git")["written"] == []


def test_an_old_branch_brings_back_no_text_even_if_this_clone_never_saw_it(pair, clone):
    a, _, id = pair
    two = a.remember(TWO)
    share(a)
    a.data("edit", id, "Round up.")
    share(a)
    c = clone("c")
    pull(c, a)
    c.data("forget", two)
    share(c)
    c.git("switch", "-qc", "old", "HEAD~2")
    assert c.contents() == ["Round up."]
    assert not any(c.data("sync", "git")[key] for key in ("written", "removed"))


def test_clones_that_curate_the_same_repeat_keep_the_same_one(clone):
    a, b = clone("a"), clone("b")
    for repo in (a, b):
        repo.remember(ONE)
        share(repo)
    pull(a, b), pull(b, a)
    for repo in (a, b):
        assert repo.data("curate")["merged"]
        share(repo)
    pull(a, b), pull(b, a)
    assert a.contents() == b.contents() == [ONE]


def test_a_copy_never_displaces_its_original_and_a_folder_is_named(pair, clone):
    a, _, _ = pair
    original = only_file(a)
    copy = f"{FOLDER}/{original.stem} copy.md"
    a.commit({copy: original.read_text().replace(ONE, TWO), f"{FOLDER}/billing/tax.md": "Tax is extra."})
    c = clone("c")
    pull(c, a)
    assert {each["file"] for each in c.data("sync", "git")["skipped"]} == {copy, f"{FOLDER}/billing"}
    assert c.contents() == [ONE]


def test_a_file_that_is_written_afresh_replaces_its_lesson(pair):
    a, _, _ = pair
    only_file(a).write_text(TWO)
    assert a.contents() == [TWO] and a.data("sync", "git")["written"] == []


def test_a_checkout_does_not_tie_a_written_anchor_to_changed_code(clone):
    a = clone("a")
    a.git("config", "core.autocrlf", "true")
    a.commit({f"{FOLDER}/retry.md": f"---\nanchors: {sample.PATH}::{sample.SYMBOL}\n---\n{ONE}\n"})
    [id] = a.recall()
    a.commit({sample.PATH: sample.SOURCE.replace(sample.OLD, sample.NEW)})
    only_file(a).unlink()
    a.git("checkout", ".")
    assert b"\r\n" in only_file(a).read_bytes() and a.data("show", id)["lesson"]["stale"]


def test_a_guessed_category_rewrites_no_file(clone):
    a = clone("a")
    a.commit({f"{FOLDER}/note.md": ONE})
    a.contents()
    only_file(a).write_text("Never log a password or an API token: that is a security vulnerability.")
    assert a.data("curate")["categorised"] and a.data("sync", "git")["written"] == []


def test_a_purge_leaves_no_file_name_in_the_store(pair):
    a, _, id = pair
    a.data("forget", id, "--purge")
    share(a)
    assert a.rows("SELECT name FROM lesson_file UNION SELECT name FROM file_stamp") == []


def test_a_lesson_that_wrap_up_also_wrote_to_an_instruction_file(clone):
    a, b = clone("a"), clone("b")
    a.commit({"CLAUDE.md": "# Rules\n"})
    a.init("--backend=builtin")
    a.data("note", LOCKFILE, "--kind", "correction")
    id = a.data("wrap-up", "--dry-run")["proposals"][0]["id"]
    a.data("approve", id, "--route", "behaviour")
    share(a)
    pull(b, a)
    b.init("--backend=builtin")

    def told(repo):
        chat = Conversation(repo)
        started = chat.start()
        repo.settle()
        return started.agent + chat.prompt(LOCKFILE_PROMPT).agent

    [text] = b.contents()
    assert text in b.read("CLAUDE.md") and id not in told(b)
    b.data("edit", id, reworded := f"{text} Ask first.")
    assert reworded in told(b)
    share(b)
    pull(a, b)
    assert a.contents() == [reworded] and reworded in told(a)
    assert a.data("sync", "git")["updated"] == ["CLAUDE.md"]
    assert reworded in " ".join(a.read("CLAUDE.md").split())  # a long rule is wrapped
    assert id not in told(a)
    only_file(a).unlink()
    assert a.data("sync", "git")["updated"] == ["CLAUDE.md"] and id not in a.read("CLAUDE.md")


def test_the_files_bring_lessons_back_to_a_deleted_or_restored_store(pair):
    a, b, id = pair
    backup = (b.private / "record.db").read_bytes()
    b.data("edit", id, "Round up.")
    b.remember(TWO)
    share(b)
    (b.private / "record.db").write_bytes(backup)
    a.data("delete-data", "--yes")
    pull(a, b)
    for repo in (a, b):
        done = repo.data("sync", "git")
        assert repo.contents() == ["Round up.", TWO] and done["written"] == done["conflicts"] == []
