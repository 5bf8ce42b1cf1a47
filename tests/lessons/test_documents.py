"""Long lessons: their gist, the files that they name, and how they are found."""

import json

import pytest

from support import sample
from support.conversation import Conversation
from uptake.text.gist import CHARS, gist_of

FILLER = "The team went through the logs of that week, and wrote down each thing that it tried.\n" * 30
ADVICE = "Send an idempotency key with every charge."
CAUSE = "The gateway times out after it has taken the money."
PATH = "docs/solutions/billing/double-charge.md"
PROMPT = "customers are charged twice when the gateway times out"


def document(title="Customers are charged twice", more="", advice=ADVICE):
    sections = (
        f"## Problem\n\n{FILLER}\n## Root Cause\n\n{CAUSE}\n\n## Solution\n\n{advice}\n\n## Notes\n\n{more}"
    )
    return f"---\ntitle: {title}\nsymptoms:\n  - The gateway times out\n---\n{sections}\n"


@pytest.fixture
def home_of_documents(repo):
    repo.commit_sample()
    repo.init("--backend=builtin")
    repo.configure({"curation.auto": False})
    return repo


def bring(repo, files):
    repo.commit(files)
    repo.data("import")
    return {each["source_file"]: each for each in repo.data("recall", "--limit=1000")["lessons"]}


@pytest.mark.parametrize(
    ("body", "front", "gist"),
    [
        (
            "## Why\nIt leaks.\n## Guidance\n- Close it\n- [Log](http://x) it",
            "",
            "Close it. Log it. Why: It leaks.",
        ),
        ("## Fix\nRun:\n```sh\nmake clean\n```", "", "Run: `make clean`."),
        ("## Fix\nAfter:\n```py\n# Why\nb\n```\n| a |\nPin it.", "", "Pin it."),
        ("**Problem:** It hangs.\n**Solution:** Flush\nfirst.", "", "Flush first. Why: It hangs."),
        ("## Solution\n### Step 1: Take the lock first\n### Details\n", "", "Take the lock first."),
        ("## Solution\nMuch.", "Severity: low\nKey insight: Lock it", "Lock it."),
        ("# Pools\n\nClose every pool.", "", "Close every pool."),
        ("```\na\nb\n```", "", "``` a b ```"),
    ],
)
def test_a_gist_is_the_advice_and_its_reason(body, front, gist):
    assert gist_of(body, front) == gist


@pytest.mark.parametrize(
    "text",
    [" ".join(f"Try it {n} times." for n in range(500)), "word " * 5000, "字" * 5000, "[" * 5000],
    ids=range(4),
)
def test_a_gist_is_a_few_hundred_characters(text):
    assert 100 < len(gist_of(f"## Solution\n{text}\n## Problem\nSo. {text}")) <= CHARS + 10


def test_a_note_has_the_id_the_gist_and_the_file_or_else_the_command(home_of_documents):
    repo = home_of_documents
    id = bring(repo, {PATH: document()})[PATH]["id"]
    told = Conversation(repo).prompt(PROMPT)
    assert told.lessons == [id] and len(told.agent) < 700
    assert f"{ADVICE} Why: {CAUSE} ({PATH} has the rest.)" in told.agent

    typed = repo.remember(f"Kiosk printers jam on glossy brochures. {FILLER}")
    told = Conversation(repo).prompt("the kiosk printer jams on a glossy brochure")
    assert "Kiosk printers jam" in told.agent and f"`uptake show {typed}` has the rest" in told.agent


@pytest.mark.parametrize(
    ("written", "is_taken"), [("Make charges repeatable.", True), ("Long. " * 100, False)]
)
def test_a_model_improves_the_gist_until_the_text_changes(repo, model, written, is_taken):
    id = bring(repo, {PATH: document()})[PATH]["id"]
    model.script("preparing", {"lessons": [{"id": id, "category": "gotchas", "cues": [], "gist": written}]})
    repo.init()
    chat = Conversation(repo)
    chat.start()
    chat.settle()
    (call,) = model.calls("preparing")
    assert ADVICE in str(call)  # though it comes late in the document
    assert (written if is_taken else ADVICE) in chat.prompt(PROMPT).agent
    repo.configure({"model.backend": "builtin"})  # or the same reply might come again first
    edited = bring(repo, {PATH: document(advice="Ask the gateway first.")})[PATH]
    assert edited["gist"].startswith("Ask the gateway first.")


def test_documents_do_not_take_a_short_lessons_place(home_of_documents):
    repo = home_of_documents
    short = repo.remember("When the gateway times out, customers may be charged twice.")
    bring(repo, {f"docs/solutions/a/{n}.md": document(more=f"{n}") for n in range(3)})
    assert Conversation(repo).prompt(PROMPT).lessons[0] == short


def test_a_long_pinned_lesson_is_briefed_whole(home_of_documents):
    home_of_documents.remember(f"{FILLER[:1600]} Never deploy on Friday.", "--tags=pinned")
    assert "Never deploy on Friday." in Conversation(home_of_documents).start().agent


@pytest.mark.parametrize(
    ("naming", "symbol"), [(f"See {sample.PATH}:12.", None), (f"Call `{sample.SYMBOL}()`.", sample.SYMBOL)]
)
def test_what_it_names_brings_it_and_never_makes_it_stale(home_of_documents, naming, symbol):
    repo = home_of_documents
    lesson = bring(
        repo, {PATH: document(more=f"{naming} Not missing.py or https://x.io/other.py"), "other.py": ""}
    )[PATH]
    assert lesson["anchors"] == [{"path": sample.PATH, "symbol": symbol, "mentioned": True}]
    repo.commit({sample.PATH: "changed = True\n"})
    assert Conversation(repo).read().lessons == [lesson["id"]]
    (repo.root / sample.PATH).unlink()
    assert Conversation(repo).prompt(PROMPT).lessons == [lesson["id"]]
    assert repo.recall("--status=stale") == []


def test_an_end_of_a_path_counts_only_if_one_file_has_it(home_of_documents):
    files = dict.fromkeys(["a/pool.py", "a/util.py", "b/util.py", "app/[id]/my page.tsx"], "")
    text = document(more="See pool.py, util.py and `app/[id]/my page.tsx`.")
    anchors = bring(home_of_documents, files | {PATH: text})[PATH]["anchors"]
    assert [anchor["path"] for anchor in anchors] == ["a/pool.py", "app/[id]/my page.tsx"]


def test_mentions_follow_an_edit(home_of_documents):
    repo = home_of_documents
    id = repo.remember(f"Keep {sample.PATH} free of imports.")
    assert Conversation(repo).read().lessons == [id]
    repo.data("edit", id, "Keep it free of imports.")
    assert Conversation(repo).read().lessons == []


def test_a_file_that_dozens_name_brings_the_two_most_about_it_once(home_of_documents):
    repo = home_of_documents
    files = {f"docs/solutions/a/{n}.md": document(f"Case {n}", f"{n} {sample.PATH}") for n in range(30)}
    best = bring(repo, files | {PATH: document(more=f"{sample.PATH} " * 5)})[PATH]["id"]
    chat = Conversation(repo)
    given = chat.read().lessons
    assert len(given) == 2 and given[0] == best
    assert chat.read().lessons == []


def test_the_title_outweighs_the_body_and_long_unrelated_text_brings_nothing(home_of_documents):
    repo, other = home_of_documents, "docs/solutions/billing/other.md"
    found = bring(repo, {PATH: document("Refund rounding"), other: document("Other", "Refund rounding too.")})
    assert repo.recall("refund rounding") == [found[PATH]["id"], found[other]["id"]]
    unrelated = " ".join(f"topic{n}x" for n in range(60))
    assert Conversation(repo).prompt(f"{unrelated} refund logs week team gateway").lessons == []


def test_a_purge_leaves_no_word_of_a_document(home_of_documents):
    repo = home_of_documents
    id = repo.remember(f"{FILLER} The xylophonic quokka guards {sample.PATH}.")
    assert repo.recall("xylophonic") == [id]
    repo.data("forget", id, "--purge")
    assert b"ylophon" not in (repo.private / "record.db").read_bytes()
    assert repo.rows("SELECT * FROM search_document_term") == repo.rows("SELECT * FROM mention") == []


def test_a_very_long_document_travels_by_export_and_by_git(home_of_documents, make_repo):
    repo = home_of_documents
    content = bring(repo, {PATH: document(more=FILLER * 20)})[PATH]["content"]
    assert len(content) > 50_000
    exported = repo.uptake("export", "--to", "jsonl").stdout
    (file,) = repo.data("sync", "git")["written"]
    by_export, by_git = make_repo("by-export"), make_repo("by-git")
    by_export.data("import", "-", stdin=exported)
    by_git.commit({file: repo.read(file)})
    by_git.data("sync", "git")
    for other in (by_export, by_git):
        (lesson,) = other.data("recall", "idempotency")["lessons"]
        assert (lesson["content"], lesson["source_file"]) == (content, PATH) and ADVICE in lesson["gist"]


def test_what_an_older_version_imported_gains_its_gist_file_and_anchors(home_of_documents):
    repo = home_of_documents
    id = bring(repo, {PATH: document(more=sample.PATH)})[PATH]["id"]
    # As the migration leaves it.
    for change in (
        "UPDATE lesson SET gist = NULL, mentions = NULL, source_file = NULL",
        "DELETE FROM mention",
        "DELETE FROM search_document",
        "DELETE FROM search_document_term",
    ):
        repo.rows(change)
    (lesson,) = repo.data("recall", "idempotency")["lessons"]
    assert (lesson["id"], lesson["source_file"]) == (id, PATH) and ADVICE in lesson["gist"]
    assert f"{PATH} has the rest" in Conversation(repo).read().agent


def test_a_glob_anchor_brings_its_lesson_for_any_file_that_it_covers(home_of_documents):
    repo = home_of_documents
    repo.remember("Annotate every function.")
    header, lesson, *_ = map(json.loads, repo.uptake("export", "--to", "jsonl").stdout.splitlines())
    anchored = {
        "anchors": [{"path": "*.py", "glob": "1"}],
        "parent": lesson["revision"],
        "revision": "f" * 32,
    }
    repo.data("import", "-", stdin=f"{json.dumps(header)}\n{json.dumps(lesson | anchored)}\n")
    assert Conversation(repo).read().lessons == [lesson["handle"]]
    assert repo.recall("--status=stale") == []
