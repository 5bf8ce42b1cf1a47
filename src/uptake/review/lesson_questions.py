"""Word a recall question with no model: one part of a lesson asks for the rest, which the key then holds."""

from __future__ import annotations

import re

from uptake.core.plain_text import one_line

_SHOWN = 240  # characters, at most
_FAILURE = re.compile(r"(`.+?` failed with `.+?`)\. .+")
_CODE = re.compile(r"`[^`]*`|\([^()]*\)|\"[^\"]*\"")
_REASON = re.compile(
    r"(?:[,;:]? because|, since|,? so that|(?<!,) so(?= (?:the|it|they|we|you|an?|\w+ \w* ?can) )) "
)
_RISK = re.compile(
    r"(?:[,;.]? [Oo]therwise,?|,? or else|, or(?= (?:the|it|they|you|a|an|every|any\w*|no\w*) )) "
)
_RESULT = re.compile(r", so ")
_STOP = re.compile(r"(?<!e\.g)(?<!i\.e)(?<! vs)(?<! etc)[.;:!] |。")
_RIVAL = re.compile(r",? (?:instead of|rather than) |, (?:not|never) ")
_JOINT = re.compile(
    r" (?:unless|until|when|if|before|after|while|without|only|must|but|which|with|by|through|and|in|to) "
)
_ADVICE = re.compile(
    r"(?:[^,.;]{1,40}, )?(?:always|never|do not|don't|add|ask|avoid|call|check|commit|configure|create"
    r"|disable|enable|install|keep|load|make|mark|move|pass|pin|prefer|put|read|remove|replace|return|run|send|set"
    r"|cut|fetch|give|inject|join|loop|prefix|store|treat|turn|use|validate|verify|wait|wrap|write) "
    r"(?!(?:is|are|was|were|has|have) )"
    r"|(?!(?:and|but|with|in|on|for|from|to|of|without|after|before|only|now|then) )"
    r"[a-z]+(?<!ing)(?<!ed)(?<!s) (?:it|them) ",
    re.IGNORECASE,
)


def question_on(content: str, title: str | None = None) -> str:
    text = one_line(content)
    if failure := _FAILURE.fullmatch(text):
        return f"{failure[1]}. What was the cause, and what fixed it?"
    # No part ends inside code, brackets or a quotation.
    masked = _CODE.sub(lambda found: "_" * len(found[0]), text)
    stop = next(iter(_joints(_STOP, masked)), None)
    for pattern, asking in (
        (_REASON, "Why?"),
        (_RISK, "What goes wrong otherwise?"),
        (_RESULT, "What follows from that?"),
    ):
        for joint in _joints(pattern, masked):
            if not stop or joint.start() <= stop.start():
                return f"“{text[: joint.start()]}.” {asking}"
    if stop:
        first, rest = text[: stop.start()], text[stop.end() :]
        return f"“{first}.” {_about_the_rest(first, rest)}"
    if title and title.casefold() not in text.casefold():
        return f"What did you learn about “{one_line(title)}”?"
    return _to_finish(text, masked)


def _joints(pattern: re.Pattern[str], text: str) -> list[re.Match[str]]:
    """Those with something to show before them, and something to recall after."""
    return [
        each for each in pattern.finditer(text) if 12 <= each.start() <= _SHOWN and text[each.end() + 5 :]
    ]


def _about_the_rest(first: str, rest: str) -> str:
    if _ADVICE.match(rest):
        if re.match(r"never|do not|don't|avoid", first, re.IGNORECASE):
            return "What do we do instead?"
        return "What else do we do?" if _ADVICE.match(first) else "What do we do about it?"
    return "Why do we?" if _ADVICE.match(first) else "What else did you learn about that?"


def _to_finish(text: str, masked: str) -> str:
    """Cut at the joint that is nearest the middle."""
    middle = min(len(text) // 2, _SHOWN)
    for pattern in (_RIVAL, _JOINT, re.compile(" ")):
        if ends := [joint.end() for joint in _joints(pattern, masked) if joint.end() < len(text) * 0.85]:
            middle = min(ends, key=lambda end: abs(end - middle))
            break
    return f"How does this lesson go on? “{text[:middle].rstrip()} …”"
