import re
import shlex
from pathlib import Path

import click
import pytest

from scripts import reference
from uptake.cli.main import uptake
from uptake.core.options import OPTIONS

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
OTHER_PROGRAMS_FLAGS = {"--ephemeral", "--filter"}
OTHER_TOOLS_SETTINGS = {"curation.auto_curate", "curation.similarity_threshold"}


def parts_of(command):
    context = click.Context(command)
    names = command.list_commands(context) if isinstance(command, click.Group) else []
    return {name: command.get_command(context, name) for name in names}


def flags_of(command):
    options = [p for p in command.get_params(click.Context(command)) if isinstance(p, click.Option)]
    return {flag: option for option in options for flag in option.opts + option.secondary_opts}


def every_flag(command):
    return set(flags_of(command)).union(*map(every_flag, parts_of(command).values()))


def faults_of_line(line):
    """What the words after `uptake` name that does not exist. Words in capitals stand for the reader's."""
    words = [word.strip("[]") for word in shlex.split(line, comments=True)]
    command = uptake
    while words and parts_of(command) and words[0][0].islower():
        if not (command := parts_of(command).get(name := words.pop(0))):
            yield name
            return
    for word, value in zip(words, [*words[1:], ""], strict=False):
        if word.startswith("--"):
            option = flags_of(command).get(word)
            if not option or (value.islower() and value not in getattr(option.type, "choices", [value])):
                yield f"{word} {value}".strip()
    if command in parts_of(parts_of(uptake)["config"]).values() and words and words[0].islower():
        yield from {words[0]} - OPTIONS.keys()


def faults(text):
    """The commands, flags, choices, settings and slash commands in a page that uptake does not have."""
    spans = re.findall(r"`([^`]+)`", FENCE.sub("", text))
    scripts = [body for language, body in FENCE.findall(text) if language in ("sh", "console")]
    scripts += [*re.findall(r"^    (uptake .+)", text, re.MULTILINE), *spans]
    typed = r"(?:^|[$|] |\$\()(?:uptake|scripts/run) ([-a-z][^|<>)\n]*)"
    lines = [line for script in scripts for line in re.findall(typed, script, re.MULTILINE)]
    lines += [span for span in spans if span.split()[0] in parts_of(uptake) and "|" not in span]
    found = {fault for line in lines for fault in faults_of_line(line)}

    flags = {flag for span in spans if span.startswith("--") for flag in re.findall(r"--[a-z-]+", span)}
    found |= flags - every_flag(uptake) - OTHER_PROGRAMS_FLAGS

    sections = "|".join({key.partition(".")[0] for key in OPTIONS})
    keys = {key[1] for span in spans if (key := re.match(rf"((?:{sections})(?:\.[a-z_]+)+)(?: =|$)", span))}
    found |= keys - OPTIONS.keys() - OTHER_TOOLS_SETTINGS

    slashes = {path.stem for path in ROOT.glob("plugin/commands/*.md")}
    return found | set(re.findall(r"(?:/uptake:|\$uptake-)([a-z][a-z-]*)", text)) - slashes


def test_the_reference_pages_match_the_source():
    for path, text in reference.pages().items():
        assert path.read_text("utf-8") == text, "Run: python scripts/reference.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_what_a_page_names_exists(page):
    assert faults(page.read_text("utf-8")) == set()


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("`uptake quizz`", "quizz"),
        ("```sh\ngit diff | uptake sync svn   # later\n```", "svn"),
        ("`uptake review --symbols`", "--symbols"),
        ("`export --to xml`", "--to xml"),
        ("`--no-such-flag`", "--no-such-flag"),
        ("`uptake config set question.per_hour 2`", "question.per_hour"),
        ("`questions.per_day`", "questions.per_day"),
        ("`/uptake:exam`", "exam"),
    ],
)
def test_a_name_that_does_not_exist_is_noticed(text, fault):
    assert faults(text) == {fault}


def test_links_lead_to_a_page_and_one_of_its_headings():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "benchmarks/README.md"]:
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name} links to {file}"
            if anchor:
                headings = re.findall(r"^#+ (.+)", target.read_text("utf-8").lower(), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
                assert anchors.count(anchor) == 1, f"{page.name} links to {file}#{anchor}"


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []


def test_the_readmes_pictures_exist():
    pictures = re.findall(r'<img src="([^"]+)"', (ROOT / "README.md").read_text("utf-8"))
    assert pictures and all((ROOT / picture).exists() for picture in pictures)
