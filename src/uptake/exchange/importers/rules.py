"""An agent's instruction file: a rule for each bullet, and for each paragraph between them."""

from __future__ import annotations

import glob
import json
import re
from dataclasses import dataclass, field
from itertools import zip_longest
from textwrap import dedent
from typing import NamedTuple

from markdown_it.tree import SyntaxTreeNode

from uptake.core.anchor import Anchor
from uptake.core.plain_text import clip, one_line
from uptake.exchange.importers.fields import ForeignRecord
from uptake.exchange.importers.input_file import InputFile
from uptake.exchange.importers.items import Entries, ImportedLesson, attempted
from uptake.exchange.importers.usual_files import is_ours
from uptake.lessons.drafts import MAX_ANCHORS, LessonDraft, checked_anchors, without_secrets
from uptake.lessons.extraction.summaries import parse, tree_of
from uptake.text import front_matter
from uptake.wrapup.routes.managed_section import END, START

_FRONT = re.compile(r"\s*---[ \t]*\n(?:.*?\n)??---[ \t]*(?:\n|\Z)", re.DOTALL)
# Cursor quotes nothing, and YAML takes `*.ts` for an alias and `{a,b}/**` for a mapping.
_UNQUOTED = re.compile(r"""^((?:globs|paths|applyTo|description) *: +| *- +)([^\s"'\[|>].*)$""", re.I | re.M)
_BARE_LIST = re.compile(r"""^((?:globs|paths|applyTo) *: +)\[([^"'\n]*)\] *$""", re.I | re.M)
_GLOB = re.compile(r"(?:\{[^{}]*\}|[^,\n])+")
_EVERYTHING = ("*", "**", "**/*", "**/*.*")
_CODE_OR_COMMENT = re.compile(r"(`+)[^`\n]*\1|<!--.*?-->", re.DOTALL)
_IMPORT = re.compile(r"(?<!\S)@((?:\\ |[^\s#`])+)")
_BULLET = re.compile(r" *(?:[-+*]|\d+[.)])[ \t]*(?:\[[ xX]\] +)?")
_MARK = re.compile(r"<!-- [lp]-[0-9a-f]{4,32} -->")
_FORBIDS = re.compile(r"(?:\bnot|n['\u2019]ts?|\bnever|\bavoid|\bnot to do|\bforbidden)[\W_]*$", re.I)
_CODE = ("fence", "code_block")
_LABEL_CHARS, _CONTEXT_CHARS = 160, 400
_HEADING_WORDS = 3  # with as many, and nothing under it, a heading is itself the rule


class Rule(NamedTuple):
    line: int
    text: str
    context: str


@dataclass
class RuleText:
    rules: list[Rule] = field(default_factory=list)
    globs: list[str] = field(default_factory=list)  # none if it holds everywhere
    imports: list[str] = field(default_factory=list)  # as written, without the @
    fault: str = ""  # in its front matter, which is then taken for text


def has_globs(text: str) -> bool:
    """Whether its front matter is that of a rule file."""
    front = _FRONT.match(text)
    return bool(front and re.search(r"^(?:globs|paths|applyTo|alwaysApply) *:", front[0], re.I | re.M))


def read_rules(source: InputFile) -> Entries:
    """For a file that is not followed. No client loads it here, so its rules are lessons like any other."""
    found = rules_in(source.markdown)
    source.warnings += filter(None, [found.fault])

    def lesson(rule: Rule) -> ImportedLesson:
        draft = LessonDraft(
            rule.text, context=rule.context, anchors=anchors_for(found.globs), source="import"
        )
        return ImportedLesson(draft, origin=f"{source.name}:{rule.line}")

    for rule in found.rules:
        yield rule.line, attempted(lesson, rule)


def anchors_for(globs: list[str]) -> list[Anchor]:
    """With too many it holds everywhere, which is better than in only some of its places."""
    unique = dict.fromkeys(globs)
    return checked_anchors([{"path": each, "glob": "1"} for each in unique if len(unique) <= MAX_ANCHORS])


def within(folder: str, globs: list[str]) -> list[str]:
    """The globs of a file that speaks for `folder`, from the repository's root."""
    if not folder:
        return globs
    start = glob.escape(folder)
    return [f"{start}/{each}" if "/" in each else f"{start}/**/{each}" for each in globs or ["**/*"]]


def rules_in(text: str) -> RuleText:
    found, about = RuleText(), ""
    text = without_secrets(text.replace("\xa0", " "))  # whole, since a private span may cover several bullets
    if front := _FRONT.match(text):
        try:
            found.globs, about = _header(front[0])
            text = "\n" * front[0].count("\n") + text[front.end() :]
        except ValueError as error:
            found.fault = f"{error} It was taken for text."
    lines = _without_our_block(text)
    if not is_ours(text := "\n".join(lines)):
        _Splitter(lines, about, found).split(tree_of(parse(text)).children)
    return found


def _header(front: str) -> tuple[list[str], str]:
    """Its globs and its description."""
    for pattern in (_BARE_LIST, _UNQUOTED):
        front = pattern.sub(lambda line: line[1] + json.dumps(line[2].strip(), ensure_ascii=False), front)
    header = ForeignRecord(front_matter.split(front)[0])
    listed = (text for name in ("globs", "paths", "applyTo") for text in header.texts(name))
    globs = [_tidy(each) for text in listed for each in _GLOB.findall(text.partition(" #")[0])]
    if header.word("alwaysApply") == "true" or any(each in _EVERYTHING for each in globs):
        globs = []
    inside = [
        each for each in globs if each not in ("", "null") and each[0] != "!" and ".." not in each.split("/")
    ]
    return inside, " ".join(header.texts("description"))


def _tidy(pattern: str) -> str:
    pattern = pattern.strip().strip("\"'").removeprefix("./").lstrip("/")
    return f"{pattern}**" if pattern.endswith("/") else pattern


def _without_our_block(text: str) -> list[str]:
    """The lines keep their numbers. Marks in a code block are only an example."""
    lines, start = text.split("\n"), None
    if START not in text:
        return lines
    quoted = {n for each in parse(text) if each.map and each.type in _CODE for n in range(*each.map)}
    for number, line in enumerate(lines):
        if number not in quoted and line.strip() == START:
            start = number
        elif number not in quoted and line.strip() == END and start is not None:
            lines[start : number + 1] = [""] * (number + 1 - start)
            start = None
    return lines


class _Splitter:
    def __init__(self, lines: list[str], about: str, found: RuleText) -> None:
        self.lines, self.about, self.found = lines, about, found
        self.headings: dict[int, str] = {}  # by rank
        self.lead = ""  # the line that introduces the list at hand
        self.is_open = False  # whether an example belongs to the last rule

    def split(self, nodes: list[SyntaxTreeNode]) -> None:
        for node, after in zip_longest(nodes, nodes[1:]):
            self._note_imports(node)
            text = self._text(node)
            if node.type == "heading":
                self._enter(node, after)
            elif node.type.endswith("_list"):
                for item in node.children:
                    self._add(item, _unbulleted(self._text(item)))
                if not (after and after.type.endswith("_list")):  # another kind of bullet starts another list
                    self.lead = ""
            elif node.type in _CODE and self.is_open:
                last = self.found.rules.pop()
                self.found.rules.append(last._replace(text=f"{last.text}\n{text}"))
            elif after and after.type.endswith("_list") and _is_label(text):
                if len(text) > _LABEL_CHARS or "\n" in text:
                    self._add(node, text)
                self.lead = (
                    re.split(r"(?<=[.!?])\s+", one_line(text))[-1] if len(text) > _LABEL_CHARS else text
                )
            elif node.type != "hr":
                self._add(node, text)

    def _enter(self, node: SyntaxTreeNode, after: SyntaxTreeNode | None) -> None:
        rank, title = int(node.tag[1]), _uncommented(node.children[0].content)
        self.headings = {above: text for above, text in self.headings.items() if above < rank}
        is_empty = after is None or (after.type == "heading" and int(after.tag[1]) <= rank)
        if is_empty and len(title.split()) >= _HEADING_WORDS and (rank > 1 or after):
            self._add(node, title)
        self.headings[rank], self.is_open = title, False

    def _add(self, node: SyntaxTreeNode, text: str) -> None:
        is_only_imports = all(word.startswith("@") for word in text.split())
        self.is_open = (
            not is_only_imports and any(map(str.isalnum, text)) and not _MARK.search(self._raw(node))
        )
        if not self.is_open:
            return
        above = [*self.headings.values()][-2:] or [self.about]
        context = " > ".join(clip(one_line(part), _CONTEXT_CHARS) for part in (*above, self.lead) if part)
        label = context.rpartition(" > ")[2].strip("*_: ")
        if node.type == "list_item" and _FORBIDS.search(label):
            text = f"{label}:\n{text}"  # alone, it would say the opposite
        rule = Rule((node.map or (0, 0))[0] + 1, text, context)
        rules = self.found.rules
        # "Use these instead:" says nothing without the table or quotation after it.
        if (
            rules
            and rules[-1].context == context
            and rules[-1].text.endswith(":")
            and node.type != "list_item"
        ):
            rule = rules.pop()
            rule = rule._replace(text=f"{rule.text}\n{text}")
        rules.append(rule)

    def _raw(self, node: SyntaxTreeNode) -> str:
        return "\n".join(self.lines[slice(*(node.map or (0, 0)))])

    def _text(self, node: SyntaxTreeNode) -> str:
        has_code = any(each.type in _CODE for each in node.walk())
        return self._raw(node).rstrip() if has_code else _uncommented(self._raw(node))

    def _note_imports(self, node: SyntaxTreeNode) -> None:
        for each in node.walk():
            if each.type == "inline":
                prose = _CODE_OR_COMMENT.sub(" ", each.content)
                self.found.imports += [path.replace("\\ ", " ") for path in _IMPORT.findall(prose)]


def _is_label(text: str) -> bool:
    return text.rstrip("*_").endswith(":") or bool(re.fullmatch(r"\*\*[^*.!\n]+\*\*", text))


def _uncommented(text: str) -> str:
    return _CODE_OR_COMMENT.sub(lambda found: found[0] if found[1] else "", text).rstrip().lstrip("\n")


def _unbulleted(text: str) -> str:
    first, _, rest = text.partition("\n")
    return f"{_BULLET.sub('', first, count=1)}\n{dedent(rest)}".strip()
