import json

PROFILE = ".uptake/profile.md"


def test_what_was_changed_in_learning_moments_is_carried_over(repo, samples):
    repo.init("--backend", "builtin")
    assert repo.data("import", samples / "learning-moments")["settings"] == {
        "questions.per_hour": 12,
        "questions.min_gap_minutes": 0,
        "model.calls_per_hour": 30,
        "privacy.ignore": ["vendor/**"],
        "model.names.grading": "sonnet",
    }
    assert "paused in 1 session" in repo.uptake("status").stdout
    assert "retries and timeouts" in repo.read(PROFILE) and repo.git("status", "--short") == ""

    repo.data("resume")
    repo.data("config", "unset", "questions.per_hour")
    assert repo.data("import", samples / "learning-moments")["also_imported"] == {}


def test_what_the_person_has_set_stays(repo, samples):
    repo.init("--backend", "builtin")
    repo.configure({"questions.per_hour": 1, "privacy.ignore": ["mine/"], "model.backend": "codex"})
    repo.write(PROFILE, "My own words.")
    settings = repo.data("import", samples / "learning-moments")["settings"]
    assert settings.keys() == {"questions.min_gap_minutes", "model.calls_per_hour", "privacy.ignore"}
    assert settings["privacy.ignore"] == ["mine/", "vendor/**"] and repo.read(PROFILE) == "My own words."


def test_a_profile_is_not_put_where_a_team_would_see_it(repo, samples):
    repo.init("--backend", "builtin", "--shared")
    [skipped] = repo.data("import", samples / "learning-moments/profile.md")["skipped"]
    assert "shared through git" in skipped["reason"] and "retries" not in repo.read(PROFILE)


def test_lcs_settings(repo, samples):
    assert repo.data("import", samples / "lcs/init-default.config.json")["settings"] == {}
    assert repo.data("import", samples / "lcs")["settings"] == {
        "project.name": "parcel",
        "select.budget": 400,
        "privacy.ignore": ["**/*customer-exports*"],
    }
    source = "def refund():\n    return 1\n"
    repo.commit({"data/old-customer-exports/refund.py": source, "refund.py": source})
    output = repo.uptake("select", "--focus", "refund").stdout
    assert "refund.py" in output and "customer-exports" not in output


def test_nothing_loosens_privacy_or_leads_outside(repo):
    given = {
        "workspace": "../other",
        "selection": {"maxChunks": -1},
        "memory": {"autoRemember": True},
        "security": {
            "ignoreSensitiveFiles": False,
            "redactSensitiveContent": False,
            "allowSensitivePaths": [".env"],
            "extraSensitivePathFragments": ["!.env"],
        },
        "safety": {"requirePlanForWrite": True},
    }
    data = repo.data("import", "-", stdin=json.dumps(given))
    assert (data["settings"], len(data["skipped"])) == ({"safety.require_plan": True}, 7)


def test_solokits_curation_settings(repo):
    repo.write(".session/config.json", json.dumps({"curation": {"auto_curate": False, "frequency": 5}}))
    assert repo.data("import", ".session")["settings"] == {"curation.auto": False}
