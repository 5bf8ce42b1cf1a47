"""How agents sign commits: one table, for all code that asks whether an agent made one."""

from __future__ import annotations

import re
from typing import NamedTuple


class Signature(NamedTuple):
    """Regular expressions, each for the whole of what it matches, in any case."""

    addresses: str = ""
    apps: str = ""  # on GitHub, without "[bot]"
    names: str = ""  # that no person has. People are called Claude, Devin and Jules, and work at these firms


SIGNATURES = {
    "Aider": Signature(r"(noreply|aider)@aider\.chat", names=r"aider|aider \(.*|.*\(aider\)"),
    "Amp": Signature(r"amp@ampcode\.com"),
    "Claude": Signature(r"noreply@anthropic\.com", r"claude[\w-]*", r"claude (code|opus|sonnet|haiku)\b.*"),
    "Codex": Signature(r"(noreply|codex)@openai\.com", r"(chatgpt-)?codex[\w-]*", r"(openai )?codex( cli)?"),
    "Copilot": Signature(r"(\d+\+)?copilot@[\w.]*github\.com", r"copilot[\w-]*", r"(github )?copilot"),
    "Crush": Signature(r"crush@charm\.land"),
    "Cursor": Signature(r"cursoragent@cursor\.com", r"cursor[\w-]*", r"cursor( agent)?"),
    "Devin": Signature(apps=r"devin[\w-]*"),
    "Droid": Signature(apps="factory-droid"),
    "Gemini": Signature(
        r"(\d+\+)?gemini(-cli)?@[\w.]*(github|google)\.com",
        r"gemini[\w-]*",
        r"gemini[ -](cli|code.assist|\d).*",
    ),
    "Jules": Signature(apps="google-labs-jules"),
    "OpenCode": Signature(r"noreply@opencode\.ai", "opencode(-agent)?", "opencode"),
    "OpenHands": Signature(r"openhands@all-hands\.dev", r"openhands[\w-]*", "openhands"),
    "Qwen Code": Signature(r"qwen-coder@alibabacloud\.com", names="qwen-coder"),
    "Roo Code": Signature(r"roomote@roocode\.com"),
    "Warp": Signature(r"agent@warp\.dev"),
    "Windsurf": Signature(r"noreply@(windsurf|codeium)\.com"),
}


def _any_of(field: str) -> str:
    return "|".join(filter(None, (getattr(each, field) for each in SIGNATURES.values())))


_APP = rf"({_any_of('apps')})\[bot\]"
_ADDRESS = re.compile(rf"{_any_of('addresses')}|(\d+\+)?{_APP}@users\.noreply\.github\.com", re.IGNORECASE)
_NAME = re.compile(rf"{_any_of('names')}|{_APP}", re.IGNORECASE)
# With no mailbox of a person's beside it, a product's plain name is the product, as in `Assisted-by: Amp`.
_PRODUCT = re.compile("|".join(SIGNATURES), re.IGNORECASE)
_NO_MAILBOX = re.compile(r"noreply@google\.com", re.IGNORECASE)
# Not git's own parser of trailers: a squash merge leaves them indented, in the middle of the message.
_TRAILER = re.compile(
    r"^[ \t]*(co-authored-by|assisted-by|generated-by|made-with):[ \t]*(.*\S)", re.IGNORECASE | re.MULTILINE
)
_THREAD = re.compile(r"^[ \t]*Amp-Thread-ID:[ \t]*\S", re.MULTILINE)
_TOOL_AND_MODEL = re.compile(r"([\w -]{1,30}):\S")  # the Linux kernel's form of `Assisted-by`

# What is cached of commits' signatures holds while these stay the same.
RULES = [
    each.pattern for each in (_ADDRESS, _NAME, _PRODUCT, _NO_MAILBOX, _TRAILER, _THREAD, _TOOL_AND_MODEL)
]


def is_agent(author: str) -> bool:
    """For `Name <address>`, as an author or in a trailer."""
    name, _, rest = author.partition("<")
    name, address = name.strip(), rest.partition(">")[0].strip()
    if _ADDRESS.fullmatch(address) or _NAME.fullmatch(name):
        return True
    return bool(_NO_MAILBOX.fullmatch(address) and _PRODUCT.fullmatch(name))


def is_signed(author: str, message: str) -> bool:
    """Whether a commit names an agent as its author or helper."""
    trailers = _TRAILER.findall(message)
    return is_agent(author) or any(_names_agent(*each) for each in trailers) or bool(_THREAD.search(message))


def _names_agent(key: str, value: str) -> bool:
    if tool := _TOOL_AND_MODEL.match(value):
        return bool(_PRODUCT.fullmatch(tool[1])) or is_agent(tool[1]) or is_agent(value)
    # A co-author may be a person, named in haste. The other trailers are for tools.
    return is_agent(value) or (key.lower() != "co-authored-by" and bool(_PRODUCT.fullmatch(value)))
