"""Privacy rules cover the files that uptake reads for its own ends, and hold for every front end."""

import pytest

from support import sample
from support.mcp_client import serving
from uptake import UptakeError, open_project

LESSON = ".uptake/lessons/feeding.md"
BROKEN = '[privacy]\nignore = ["clients/"]\n[questions]\nper_hour = two\n'


@pytest.mark.parametrize("name", ["profile.md", "prompts/selection.md"])
def test_a_private_profile_or_prompt_is_not_sent(repo, model, name):
    repo.commit_sample()
    repo.init()
    repo.write(f".uptake/{name}", "I keep a quokka.")
    repo.write(sample.PATH, sample.SOURCE.replace(sample.OLD, sample.NEW))
    assert "quokka" in repo.uptake("quiz", "--dry-run").stdout
    repo.configure({"privacy.ignore": [f".uptake/{name}"]})
    repo.data("quiz")
    assert model.calls() and not any("quokka" in call.stdin for call in model.calls())


@pytest.mark.parametrize("ending", ["\n", ""])
def test_a_proposal_shows_no_line_of_a_private_instruction_file(repo, ending):
    repo.commit({"CLAUDE.md": f"# Ours\n\nI keep a quokka.{ending}"})
    repo.init("--backend=builtin")
    repo.configure({"privacy.ignore": ["CLAUDE.md"]})
    repo.remember("Never push to main.", "--propose")
    shown = repo.uptake("wrap-up", "--dry-run").stdout
    assert "+- Never push to main." in shown and "quokka" not in shown


def test_a_private_lesson_file_is_read_only_once_its_rule_has_gone(repo):
    repo.configure({"privacy.ignore": ["feeding.md"]})
    repo.commit({LESSON: "Feed the quokka at noon."})
    assert repo.recall() == []
    assert "A privacy rule covers it" in str(repo.json("sync", "git"))
    repo.configure({"privacy.ignore": []})
    assert len(repo.recall()) == 1


@pytest.fixture
def broken(repo):
    repo.commit_sample()
    repo.init("--backend=builtin")
    repo.commit({"clients/acme.py": "def quokka(n):\n    return n >= 5\n", LESSON: "Feed the quokka."})
    repo.write(".uptake/config.toml", BROKEN)
    return repo


def test_mcp_reads_nothing_under_broken_rules(broken):
    with serving(broken.root) as server:
        for tool, given in {"select_context": {"focus": "acme"}, "teach": {}, "get_question": {}}.items():
            assert "no file is read" in server.error(tool, **given)
        assert server.recall() == []


def test_the_api_reads_nothing_under_broken_rules(broken):
    with open_project(broken.root) as project:
        assert project.recall() == []
        with pytest.raises(UptakeError, match="no file is read"):
            project.remember("Five is the limit.", files=["clients/acme.py::quokka"])


def test_an_earlier_question_is_not_sent_once_its_file_is_private(repo, model):
    repo.commit_sample()
    repo.init()
    repo.data("quiz", "HEAD")
    repo.commit({"other.py": sample.SOURCE.replace("should_retry", "may_repeat").replace("500", "400")})
    assert sample.QUESTION in repo.uptake("quiz", "HEAD", "--dry-run").stdout
    repo.configure({"privacy.ignore": [sample.PATH]})
    shown = repo.uptake("quiz", "HEAD", "--dry-run").stdout
    assert "may_repeat" in shown and sample.QUESTION not in shown
