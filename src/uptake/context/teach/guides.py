"""The teaching guides: which ones suit some code, and what they say."""

from __future__ import annotations

import re
from dataclasses import dataclass

from uptake.code.languages import family_of
from uptake.context.teach.packet import Packet
from uptake.project import Project, guidance

DEBUGGING = "debugging"
_GUIDES = ("python", "javascript", "go", "rust")  # each named after its family of languages
_ABOUT_A_BUG = re.compile(
    r"(?i)\b(?:fix(?:e[sd]|ing)?|bugs?|debug\w*|errors?|fail\w*|crash\w*|traceback|regression|flaky|broken)\b"
)
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_ITEM = re.compile(r"^[-*+] +(.+(?:\n[ \t]+\S.*)*)", re.MULTILINE)
_ADVICE = re.compile(r"((?:`[^`]+`,? ?)+): ?(.+?[?\uff1f])(?: |$|(?<=\uff1f))(.*)")


@dataclass(frozen=True)
class Advice:
    sign: re.Pattern[str]
    question: str
    why: str


@dataclass(frozen=True)
class Guide:
    name: str
    method: str  # how an agent should teach: the prose before the list
    advice: list[Advice]

    def suits(self, path: str) -> bool:
        return self.name in (DEBUGGING, family_of(path))


def guides_for(project: Project | None, packet: Packet) -> list[Guide]:
    names = [family for chunk in packet.sources if (family := family_of(chunk.path)) in _GUIDES]
    if packet.sources and (_ABOUT_A_BUG.search(packet.words) or not names):
        names.append(DEBUGGING)
    return [_read(project, name) for name in dict.fromkeys(names)]


def _read(project: Project | None, name: str) -> Guide:
    file = f"guides/{name}.md"
    text = guidance.read(project.repo, file) if project else _COMMENT.sub("", guidance.default(file))
    advice = []
    for item in _ITEM.findall(text):
        if found := _ADVICE.fullmatch(" ".join(item.split())):
            signs = "|".join(map(_pattern, re.findall(r"`([^`]+)`", found[1])))
            advice.append(Advice(re.compile(signs), found[2], found[3]))
        elif project and item.startswith("`"):
            project.warn(f"A point in {file} is skipped. Write it as: `sign`: A question? Why it matters.")
    method = re.sub(r"(?m)^#.*", "", _ITEM.split(text)[0])
    return Guide(name, " ".join(method.split()), advice)


def _pattern(sign: str) -> str:
    """Whole words, with one "…" for whatever lies between two parts."""
    parts = ".*".join(map(re.escape, sign.split("…", 1)))
    before = r"(?<!\w)" if sign[0].isalnum() else ""
    after = r"(?!\w)" if sign[-1].isalnum() else ""
    return before + parts + after
