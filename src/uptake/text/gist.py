"""Say in a document's own words what to do and why."""

from __future__ import annotations

import re

from uptake.core.plain_text import clip, one_line

CHARS = 480
# The headings of solution documents, decision records and post-mortems. The first that has text is taken.
_WHAT = (
    r"tl;? ?dr|key (?:insight|takeaway)s?|solution summary",
    r"solutions?|guidance|fix(?:es)?|resolution|decision|what to do|rule|lessons?|workaround",
    r"summary|description|prevention|recommendations?",
)
_WHY = (r"root cause|cause", r"why", r"problem|context|symptoms")
_LABELS = "|".join((*_WHAT, *_WHY))
_HEADING = re.compile(r"(#{1,6}) +(.*)")
# `Solution: …` or `**Solution:** …` at the start of a line does as a heading.
_LABELLED = re.compile(rf"\**((?:the )?(?:{_LABELS}))(?::\**|\*\*:)(?: +(.*))?", re.IGNORECASE)
_FENCE = re.compile(r"`{3,}+(?!.*`)|~{3,}")
_BULLET = re.compile(r"(?:[-*+>]|\d{1,3}[.)]) +(?:\[.\] +)?")
_LINK = re.compile(r"!?\[([^\[\]]{0,200})\]\([^()\s]{0,500}\)")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.) |(?<=。)")
_NUMBERING = re.compile(r"^(?:\w+ )?\d+[.:)] +")  # "2. ", "Step 2: "
_SAYS_SOMETHING = 4  # words
_LABEL_LEVEL = 7
_SHORT_CODE = 120
_BLOCKS_READ = 100  # of one section

Block = tuple[int, str]  # a heading with its level, or prose with 0


def gist_of(body: str, front: str = "", chars: int = CHARS) -> str:
    """`front` has a `Name: value` on each line."""
    stated = [block for line in front.splitlines() if _LABELLED.fullmatch(line) for block in _blocks(line)]
    blocks = _blocks(body)
    what = _first(_WHAT, blocks, stated) or [text for level, text in blocks if not level]
    said = _opening(what, chars * 2 // 3) or clip(one_line(body), chars * 2 // 3)
    why = _opening(_first(_WHY, blocks), chars - len(said))
    return f"{said} Why: {why}" if why and why[:40] not in said else said


def symptoms_of(body: str) -> str:
    return " ".join(_first(("symptoms",), _blocks(body))) if "ymptoms" in body else ""


def _first(names: tuple[str, ...], *sources: list[Block]) -> list[str]:
    sections = (_section(name, blocks) for name in names for blocks in sources)
    return next(filter(None, sections), [])


def _section(name: str, blocks: list[Block]) -> list[str]:
    """Its prose. A heading below it is kept if it is a phrase, since that often is the advice."""
    is_named = re.compile(rf"[\W\d]*(?:the )?(?:{name})(?![\w-])", re.IGNORECASE).match
    for start, (level, heading) in enumerate(blocks):
        if level and is_named(heading):
            found = [heading.partition(": ")[2]]
            for below, text in blocks[start + 1 : start + _BLOCKS_READ]:
                if 0 < below <= level or (below == _LABEL_LEVEL and any(found)):
                    break
                if not below or len(_NUMBERING.sub("", text).split()) >= _SAYS_SOMETHING:
                    found.append(text)
            if any(found):
                return list(filter(None, found))
    return []


def _blocks(body: str) -> list[Block]:
    """Without tables, and without code unless it is as short as a command."""
    blocks: list[Block] = []
    fence, continues = "", False
    code: list[str] = []
    for line in map(str.strip, body.splitlines()):
        if fence:
            if not line.startswith(fence):
                code.append(line)
                continue
            if len(code) == 1 and len(code[0]) <= _SHORT_CODE:
                blocks.append((0, f"`{code[0]}`"))
            elif blocks and not blocks[-1][0] and (lead := blocks[-1][1].rstrip("*")).endswith(":"):
                blocks[-1] = (0, _ended(lead) if len(lead.split()) >= _SAYS_SOMETHING else "")
            fence = ""
        elif opened := _FENCE.match(line):
            fence, code = opened[0], []
        elif heading := _HEADING.match(line):
            blocks.append((len(heading[1]), heading[2]))
        elif labelled := _LABELLED.fullmatch(line):
            blocks += [(_LABEL_LEVEL, labelled[1]), (0, labelled[2] or "")]
            continues = True
            continue
        elif line.strip("-=*_ ") and not line.startswith(("|", "<!--")):
            if bullet := _BULLET.match(line):
                blocks.append((0, line[bullet.end() :]))
            elif continues and len(blocks[-1][1]) < 10 * CHARS:
                blocks[-1] = (0, f"{blocks[-1][1]} {line}")
            else:
                blocks.append((0, line))
            continues = True
            continue
        continues = False
    return blocks


def _opening(paragraphs: list[str], chars: int) -> str:
    """As many whole sentences as fit. One is cut only if there would be too little without it."""
    said = ""
    for paragraph in paragraphs:
        text = one_line(_LINK.sub(r"\1", paragraph[: 2 * chars]).replace("**", ""))
        text = _NUMBERING.sub("", text)
        for sentence in filter(None, _SENTENCE_END.split(text)):
            if sentence in said:
                continue
            longer = f"{said} {sentence}".lstrip()
            if len(longer) > chars:
                if len(said) < chars // 3:
                    return f"{longer[:chars].rsplit(' ', 1)[0]}…"
                return _ended(said)
            said = longer
        if said and not said.endswith(":"):
            said = _ended(said)
    return said and _ended(said)


def _ended(text: str) -> str:
    return text if text.endswith((".", "!", "?", "。")) else f"{text.rstrip(':;,')}."
