"""What curation knows of language. It is mostly English, with the negations of a few other languages."""

from __future__ import annotations

import re
from functools import lru_cache

from uptake.text.words import STOP, stems

# A search can do without these, but they change what a lesson claims.
_TELLING = frozenset(
    """above after before below between down during off out over under up why doing her him his itself me
    no nor not aren couldn didn doesn don hasn haven isn shouldn wasn won d ll m re s t ve""".split()
)
# Words that say nothing of a lesson's subject.
FILLERS = (STOP - _TELLING) | frozenset(
    """one ones done shall may must need needs needed get gets got use uses used using make makes made let
    lets keep keeps via per even too every either own always ever note remember prefer since whenever unless
    otherwise else el la los las un una de del en que y es se con por para der die das den und ist ein eine
    zu mit für le les des du et est une ne pour dans""".split()
)
NEGATIONS = frozenset(
    """not no never none nothing nobody neither nor without avoid avoids avoiding
    nunca jamás sin não nicht nie niemals kein keine keinen ohne pas jamais sans non не нельзя""".split()
)
# A negation does not reach past one of these.
CLAUSE_BREAKS = frozenset(
    ", ; : . but so because since if when whenever while unless until otherwise which".split()
)
# A clause after one of these tells when a lesson applies, and not what it claims.
CONDITIONS = frozenset("if when whenever while unless until".split())
# What follows one of these is the value that a lesson gives for something.
VALUE_LEADS = frozenset("to is are = use uses prefer".split())
# What follows one of these is a thing, and two words for things are seldom synonyms.
THING_LEADS = frozenset("the our on in for from".split())
# A capital on one of these only starts a sentence. On another word, it may be part of a name in code.
OPENERS = (FILLERS | NEGATIONS) - {"a", "i", "get", "all", "any", "some", "none"} | frozenset(
    "run add pin check write call put pass store commit before after ensure disable enable restart".split()
)
NUMBER_WORDS = {
    word: str(number)
    for number, word in enumerate("zero - two three four five six seven eight nine ten eleven twelve".split())
    if word != "-"
} | {"twice": "2", "twenty": "20", "thirty": "30", "sixty": "60", "ninety": "90"}

# On each line, the words before the slash agree with each other and contradict those after it.
_OPPOSITES = """
allow allowed permit accept / forbid forbidden deny denied reject prohibit disallow ban banned refuse
enable enabled / disable disabled off
require required mandatory compulsory necessary / optional unnecessary
include / exclude omit
before earlier / after later
first / last
true / false
safe / unsafe dangerous
fast faster quick quicker / slow slower
increase raise / decrease reduce
more higher larger bigger greater above longer / less fewer lower smaller below shorter
high large big long / low small short
maximum max most / minimum min least
ascending / descending
sync synchronous synchronously / async asynchronous asynchronously
public / private
internal / external
inside / outside
local locally / remote remotely
inclusive / exclusive
mutable / immutable
stateful / stateless
sensitive / insensitive
explicit explicitly / implicit implicitly
eager eagerly / lazy lazily
automatic automatically / manual manually
absolute / relative
uppercase / lowercase
open / close closed
start / stop
add / remove delete
succeed success / fail failure
valid / invalid
possible / impossible
compatible / incompatible
encrypted / plaintext
parallel concurrently / sequential sequentially serially
newest latest new newer / oldest old older
cheap cheaper / expensive
good better best / bad worse worst
recommended encouraged / discouraged deprecated
static / dynamic
shallow / deep
optimistic / pessimistic
show shown visible / hide hidden
leading / trailing
left / right
tabs / spaces
mock stub fake / real
commit / ignore gitignore
== / !=
> >= / < <=
"""
# Each line has the values that one thing can take. A slash joins the spellings of one value.
_CHOICES = """
ms/millisecond s/sec/second minute h/hour day/daily week/weekly month/monthly year/yearly
byte kb/kib/kilobyte mb/mib/megabyte gb/gib/gigabyte
monday tuesday wednesday thursday friday saturday sunday
camelcase snake_case pascalcase kebab
npm pnpm yarn bun
"""
_UNDOING = re.compile(r"(?:un|non)(?=\w{4,}(?:ed|able|ing|ant|ent)$)")


def _stem(word: str) -> str:
    return stems([word])[0]


_POLES = {
    _stem(word): (_stem(line.split()[0]), bool(side))
    for line in _OPPOSITES.strip().splitlines()
    for side, words in enumerate(line.split(" / "))
    for word in words.split()
}
_SPELLINGS = {
    _stem(word): _stem(value.split("/")[-1]) for value in _CHOICES.split() for word in value.split("/")
}
# A term that is a value -> the kind of thing that it is a value of.
KINDS = {
    _stem(value.split("/")[-1]): kind
    for kind, line in enumerate(_CHOICES.strip().splitlines())
    for value in line.split()
}

# Where or how one of these is done to a thing usually has one answer.
SETTLING = frozenset(
    stems(
        """store keep kept save live host serve encode format express measure write written sign hash round
        sort order partition generate render validate compute calculate manage define deploy
        publish""".split()
    )
)


@lru_cache(maxsize=1 << 16)
def term_of(word: str) -> tuple[str, bool]:
    """A word without its inflection. Opposites have one term, and the flag tells which of them this is."""
    stem = _stem(word)
    if stem not in _POLES and (prefix := _UNDOING.match(word)) and not word.startswith("under"):
        term, opposite = term_of(word[prefix.end() :])
        return term, not opposite
    return _POLES.get(stem) or (_SPELLINGS.get(stem, stem), False)
