"""Tell what a pull request's description has found out from what it merely reports or was asked."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from markdown_it.tree import SyntaxTreeNode

from uptake.core.plain_text import one_line
from uptake.lessons.extraction import summaries
from uptake.lessons.extraction.markers import is_placeholder, passages

_TAUGHT, _CAUSE, _REASON = "taught", "cause", "reason"
# By how a heading starts.
_SECTIONS = {
    _TAUGHT: r"(?:key |main )?(?:learnings?|lessons?(?: learn\w+)?|gotchas?|pitfalls?|takeaways?|findings?"
    r"|caveats?)(?: captured| and \w+)?$|challenges encountered|(?:what|things) (?:i |we )?learn|til$",
    _CAUSE: r"(?:the )?(?:root causes?|causes?$|rca$|diagnosis|what went wrong"
    r"|why (?:it|this) (?:broke|happen|fail))",
    _REASON: r"why\b|.* why we need|(?:the )?(?:problem|bug)(?: summary| statement)?$|motivation|rationale",
}
_LABEL = re.compile(r"(?:\*\*|__)([^*_\n]{1,60})(?:\*\*|__):?\s*|([A-Za-z ]{1,30}):(?:\s+|$)")
_LABEL_RANK = 7  # below any heading
_CHECKBOX = re.compile(r"\[[ xX]?\]\s*")
_HIDING = re.compile(r"`[^`\n]*`|<!--.*?(?:-->|\Z)|<(/?)details\b[^<>]*>", re.DOTALL | re.IGNORECASE)
_NO_WORDS = re.compile(r"!\[[^\[\]]*\]\([^()]*\)|<[^<>]*>|https?://\S+|[\w/-]{0,80}#\d+|@[\w-]+")
_WORD = re.compile(r"[\u3040-\u9fff]{1,2}|[^\W\d_]+")
# About the change, its author's wishes or the template, and so of no use to anyone later.
_NO_FINDING = re.compile(
    r"""(?:in\ )?this\ (?:pr|pull\ request|change|commit|patch|is\ (?:a\ follow|part|needed|required))
    | this\ (?:adds|fixes|makes|allows|lets|will|enables|improves)
    | (?:i|we)(?:\ would|'d)?\ (?:want|need|like)
    | (?:add|fix|clos|resolv|updat|remov|bump|implement|refactor|renam|improv|introduc|allow|enabl|support
        |mak|address|clean|upgrad|reduc|simplif)(?:e|s|es|ed|y|ies|ied)?\b(?!\ (?:is|are|was|were|for)\b)
    | (?:to|so\ that|see|please|describe|explain|provide|briefly|follow-?\ ?up|part\ of|related\ to
        |depends\ on|requested|as\ (?:discussed|requested|per)|per|needed|required|better|thanks?)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_DISCOVERY = re.compile(
    r"\b(?:turn(?:s|ed) out|root cause (?:is|was)|(?:i|we) (?:learn(?:ed|t)|found|discovered) that)\b",
    re.IGNORECASE,
)
_ANNOUNCES = re.compile(r"\b(?:lessons|gotchas|pitfalls|takeaways|learned)\b[^.:\n]*:\Z", re.IGNORECASE)
_LEANS = re.compile(
    r"(?:this|that|these|those|it|they|so|which|therefore|hence|as a result)\b", re.IGNORECASE
)
_TOO_LITTLE = "It states no finding."
_LEAST_WORDS = {_TAUGHT: 3, _CAUSE: 6, _REASON: 6, None: 8}


@dataclass(frozen=True)
class DescriptionFinding:
    text: str
    line: int
    left_out: str = ""  # why, if it is no lesson


def findings(body: str, templates: Sequence[str] = ()) -> list[DescriptionFinding]:
    """`templates` are the repository's own, whose words are nobody's finding."""
    asked = [f" {_words(template)} " for template in templates]
    found: list[DescriptionFinding] = []
    opened: dict[int, int] = {}  # for each list, the place in `found` of the point that later ones add to
    reading = _Reading()
    for text, line, section in reading.of(summaries.tree_of(summaries.parse(_own_words(body)))):
        box = _CHECKBOX.match(text)
        marked = [each.text for each in passages(text[box.end() if box else 0 :].split("\n"))]
        unmarked = [text] if section or _DISCOVERY.search(text) else []
        for said in marked or unmarked:
            if is_placeholder(said):
                fault = "It is a placeholder."
            elif any(f" {_words(said)} " in template for template in asked):
                fault = "It is the template's own text."
            else:
                fault = "" if marked else "It is a checkbox." if box else _fault(said, section)
            listing = reading.listing if not marked and fault in ("", _TOO_LITTLE) else None
            # The points of a cause are the steps of one explanation. Any point may lean on the one before.
            if (
                listing is not None
                and listing in opened
                and (section == _CAUSE or (not fault and _LEANS.match(said)))
            ):
                first = found[opened[listing]]
                joined = f"{first.text}{'.' if first.text[-1] not in '.!?:;,' else ''} {_tidy(said)}"
                found[opened[listing]] = DescriptionFinding(joined, first.line, _fault(joined, section))
                continue
            if listing is not None and (not fault or section == _CAUSE):
                opened[listing] = len(found)
            found.append(DescriptionFinding(_tidy(said), line, fault))
    return found


def _own_words(body: str) -> str:
    """Without what a reviewer did not see or its author only quoted. The lines keep their numbers."""
    lines = body.split("\n")
    for token in summaries.parse(body):
        if token.map and token.type in ("fence", "code_block", "blockquote_open"):
            lines[slice(*token.map)] = [""] * len(lines[slice(*token.map)])
    text, kept, reached, folded = "\n".join(lines), [], 0, 0
    for match in _HIDING.finditer(text):
        if not match[0].startswith("`"):
            between = text[reached : match.start()]
            kept += ["\n" * between.count("\n") if folded else between, "\n" * match[0].count("\n")]
            reached = match.end()
            if match[1] is not None:
                folded = max(0, folded + (-1 if match[1] else 1))
    return "".join(kept) + ("" if folded else text[reached:])


class _Reading:
    """Yields each paragraph and list item with its line, and the kind of section in which it counts."""

    def __init__(self) -> None:
        self.section: str | None = None
        self.rank = 0
        self.is_opening = False
        self.listing: int | None = None  # the line of the list whose plain item was yielded last

    def of(self, root: SyntaxTreeNode) -> Iterator[tuple[str, int, str | None]]:
        nodes, taken = root.children, None
        for node, after in zip_longest(nodes, nodes[1:]):
            if node.type == "heading":
                self._enter(title := _inline(node), int(node.tag[1]))
                if _LABEL.match(title):  # it may be a marker
                    yield title, _line(node), None
            elif node.type == "paragraph":
                taken = after if after and _leads_into(_inline(node), after) else None
                yield from self._paragraph(node, taken)
            elif node.type.endswith("_list") and node is not taken:
                for item in node.children:
                    text = _item(item)
                    label = _LABEL.match(text)
                    own = label and _section_named(label[1] or label[2])
                    self.listing = None if own else _line(node)
                    if label and own and own != _REASON and not list(passages([text])):
                        yield text[label.end() :], _line(item), own
                    else:
                        yield text, _line(item), self._counted(True)
                self.is_opening, self.listing = False, None
            elif node.type == "hr":
                self.section = None

    def _paragraph(
        self, node: SyntaxTreeNode, listing: SyntaxTreeNode | None
    ) -> Iterator[tuple[str, int, str | None]]:
        whole, line = _inline(node), _line(node)
        if _ANNOUNCES.search(whole[-100:]) and self.section != _TAUGHT:
            self.section, self.rank = _TAUGHT, _LABEL_RANK
        whole += "".join(f"\n- {_item(item)}" for item in (listing.children if listing else ()))
        # People put "**Cause:** …" and "**Fix:** …" on lines that Markdown takes for one paragraph.
        for text in re.split(
            r"\n(?=\*\*[^*\n]{1,60}(?::\*\*|\*\*:)|(?:Root cause|Cause|Fix|Solution):)", whole
        ):
            label = _LABEL.match(text)
            name, rest = (label[1] or label[2], text[label.end() :]) if label else ("", text)
            is_marker = rest and name.lower().rstrip(":") in ("learning", "learnings")
            if label and not is_marker and (not rest or ":" in label[0]) and self._enter(name, _LABEL_RANK):
                text = rest
            if text:
                yield text, line, self._counted(self.is_opening)
                self.is_opening = False
            line += text.count("\n") + 1

    def _enter(self, title: str, rank: int) -> bool:
        section = _section_named(title)
        # A lesser heading within a section of lessons only groups them.
        if section is None and self.section == _TAUGHT and rank > self.rank:
            return False
        self.section, self.rank, self.is_opening = section, rank, True
        return section is not None or rank < _LABEL_RANK

    def _counted(self, is_a_point: bool) -> str | None:
        """An explanation's later paragraphs make no sense alone."""
        return self.section if self.section == _TAUGHT or (is_a_point and self.is_opening) else None


def _section_named(title: str) -> str | None:
    words = " ".join(re.findall("[a-z]+", title.lower()))
    return next((kind for kind, pattern in _SECTIONS.items() if re.match(pattern, words)), None)


def _leads_into(text: str, after: SyntaxTreeNode) -> bool:
    """Whether a list finishes the sentence, as after "The job failed for two reasons:"."""
    if not (after.type.endswith("_list") and text.endswith(":") and len(text.split()) > 5):
        return False
    has_points = any(_CHECKBOX.match(item) or list(passages([item])) for item in map(_item, after.children))
    return not has_points and not _ANNOUNCES.search(text[-100:])


def _fault(text: str, section: str | None) -> str:
    plain = _NO_WORDS.sub("", text).strip("*_ \n")
    if len(_WORD.findall(plain)) < _LEAST_WORDS[section] or plain.endswith(("?", ":")) or text[0] == "|":
        return _TOO_LITTLE
    if section == _REASON and _NO_FINDING.match(plain):
        return "It is about the change, and no finding."
    return ""


def _item(item: SyntaxTreeNode) -> str:
    parts = []
    for child in item.children:
        if child.type.endswith("_list"):
            parts += [f"- {_item(below)}" for below in child.children]
        elif child.type == "paragraph":
            parts.append(_inline(child))
    return "\n".join(parts)


def _inline(node: SyntaxTreeNode) -> str:
    return node.children[0].content if node.children else ""


def _line(node: SyntaxTreeNode) -> int:
    return node.map[0] + 1 if node.map else 1


def _tidy(text: str) -> str:
    return "\n- ".join(map(one_line, text.split("\n- ")))


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))
