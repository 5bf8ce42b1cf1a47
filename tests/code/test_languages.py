"""The parts of every language agree with its grammar, with the rest of uptake and with the manual."""

import re
from dataclasses import fields
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from pygments.lexers import find_lexer_class_by_name

from uptake.code.languages import JUMPS, Language, all_languages, language_of, load_grammar
from uptake.core.paths import role_of

ROOT = Path(__file__).parents[2]
NOT_NODE_TYPES = ("punctuation", "closure_calls", "jump_calls")
each_language = pytest.mark.parametrize("language", all_languages(), ids=lambda each: each.extensions)


def node_types(record):
    values = (getattr(record, each.name) for each in fields(record) if each.name not in NOT_NODE_TYPES)
    return {name for value in values if isinstance(value, frozenset | dict) for name in value}


@each_language
def test_its_node_types_are_in_its_grammar(language):
    # Those that are made from one another, such as C and C++, share a table.
    grammars = [
        load_grammar(each.grammar) for each in all_languages() if each.functions is language.functions
    ]
    named = node_types(language) | (node_types(language.dialect) - set(JUMPS) if language.dialect else set())
    assert [name for name in named if not any(each.id_for_node_kind(name, True) for each in grammars)] == []
    for field in filter(None, [*language.bindings.values(), *language.scopes.values()]):
        assert any(each.field_id_for_name(field) for each in grammars), field


@each_language
def test_its_files_are_code_and_no_other_language_claims_them(language):
    for extension in f"{language.extensions} {language.embedded_in}".split():
        assert role_of(f"src/cart.{extension}") == "code"
        assert language_of(f"src/cart.{extension}", or_embedded=True) is language


@each_language
def test_its_patterns_compile_with_the_groups_that_are_read(language):
    patterns = language.patterns
    for pattern in (patterns.imports, patterns.scope, patterns.declares):
        assert not pattern or callable(pattern) or re.compile(pattern).groups == 1
    for pattern in (patterns.prose, patterns.mentions, language.branch_marks):
        assert re.compile(pattern).groups == 0


@each_language
def test_it_is_pinned_coloured_and_documented(language, distributions):
    (wheel,) = {name.replace("_", "-") for name in distributions[language.grammar.partition(":")[0]]}
    assert f'"{wheel}>=' in (ROOT / "pyproject.toml").read_text()
    assert f"\n{wheel}==" in (ROOT / "constraints.txt").read_text()
    assert find_lexer_class_by_name(language.name)
    rows = [line.split(" | ") for line in (ROOT / "docs/languages.md").read_text().splitlines()]
    for extension in language.extensions.split():
        (row,) = [row for row in rows if len(row) == 3 and f"`.{extension}`" in row[1]]
        assert row[2].startswith("Yes" if language.dialect else "No")


@pytest.fixture(scope="module")
def distributions():
    return packages_distributions()


def test_what_is_a_comment_in_one_grammar_is_no_code_in_another():
    comments = {name for each in all_languages() for name in each.comments} - Language.comments
    for language in all_languages():
        grammar = load_grammar(language.grammar)
        assert {name for name in comments if grammar.id_for_node_kind(name, True)} <= language.comments
