"""Nothing of the person's is replaced without --force."""

import json
import shutil
import subprocess
import sys

import pytest

SARIF = {
    "version": "2.1.0",
    "runs": [
        {"tool": {"driver": {"name": "scan"}}, "results": [{"ruleId": "S1", "message": {"text": "Weak"}}]}
    ],
}
COMMANDS = {
    "report": ("report",),
    "readme": ("readme",),
    "findings": ("ingest-security", "--input", "scan.json"),
    **{form: ("export", "--to", form) for form in ("jsonl", "csv", "anki", "engram")},
}
OUT = "out.file"
every_command = pytest.mark.parametrize("name", COMMANDS)


@pytest.fixture
def write(repo):
    """Runs a command, and gives the code of its error, if any."""
    repo.commit({"cart.py": "def total(prices):\n    return sum(prices)\n", "scan.json": json.dumps(SARIF)})
    repo.remember("Totals are whole cents.")

    def run(name, *more, output=OUT):
        return (repo.json(*COMMANDS[name], "--output", str(output), *more).get("error") or {}).get("code")

    return run


@every_command
def test_only_its_own_unedited_output_is_replaced(write, repo, name):
    file = repo.write(OUT, "<h1>Mine</h1>\n")
    assert (write(name), file.read_text()) == ("not_ours", "<h1>Mine</h1>\n")
    assert write(name, "--force") is None
    repo.remember("Prices never go below zero.")
    assert write(name) is None
    edited = file.read_bytes() + b"My note\n"
    file.write_bytes(edited)
    assert (write(name), file.read_bytes()) == ("not_ours", edited)


@pytest.mark.parametrize(
    ("name", "word"), [("report", "cents"), ("findings", "Weak"), ("jsonl", "cents"), ("engram", "cents")]
)
def test_one_changed_word_counts_as_an_edit(write, repo, name, word):
    write(name)
    repo.write(OUT, repo.read(OUT).replace(word, "other"))
    assert write(name) == "not_ours"


def test_one_kind_of_output_does_not_replace_another(write):
    write("jsonl")
    assert {write(name) for name in COMMANDS if name != "jsonl"} == {"not_ours"}


@pytest.mark.parametrize("name", ["jsonl", "engram", "anki"])
def test_an_export_with_a_lesson_that_is_now_missing_is_kept(write, repo, home, name):
    repo.remember("Prefer short names.", "--scope", "personal")
    write(name)
    before = (repo.root / OUT).read_bytes()
    shutil.rmtree(home / ".local/share/uptake")
    assert (write(name), (repo.root / OUT).read_bytes()) == ("not_ours", before)


def test_an_export_can_be_replaced_once_it_is_imported(write, repo, home):
    repo.remember("Prefer short names.", "--scope", "personal")
    write("jsonl")
    shutil.rmtree(home / ".local/share/uptake")
    repo.data("import", OUT)
    assert write("jsonl") is None


@pytest.mark.parametrize("name", ["jsonl", "engram"])
def test_what_was_purged_is_no_loss(write, repo, name):
    lesson = repo.remember("The launch is on Monday.")
    write(name)
    repo.data("forget", lesson, "--purge")
    assert write(name) is None
    assert "Monday" not in repo.read(OUT)


def test_no_table_is_written_if_one_is_refused(write, repo):
    repo.write("study/questions.csv", "mine\n")
    assert write("csv", output="study") == "not_ours"
    assert [file.name for file in (repo.root / "study").iterdir()] == ["questions.csv"]


def test_a_link_is_judged_by_where_it_leads(write, repo, home):
    (repo.root / OUT).symlink_to(home / "mine")
    assert write("jsonl") == "not_ours"
    (home / "mine").write_text("mine")
    assert write("jsonl") == "not_ours"
    (home / "mine").write_text("")  # as mktemp leaves it
    assert write("jsonl") is None
    assert (repo.root / OUT).is_symlink()
    (home / "mine").chmod(0o400)
    assert write("jsonl") == "not_ours"


@pytest.mark.parametrize("name", ["report", "readme", "findings", "jsonl"])
def test_not_even_force_replaces_the_store_or_the_repository(write, repo, home, name):
    (repo.root / "link").symlink_to(repo.private / "record.db")
    for target in ("link", ".git/config", ".git/refs/heads/new", home / ".local/share/uptake/record.db"):
        assert write(name, "--force", output=target) == "bad_output"


def test_a_log_behind_dev_stdout_is_kept(write, repo):
    log = repo.write("log", "earlier\n")
    with log.open("a") as out:
        command = [sys.executable, "-I", "-m", "uptake", "readme", "--output", "/dev/stdout", "--force"]
        done = subprocess.run(command, cwd=repo.root, stdout=out, stderr=subprocess.PIPE)
    assert (done.returncode, log.read_text()) == (1, "earlier\n")
