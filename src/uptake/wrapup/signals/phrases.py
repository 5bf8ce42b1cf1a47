"""How people and agents say, in English, that something was wrong, guessed or found."""

from __future__ import annotations

import re

from uptake.store.signals import CHANGE, CORRECTION, DISCOVERY, FAILED, FRUSTRATION, HYPOTHESIS


def _any(*patterns: str, before: str = "", flags: int = re.IGNORECASE) -> re.Pattern[str]:
    return re.compile(f"{before}(?:{'|'.join(patterns)})".replace("'", "['\u2019]"), flags)


def _words(*patterns: str) -> re.Pattern[str]:
    """For lower-case text, from the start of a word. That is several times quicker than `_any`."""
    return _any(*patterns, before=r"\b", flags=0)


_CODE = re.compile(r"^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)|^[ \t]*>.*?$", re.DOTALL | re.MULTILINE)
# A line of a tool's output or of a document: a heading, a diagnostic, a place in a file, a stack frame.
_PASTED = re.compile(
    r"^(?:#{1,4} \S|\W*[\w.]*(?i:error|exception|warning)\S{0,12}:|\S+\.\w+[:(]\d+"
    r"|\s+at \S|Traceback |npm ERR!)",
    re.MULTILINE,
)
_SENTENCE = re.compile(r"(?<=[.!?])\s+(?=[^a-z])|\n+")
_FIRST, _LAST = 12, 3  # sentences of a prompt: what lies between was pasted

_PAUSE = r"(?:\s*[,.!:;…\u2013\u2014]|\s+-)+\s*"
_FILLER = r"hm+|um+|oh|ah|ugh|sorry|wait|actually|hold on|again"
_NO = r"no+(?: no+)*|nope|nah|wrong|incorrect|stop|not quite|not like (?:that|this)|not that(?: one| \w+)?"
_WRONG = (
    r"(?:that|this|it)(?:(?:'s| is| was) (?:still |just |all )?(?:wrong|incorrect|backwards)"
    r"|(?:'s not| is not| isn'?t| was not| wasn'?t) (?:quite )?(?:right|correct|true|it|how|what|where))\b"
)
_TOLD = r"i (?:already )?(?:told you|said)(?: before| already)?"
LEAD_IN = _any(rf"(?:(?:{_FILLER}|{_NO}|{_WRONG}|{_TOLD}){_PAUSE})+", before="^")

# A prompt that opens by objecting, and what may follow without correcting anything.
_OBJECTS = _any(
    rf"(?:{_NO}){_PAUSE}",
    r"no (?:use|don'?t|do not|never|we|you|it's|that's|the other)\b",
    r"wrong (?:file|branch|folder|directory|place|function|one|test|package|approach|way)\b",
    r"correction:|not (?!(?:now|yet|today|sure|really|bad|much|at all|needed|a problem)\b)(?:\S+ )?\S+, ",
    r"(?:wait|hold on)\W+(?:that|this)(?:'s| is) (?:the|a|my|our) [^?]*$",
    before=rf"^(?:(?:{_FILLER}){_PAUSE})*",
)
_HESITATES = _any(rf"^(?:wait|actually|hold on){_PAUSE}")
_CONTRADICTS = _words(
    r"not\b|\w+n't\b|never\b|instead\b|should\b|must\b|ha(?:s|ve) to be\b|(?:we|it) uses?\b"
)
_CONTENT = _any(
    r"(?:thanks?|thank you|ok(?:ay)?|never ?mind|nothing|yes|also|all (?:good|fine|done|set))\b",
    r"not (?:now|yet|today|needed|really|sure)\b|no (?:need|problem|worries|rush|more|further)\b",
    r"(?:(?:that|this|it|everything)(?:'s| is| looks| was| seems| will be)|looks|sounds) "
    r"(?:all|it|fine|ok|okay|good|great|perfect|enough|right|correct)\b",
    r"(?:go ahead|carry on|continue|keep going|leave it|don'?t (?:worry|bother)|my (?:bad|mistake))\b",
    r"you(?:'re| are| were) right\b|(?:we(?:'re| are)|i(?:'m| am)) (?:done|good|fine)\b",
    r"(?:i'?ll|i will|i don'?t (?:think|know|mind|have)|i haven'?t|i have not|let'?s (?:move on|stop))\b",
)

_CLAUSE = r"(?:^|[,;\u2013\u2014] ?|\bbut )"  # not after a colon, which brings in a text to be shown
# It says that the agent went wrong, whatever was asked before.
_REPROACHES = _words(
    r"i (?:already |just )?(?:told you|asked you (?:not )?to|meant\b|(?:didn'?t|did not|never) (?:ask|say))",
    r"as i (?:said|told you)\b|like i (?:said|told you)\b",
    r"you (?:should(?:n'?t| not)? have|shouldn'?t|should (?:not|never|always)|must(?:n'?t| not| never))\b",
    r"you (?:just )?(?:were(?:n'?t| not)? supposed|forgot|broke|missed|misunderstood|ignored|keep \w+ing)\b",
    r"you(?:'re| are) (?:still \w+ing|\w+ing (?:the wrong|.{1,60} again))\b",
    r"you(?:'re| are) (?:wrong|mistaken)\b|you (?:need|have) to .{3,80} first\b",
    r"^you (?:just )?(?:deleted|removed|changed|renamed|overwrote|dropped|skipped|left out|didn'?t)\b[^?]*$",
    r"why (?:did|would|are) you (?:\w+ ){0,2}?(?:delet|remov|chang|touch|rewrit|ignor|skip|edit)",
)
_REJECTS = _any(
    _WRONG,
    r"i said\b|(?:that|this) (?:won'?t|will not|can'?t) work\b|(?:revert|undo) (?:that|this|it)\b.{15}",
    before=r"^(?:(?:but|and|ok|well|no)\W+)?",
)
_NOT_AN_ORDER = (
    "worry|forget|hesitate|mind|know|think|care|bother|see|understand|have|need|want|really|remember|seen"
    "|heard|sure|happy|been|good|nice"
)
# It lays down how things are done.
_RULES = _words(
    r"from now on\b|going forward\b|in (?:the )?future,|next time(?:,| please| you| use| ask| run)",
    r"remember to .{5,100}(?:whenever|every time|before|after)\b",
    r"we (?:don'?t|do not|never|always|only|no longer) "
    r"(?:use|do|commit|push|edit|mock|run|write|store|allow|put|keep|call)\b",
)
_LAYS_DOWN = _any(rf"(?:please )?(?:always|never) (?!(?:{_NOT_AN_ORDER})\b)\w", before=_CLAUSE)
# An order, which corrects the agent unless it answers a question.
_FORBIDS = _any(
    rf"(?:don'?t|do not) (?!(?:{_NOT_AN_ORDER})\b)\w",
    r"stop \w+ing\b(?!.*\b(?:when|if|after|once)\b)",
    before=r"^(?:(?:and|but|also|ok|okay|(?:looks )?good|great|nice|fine|thanks)\W+){0,3}(?:please )?",
)
_PREFERS = _words(
    r"(?:uses?|should be|must be|go(?:es)? in|belongs? in|lives? in|it'?s|they'?re) (?:\S+ ){0,5}?\S+"
    r"(?:, not|,? instead of|,? rather than) ",
)
# Wordings that leave no doubt that a rule is meant. What comes before the group is dropped.
_STATED = _any(
    r"(?:remember(?: that|:)|(?:from now on|going forward)[,:]?) (.{10,})",
    r"(remember to .{5,100}(?:whenever|every time)\b.*)",
    rf"((?:always|never|don'?t ever) (?!(?:{_NOT_AN_ORDER})\b)\w+ .+)",
    r"(we (?:(?:always|never|only|don'?t|do not) use|always|never) (?!\w+ed\b).+|we use \S+ here\b.*)",
    r"(use [\w.-]+,? (?:not|instead of) [\w.-]+)\W*$",
    r"(use [\w.-]+ (?:for \w+ here|in this (?:repo|project)\b.*))\W*$",
    r"((?:don'?t|do not|use) .+ (?:in this (?:repo|project|codebase)|from now on)\b.*)",
    before=r"^(?:(?:and|also|ok|okay|please|(?:looks )?good, but)\W+){0,2}",
)
# It leans on the conversation, so it says nothing by itself.
_POINTS = _any(
    r"^(?:\S+ ){0,4}?(?:it|them|that|these|those|this(?! (?:repo|project|codebase)))\b",
    r"\b(?:like th(?:is|at)|above)\b",
)
_FRUSTRATED = _words(
    r"ugh+\b|argh+\b|ffs\b|i hate\b|i wish (?!to\b)|driv(?:es|ing) me (?:crazy|nuts|mad)\b",
    r"(?:so|really|very|is|getting|super) (?:annoying|frustrating|tedious|painful)\b",
    r"i(?:'?m| am) (?:so |really )?(?:tired|sick) of\b",
    r"how many times (?:do|have|must) i\b|why do(?:es)? (?:i|we|it) (?:always|have to|keep)\b",
)
# Each pattern above needs one of these words. Most prompts have none, and are passed over at once.
_CUES = frozenset(
    b"""no nope nah wrong incorrect stop not wait actually hold i you that this it we never always don dont
    revert undo from forward future next remember instead rather ugh argh ffs me annoying frustrating tedious
    painful why use correction isn noo nooo ughh im""".split()
)

_CAUSE = r"(?:root cause|cause|culprit|problem|issue|bug|reason)"
_PERHAPS = r"(?:probably|(?:most )?likely|possibly|might be|may be|could be)"
_GUESSES = _words(
    r"i suspect\b|my (?:guess|hypothesis|theory|hunch)\b",
    r"^(?:hypothesis|maybe|perhaps)\b(?!,? (?:you|we|i|also|later)\b)",
    rf"{_PERHAPS} (?:caused by|due to|because|the {_CAUSE}|to blame|at fault|stale)\b",
    rf"the {_CAUSE} (?:(?:of|for|here)\b.{{0,100}}?)?(?:is )?{_PERHAPS}\b",
    r"i (?:think|believe) (?:the |it'?s |it is |this is )(?:\S+ ){0,6}?"
    r"(?:cause|culprit|problem|blame|fault|because|stale)",
)
_FINDS = _words(
    r"root cause(?: (?:of|for|here)\b.{0,100}?)?(?: is\b| was\b|\**:)",
    r"turn(?:s|ed) out\b|^(?:found it|confirmed|til)\b[:.!,]",
    rf"the (?:real|actual|true) {_CAUSE}\b|the (?:cause|culprit) (?:is|was)\b",
    r"(?:is|was) (?:the culprit|at fault|to blame)\b",
)
_STILL_LOOKING = _words(r"if\b|whether\b|let me\b|i'll\b|to find\b")
_TURNS = _words(
    r"(?:a different|another) approach\b|change of plan\b|scrap (?:that|this)\b",
    r"switch(?:ed|ing)? to .{1,100} instead\b",
)
_CLAIM_CUES = frozenset(
    b"""suspect guess hypothesis theory hunch maybe perhaps probably likely possibly might may could think
    believe cause turns turned found confirmed til real actual true culprit fault blame approach plan scrap
    instead""".split()
)
_FAILS = _any(r"^tried\b|\b(?:did not|didn'?t) (?:work|help|fix)\b|\bmade no difference\b")

ONE_OFF = _any(
    r"\b(?:for now|this time|this once|just here|this one|that one|the other (?:one|file|way))\b",
    r"\b(?:right now|today|yet)\b",
)
STANDING = _any(
    r"\b(?:always|never|from now on|in (?:the )?future|going forward|next time|every time|whenever)\b",
    r"\b(?:in this (?:repo|project|codebase)|we (?:use|don'?t|do not|only))\b",
)
ANY_PROJECT = _any(r"\b(?:any|every|all(?: of)?(?: my)?) (?:projects?|repos?|repositor(?:y|ies))\b")
ORDER = _any(
    r"(?:^|[.;:,] )(?:please |just |you (?:should|must) )?(?:always|never|don'?t|do not|stop|use|run|keep"
    r"|put|prefer|avoid|ask|write|add|make|check|call|follow|commit|read|leave|name|only)\b",
    r"\b(?:should|must)\b|\bwe (?:use|don'?t|do not|never|always|only)\b|\binstead of\b",
)
STEPS = _any(r"(?:^|\n)\s*1[.)] .*\n\s*2[.)] ", r"\bfirst\b.{5,200}\bthen\b")

_BREAKS = bytes(ord(c.lower()) if c.isascii() and c.isalpha() else 32 for c in map(chr, range(256)))


def may_object(prompt: str) -> bool:
    """A quick look, which is false only where there is no correction and no frustration."""
    return not _CUES.isdisjoint(prompt.encode(errors="replace").translate(_BREAKS).split())


def may_claim(reply: str) -> bool:
    return not _CLAIM_CUES.isdisjoint(reply.encode(errors="replace").translate(_BREAKS).split())


def prose(text: str) -> str:
    """Without pasted code and quotations, whose words are someone else's."""
    return _CODE.sub("", text).strip()


def own_words(prompt: str) -> str:
    """People write above what they paste, or in a last paragraph below it."""
    text = prose(prompt)
    if not (pasted := _PASTED.search(text)):
        return text
    _, gap, last = text[pasted.start() :].rpartition("\n\n")
    is_theirs = gap and pasted[0][0] != "#" and "\n" not in last and not _PASTED.match(last)
    return f"{text[: pasted.start()]}{last if is_theirs else ''}".strip()


def rule_in(quote: str) -> str | None:
    """The sentence that plainly states a rule, or asks that something be remembered."""
    for sentence in sentences(quote):
        stated = _STATED.match(LEAD_IN.sub("", sentence[:1000]))
        if stated and not sentence.endswith(("?", ":")) and not ONE_OFF.search(sentence):
            rule = next(filter(None, stated.groups()))
            if not _POINTS.search(rule):
                return rule
    return None


def is_order(quote: str) -> bool:
    """One short instruction that stands alone."""
    said = LEAD_IN.sub("", quote)
    is_short = len(sentences(said)) == 1 and 3 < len(said.split()) <= 25 and not said.endswith("?")
    return is_short and bool(ORDER.search(said)) and not _POINTS.search(said)


def sentences(text: str) -> list[str]:
    return [sentence for part in _SENTENCE.split(text) if (sentence := part.strip())]


def _own_sentences(text: str) -> list[str]:
    found = sentences(text)
    return found[:_FIRST] + found[_FIRST:][-_LAST:]


def correction_in(text: str, after_question: bool, objection: bool) -> str | None:
    """The part of a prompt that corrects the agent. `objection`: it was said while refusing a tool."""
    if len(text.split(maxsplit=3)) < 3:
        return None
    found = _own_sentences(text)
    if objection or (not after_question and (_OBJECTS.match(text) or _HESITATES.match(text))):
        rest = LEAD_IN.sub("", text)
        objects = objection or _OBJECTS.match(text) or _contradicts(rest)
        if objects and len(rest.split()) >= 3 and not _CONTENT.match(rest):
            return text if "\n" in text and len(text) <= 600 else " ".join(found[:4])
    for index, sentence in enumerate(found):
        if _corrects(sentence, after_question):
            return " ".join(found[index : index + 3])
    return None


def _contradicts(text: str) -> bool:
    return not text.endswith("?") and bool(_CONTRADICTS.search(text[:300].lower()))


def _corrects(sentence: str, after_question: bool) -> bool:
    said = LEAD_IN.sub("", lowered := sentence[:1000].lower())
    reproach = _REPROACHES.search(lowered)
    if reproach and not lowered[: reproach.start()].endswith(("if ", "case ", "unless ")):
        return True
    if _REJECTS.match(lowered) or _REJECTS.match(said):
        return True
    if said.endswith("?"):
        return False
    if _RULES.search(said) or (not after_question and rule_in(sentence)):
        return True
    if said.startswith("remember:") or (("never" in said or "always" in said) and _LAYS_DOWN.search(said)):
        return True
    return not after_question and bool(_FORBIDS.match(said) or _PREFERS.search(said))


def frustration_in(text: str) -> str | None:
    return next((each for each in _own_sentences(text) if _FRUSTRATED.search(each.lower())), None)


def claim_in(sentence: str) -> str | None:
    """Whether a sentence guesses at a cause, states one, or changes course."""
    said = sentence[:1000].lower()
    if _GUESSES.search(said):
        return HYPOTHESIS
    if _FINDS.search(said) and not said.endswith("?") and not _STILL_LOOKING.search(said):
        return DISCOVERY
    return CHANGE if _TURNS.search(said) else None


def kind_of_note(text: str) -> str | None:
    text = prose(text)
    if claim := claim_in(text):
        return claim
    if _FAILS.search(text):
        return FAILED
    if frustration_in(text):
        return FRUSTRATION
    return CORRECTION if correction_in(text, after_question=False, objection=False) else None
