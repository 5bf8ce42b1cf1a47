"""What counts as a lesson in a description."""

import pytest

from uptake.exchange.pull_requests.findings import findings

FACT = "A retry without an idempotency key buys the label twice."
WRAPPED = FACT.replace(" key ", " key\n")
OTHER = "The carrier rounds every weight up to a whole pound."


def kept(body, *templates):
    return [each.text for each in findings(body, templates) if not each.left_out]


@pytest.mark.parametrize(
    "body",
    [
        f"LEARNING: {FACT}",
        f"Adds retries.\nLEARNING: {FACT}\nFixes #12",
        f"- [x] Tests added\n- [x] LEARNING: {FACT}",
        f"## Notes\n- Adds retries\n- **Learning:** {FACT}",
        f"LEARNING: {FACT} <!-- one sentence -->",
        f"LEARNING:\n- {FACT}",
        f"## Learnings\n- LEARNING: {FACT}",
        f"## Why\n- {FACT}\n- Adds a retry to each of the carrier's calls\n- [x] I have read the whole guide",
        f"Why?\n---\n<!-- Say why. --> {FACT}",
        f"### 🐛 Root cause (confirmed)\n\n{FACT}\n\nThat is also what the log of the sandbox shows.\n",
        f"**Root cause:** {FACT}\n**Fix:** Send a key with every one of the calls.",
        f"**Root Cause**\n\n{FACT}\n\n**Fix**\n\n- Send a key with every one of the calls.",
        f"## Summary\n- Sends a key with every one of the calls\n- Gotcha: {FACT}",
        f"## Lessons learned\n### Carriers\n{WRAPPED}\n## Tests\n- Ran them all",
        f"<details><details>x</details>\n\nLEARNING: Theirs.\n</details>\n\nLEARNING: {FACT}",
        f"Two things that we learned on the way:\n\n1. {FACT}\n\n## Tests\n- Ran them all",
        f"## What this does / why we need it:\n{FACT}",
        f"Mind the `<!--` here.\n\nLEARNING: {FACT}",
    ],
)
def test_a_finding(body):
    assert kept(body) == [FACT]


@pytest.mark.parametrize(
    "body",
    [
        "",
        f"<!--\nLEARNING: {FACT}\n-->",
        f"Text <!-- never closed\n\nLEARNING: {FACT}",
        f"```\nLEARNING: {FACT}\n```",
        f"> LEARNING: {FACT}",
        f"<details>\n<summary>Release notes</summary>\n\n## Gotchas\n- {FACT}\n</details>",
        "LEARNING: <what surprised you>\n\n## Learnings\n- None\n- N/A\n-\n",
        "## Learnings\n- [ ] I added what I learned to the guide",
        "## Summary\n- Retries each call to the carrier three times\n\n## Test plan\n- Ran the whole suite",
        "## Motivation\nWhy is this change required? What problem does it solve?",
        "## Motivation\nExplain the context, and what you are trying to do here.",
        "## Why\nThis PR makes every call to the carrier safe to repeat.",
        "## Why\nSee https://example.com/a/b/c/d/e/f/g and example/parcel#12.",
        "**Root cause:**\n- Found and fixed",
        "## Root cause\n\n## Fix\nSend a key with every one of the calls.",
        "## Machine learning\n- The ranker is retrained every single night",
    ],
)
def test_no_finding(body):
    assert kept(body) == []


def test_each_point_is_a_lesson_but_a_sentence_keeps_its_list():
    assert kept(f"## Gotchas\n1. {FACT}\n2. {OTHER}") == [FACT, OTHER]
    lead = "Labels were bought twice for these reasons:"
    assert kept(f"## Cause\n{lead}\n- no key\n- a retry") == [f"{lead}\n- no key\n- a retry"]


def test_a_discovery_counts_in_any_section():
    found = "It turns out that the carrier rounds every weight up."
    assert kept(f"## Summary\nAdds a scale.\n\n{found}") == [found]


def test_the_templates_own_words_are_no_finding():
    template = f"## Root cause\n_One or two sentences on the underlying fault._\n\nLEARNING: {OTHER}\n"
    assert len(kept(template)) == 2
    assert kept(f"{template}\nLEARNING: {FACT}", template) == [FACT]


def test_the_steps_of_a_cause_are_one_lesson():
    steps = ("The page reads the database", "The job starts none", "This caused the page tests to fail")
    assert kept("## Root cause\n" + "".join(f"- {step}\n" for step in steps)) == [". ".join(steps)]


def test_a_point_that_leans_on_the_one_before_stays_with_it():
    body = f"## Gotchas\n- {FACT}\n- This is why labels were bought twice.\n- {OTHER}"
    assert kept(body) == [f"{FACT} This is why labels were bought twice.", OTHER]
