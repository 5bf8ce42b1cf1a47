"""Settings, the profile and the prompts: where they come from, and what a mistake in them does."""

import codecs

import pytest

from support import sample
from support.conversation import Conversation

SHARED = ".uptake/config.toml"


@pytest.fixture
def changed(repo, model):
    """A project that uses the model, with one uncommitted change."""
    repo.commit_sample()
    repo.init()
    repo.write(sample.PATH, sample.SOURCE.replace(sample.OLD, sample.NEW))
    return repo


def test_local_wins_over_project_which_wins_over_user(repo):
    for number, scope in enumerate(("user", "project", "local"), 2):
        repo.data("config", "set", "questions.per_hour", number, "--scope", scope)
        got = repo.data("config", "get", "questions.per_hour")
        assert (got["value"], got["origin"]) == (number, scope)
    hidden = repo.json("config", "set", "questions.per_hour", 9, "--scope", "user")
    assert "the local settings win" in hidden["warnings"][0]
    assert repo.data("config", "unset", "questions.per_hour")["value"] == 3
    assert repo.private.stat().st_mode & 0o077 == 0


def test_defaults(repo):
    documented = {
        "questions.per_hour": 1,
        "questions.min_gap_minutes": 20,
        "questions.unattended": False,
        "model.backend": "builtin",
        "model.calls_per_hour": 30,
        "model.calls_per_day": 180,
        "model.timeout_seconds": 45,
        "context.max_paths": 40,
        "context.max_chars": 40000,
    }
    assert repo.data("config", "list")["settings"].items() >= documented.items()


@pytest.mark.parametrize(
    ("key", "typed", "value"),
    [
        ("Model.Backend", "Claude", "claude"),
        ("questions.unattended", "Yes", True),
        ("project.name", '-my "café"\n', '-my "café"\n'),
        ("privacy.ignore", "fixtures/, *.dump", ["fixtures/", "*.dump"]),
    ],
)
def test_values_as_people_type_them(repo, key, typed, value):
    assert repo.data("config", "set", key, typed)["value"] == value


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (("set", "questions.per_hour", "-1"), "a whole number from 0"),
        (("set", "model.timeout_seconds", "nan"), "a number from"),
        (("set", "model.name", "caf\udce9"), "not UTF-8"),
        (("set", "model.backend", "claude", "--scope", "project"), "git pull"),
        (("get", "questions.per_huor"), "did you mean questions.per_hour?"),
        (("unset", "questions.per_huor"), "did you mean questions.per_hour?"),
    ],
)
def test_a_refusal_names_the_cause_and_writes_nothing(repo, args, cause):
    assert cause in repo.json("config", *args)["error"]["message"]
    assert not list(repo.root.rglob("config.toml"))


def test_a_misspelt_key_can_be_unset(repo):
    repo.write(SHARED, "[questions]\nPer_Hour = 2\n")
    assert "did you mean questions.per_hour?" in repo.json("config", "list")["warnings"][0]
    assert repo.json("config", "unset", "questions.Per_Hour", "--scope", "project")["warnings"] == []


def test_a_file_from_windows_keeps_its_comments_and_line_ends(repo):
    saved = codecs.BOM_UTF8 + b"# mine\r\n[questions]\r\nper_hour = 2  # enough\r\n"
    file = repo.write(SHARED, saved)
    assert repo.data("config", "get", "questions.per_hour")["value"] == 2
    repo.data("config", "set", "questions.unattended", "true", "--scope", "project")
    assert file.read_bytes() == saved + b"unattended = true\r\n"


def test_user_settings_work_outside_a_repository(repo, home):
    repo.data("config", "set", "questions.per_hour", 2, "--scope", "user", cwd=home)
    file = repo.data("config", "list", cwd=home)["files"]["user"]
    repo.write(file, "[questions\n")
    assert file in repo.json("config", "get", "questions.per_hour", cwd=home)["warnings"][0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("[questions]\nper_hour = 'two'\n", "questions.per_hour must be"),
        ("[questions\n", "line 1"),
        ("# a\n".encode("utf-16"), "UTF-8"),
        ("#" * 200_000, "too large"),
    ],
    ids=["type", "syntax", "utf-16", "large"],
)
def test_a_bad_setting_is_named_and_stops_model_calls_until_it_is_fixed(changed, model, content, cause):
    changed.write(SHARED, content)
    result = changed.json("quiz")
    assert result["degraded"] and SHARED in result["warnings"][0] and cause in result["warnings"][0]
    assert model.calls() == []
    changed.write(SHARED, "")
    assert changed.data("quiz")["questions"][0]["question"] == sample.QUESTION


def test_a_pulled_file_may_not_name_a_back_end(repo, model):
    repo.commit({SHARED: '[model]\nbackend = "claude"\n', sample.PATH: sample.SOURCE})
    assert "model.backend may be set only in local or user" in repo.json("quiz")["warnings"][0]
    assert model.calls() == []


def test_a_pulled_file_may_not_lead_out_of_the_repository(repo, home):
    (home / "other.toml").write_text("private_name = 1\n[questions]\nper_hour = 7\n")
    (repo.root / ".uptake").mkdir()
    (repo.root / SHARED).symlink_to(home / "other.toml")
    result = repo.json("config", "get", "questions.per_hour")
    assert result["data"]["value"] == 1
    assert len(result["warnings"]) == 1 and "symlink" in result["warnings"][0]


def test_nothing_is_written_through_a_pulled_symlink(repo, home):
    (repo.root / ".uptake").symlink_to(home)
    error = repo.json("config", "set", "questions.per_hour", 2, "--scope", "project")["error"]
    assert "symlink" in error["message"] and not (home / "config.toml").exists()


def test_a_pulled_file_cannot_lift_a_privacy_rule(changed):
    changed.data("config", "set", "privacy.ignore", sample.PATH, "--scope", "user")
    changed.write(SHARED, f'[privacy]\nignore = ["!{sample.PATH}"]\n')
    assert changed.data("quiz", "--dry-run")["request"] is None


def test_a_typo_does_not_lift_a_privacy_rule(changed):
    changed.write(SHARED, f'[privacy]\nignore = ["{sample.PATH}"]\n')
    Conversation(changed).start()
    changed.write(SHARED, changed.read(SHARED) + "[oops\n")
    assert changed.json("quiz")["error"]["code"] == "bad_setting"


def test_a_back_end_in_user_settings_sends_nothing_before_init(repo, model):
    repo.commit_sample()
    repo.data("config", "set", "model.backend", "claude", "--scope", "user")
    repo.data("quiz")
    assert model.calls() == []


def test_the_profile_is_reread_and_its_comments_are_not_sent(changed):
    def prompt():
        return changed.data("quiz", "--dry-run")["request"]["prompt"]

    default = prompt()
    changed.write(".uptake/profile.md", "\ufeffI know Go.\r\n<!-- an aside -->\r\n")
    sent = prompt()
    assert "\nI know Go.\n" in sent and "an aside" not in sent
    changed.write(".uptake/profile.md", "\n<!-- nothing yet -->\n")
    assert prompt() == default
