"""What `curate` makes of two similar lessons."""

import pytest

from uptake.lessons import edit
from uptake.lessons.categories import categorise
from uptake.lessons.curation.run import curate
from uptake.lessons.drafts import LessonDraft
from uptake.project import Project

NOW = 1_800_000_000


def outcome(repo, a, b):
    with Project.at(repo.root) as project:
        for each in (a, b):
            edit.remember(project, each if isinstance(each, LessonDraft) else LessonDraft(each), NOW)
        report = curate(project, NOW, dry_run=False)
    return [kind for kind in ("merged", "suggested", "conflicts") for _ in getattr(report, kind)]


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Force pushes are allowed on main.", "Force pushes are not allowed on main."),
        ("Always run migrations before a deploy.", "Never run migrations before a deploy."),
        ("Use pnpm instead of npm.", "Use npm instead of pnpm."),
        ("Set the timeout to 30 seconds.", "Set the timeout to 300 seconds."),
        ("timeout 30", "timeout 300"),
        ("Set the timeout to 30 seconds.", "Set the timeout to 30 minutes."),
        ("The lookup returns -1 for a missing key.", "The lookup returns 1 for a missing key."),
        ("Retry 3 times and wait 5 seconds.", "Retry 5 times and wait 3 seconds."),
        ("Flush when size >= limit.", "Flush when size <= limit."),
        ("The header is required on internal calls.", "The header is optional on internal calls."),
        ("Flags override the config file.", "The config file overrides flags."),
        ("Set the log level to debug.", "Set the log level to warning."),
        ("You can rename a bucket.", "You can\u2019t rename a bucket."),
        ("Store uploads in S3.", "Store uploads on the local disk."),
        ("Sessions are kept in Redis, which all nodes share.", "Sessions are kept in cookies."),
        ("Use Moshi for JSON.", "Use Gson for JSON."),
        ("Mock the tax service in tests.", "Tests should call the real tax service."),
        ("Never squash commits on main.", "Squash commits on main, not tags."),
        ("Retry when the cache is warm.", "Retry when the cache is not warm."),
        ("生产环境可以直接修改配置。", "生产环境不可以直接修改配置。"),
    ],
)
def test_a_contradiction_is_a_conflict_and_nothing_else(repo, a, b):
    assert outcome(repo, a, b) == ["conflicts"]


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Always pin the base image.", "always  pin the base image"),
        ("Jest timers do not advance promises.", "Note: Jest timers don't advance promises."),
        ("Keep the café menu\nin one file.", "Keep the cafe\u0301 menu in one file."),
    ],
)
def test_the_same_words_are_merged(repo, a, b):
    assert outcome(repo, a, b) == ["merged"]


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Search the tree with grep -r.", "Search the tree with grep -R."),
        ("Get returns the cached value.", "get returns the cached value."),
        ("Persist records with save", "Persist records with save!"),
        ("Stage changes with git add .", "Stage changes with git add"),
        ("Copy the build with rsync dist/ host:", "Copy the build with rsync dist host:"),
        ('Join the fields with "  " always.', 'Join the fields with " " always.'),
        ("if ready:\n  start()\nstop()", "if ready:\n  start()\n  stop()"),
        ("The parser is written in C++.", "The parser is written in C."),
        ("Run the linter before the tests.", "Run the tests after the linter."),
        ("Flags override the config file.", "The config file is overridden by flags."),
        ("The header is required on calls.", "The header is not optional on calls."),
        ("Use pnpm instead of npm.", "Use pnpm, not npm."),
        ("Never log access tokens.", "Access tokens must not be written to logs."),
        ("The printer only accepts ZPL.", "The printer accepts ZPL and nothing else."),
        ("Previews crash when the cache is not warm.", "Previews crash with a cold cache, so warm it."),
        ("Store uploads in S3.", "Store uploads in the S3 bucket."),
        ("Kafka only orders messages within a partition.", "Message order in Kafka holds per partition."),
        (LessonDraft("Restart the pool first.", context="On Linux"), LessonDraft("Restart the pool first")),
        (
            LessonDraft("This is not thread-safe.", anchors=[{"path": "a/"}]),
            LessonDraft("This is not thread-safe", anchors=[{"path": "b/"}]),
        ),
        (LessonDraft("Restart the pool first.", topic="a"), LessonDraft("Restart the pool first", topic="b")),
    ],
)
def test_any_doubt_makes_it_a_suggestion(repo, a, b):
    assert outcome(repo, a, b) == ["suggested"]


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Enable verbose request logging in staging.", "Disable verbose request logging in production."),
        ("The orders table is partitioned by month.", "The events table is partitioned by month."),
        ("Never commit the lock file.", "Thumbnails come from the image proxy."),
        ("Store uploads in S3 in production.", "Store uploads on the local disk during development."),
        ("Logs are stored in Loki.", "Logs are stored as compact JSON lines."),
        ("Use Moshi for JSON.", "Use Jsoup for HTML."),
        ("???", "!!!"),
    ],
)
def test_lessons_about_different_things_are_left_alone(repo, a, b):
    assert outcome(repo, a, b) == []


def test_the_thresholds_are_settings(repo):
    repo.private.mkdir()
    repo.configure({"curation.jaccard": 1, "curation.containment": 1, "curation.rare_words": 1})
    assert (
        outcome(repo, "Kafka orders messages within a partition.", "Kafka orders events per partition.") == []
    )


def test_the_semantic_extra_nominates_a_paraphrase_with_few_words_in_common(repo, semantic):
    texts = ["Git does not track empty directories.", "An empty folder will not be committed by git."]
    repo.load([*texts, "Invoices are numbered yearly."])
    assert [pair["contents"] for pair in repo.data("curate")["suggested"]] == [texts]
    repo.configure({"search.semantic": False})
    assert repo.data("curate")["suggested"] == []


def test_a_conflict_is_found_among_thousands_that_share_a_template(repo):
    texts = [
        f"Shard {number % 50} of cluster {number // 50} is drained on release." for number in range(2000)
    ]
    denial = "Shard 7 of cluster 3 is not drained on release."
    repo.load([*texts, denial])
    found = repo.data("curate")
    assert [pair["contents"] for pair in found["conflicts"]] == [[texts[157], denial]]
    assert found["merged"] == found["suggested"] == []


@pytest.mark.parametrize(
    ("text", "category"),
    [
        ("Never log passwords.", "security"),
        ("Batching took the import from 40 s to 2 s.", "performance_insights"),
        ("The legacy cart should be removed.", "technical_debt"),
        ("Handlers go through the service layer.", "architecture_patterns"),
        ("Prefer small commits.", "best_practices"),
        ("The client silently drops the body.", "gotchas"),
        ("The pager leaks its file handle.", "gotchas"),
        ("The worker has a memory leak.", "performance_insights"),
        ("", "gotchas"),
    ],
)
def test_rules_categorise(text, category):
    assert categorise(text) == category
