"""Read what an answer to "would a test fail, and which?" predicts. In doubt, it predicts nothing."""

from __future__ import annotations

import re

from uptake.core.record import Record

_WORD = re.compile(r"[^\W_]+(?:'[a-z]+)?|[,;:?!\n\u2013\u2014]|\.(?=\s|$)| - ")
_SEGMENT = re.compile("::| [>\u203a] ")
_LOOKS_LIKE_TEST = re.compile(r"\b(?:test_\w+|[Tt]est[A-Z]\w*)\b(?!\.\w)")
_PARAMETERS = re.compile(r"(?<=\w)\[[^\]\n]{0,200}\]")
_OWNER = re.compile(r"(?<![\w/\\.-])[\w/\\.-]+::(?:\w+::)*")  # the file and class in a pytest id
_HEDGE = re.compile(
    r"\?|\b(maybe|perhaps|possibly|unsure|uncertain|depends|either(?! way)|whether|unless|dunno|idk|doubt|"
    r"surprised?|(wrong|false) (to|that)|not (sure|certain|know|remember|tell|say|necessarily)|"
    r"no (idea|clue)|or (not|no|yes)|yes (and |or )?no|if (a|any|there|some|the tests?)|@\d+ or @\d+)\b"
)
_MODAL = re.compile(r"\b(might|may|could(?! not))\b")
_BREAK = re.compile(
    r"[,;:.!\n\u2013\u2014-]|\b(?:because|since|as|but|so|and|while|whereas|though|although|when|which)\b"
)
_YES = re.compile(r"(?:i (?:think|say|believe) )?(yes|yeah|yep|yup|y|true)\b")
_NO = re.compile(
    r"(?:i (?:think|say|believe) )?(nope|nah|(no|n|false|not|none|none of them|no tests?)$|"
    r"no (?=the|all|it|they|every|@|nothing|none|no |i ))"
)
_FAILS = re.compile(
    r"\b(fail\w*|catch\w*|caught|notice[sd]?|detect\w*|breaks?|red|hangs?|times? out|forever)\b"
)
_PASSES = re.compile(  # a test that "passes 0" passes an argument
    r"\b(pass(es|ing)?(?! (\d|(an?|the|in|zero|none|null|negative|empty|exactly)\b))|green|survives?|"
    r"succeeds?|unnoticed|undetected|untested|uncaught|gap)\b"
)
_COVERS = re.compile(r"\b(cover\w*|checks?|checked|tested|exercis\w+)\b")
_NEGATION = re.compile(r"\b(?:no|not|none|nothing|never|neither)\b|^(?:zero|0)(?= tests\b| of\b| $)")
_AN_INPUT = re.compile(r"\b(with|for|of|on|has|pass\w*|gives|returns|checks|expects) (no|none|nothing)\b")
_EXCLUDES = re.compile(r"\b(not|never|neither|except)\b")
_ABOUT_TESTS = re.compile(r"@|\b(tests?|suite|nothing|none|everything|they|them|all)\b")
_FILLER = re.compile(r"@\d+|\b(the|tests?|py|js|in|only|just|and)\b|\W")
_THE_REST = re.compile(r"\b(others?|rest|else|remaining)\b")
_EVERY = re.compile(r"\b(?:(?:they )?all(?: of them)?|every(?:thing)?)\b")
_HANG = re.compile(
    r"\b(hang\w*|hung|times? out|timeout|forever|infinite|endless\w*|never (ends?|finish\w*|stops?))\b"
)
_PLAIN = frozenset(
    "i think yes yeah yep yup y true a one some it test tests the suite would will should fail fails".split()
)


class Prediction(Record):
    fails: bool | None = None
    named: frozenset[str] = frozenset()  # the tests that it says would fail, as keys from `key_of`
    hangs: bool = False
    is_bare: bool = False  # it gives no reason, and does not so much as describe a test
    all_fail: bool = False


def _words(text: str) -> list[str]:
    text = text.lower().replace("\u2019", "'")
    text = re.sub(r"n't\b|(?<=\bcan)not\b|(?:(?<=\bwo)|(?<=\bdo)|(?<=ould)|(?<=does))nt\b", " not", text)
    return [word.strip() or word for word in _WORD.findall(text)]


def key_of(name: str) -> str:
    """A test as a person would type it: without its file, class, parameters or punctuation."""
    last = _SEGMENT.split(re.sub(r"(?<=\w)\[.*\]$", "", name))[-1]
    if re.match(r"Test\w*/", last):  # a subtest in Go
        last = last.partition("/")[0]
    return " ".join(_words(last)).strip(" ,;:.!?-")


def read(answer: str, question: str, tests: list[str]) -> Prediction:
    # Neither the question nor its code is the person's own claim.
    for quoted in (question, *re.findall(r"`(.+?)`", question)):
        answer = answer.replace(quoted, " ")
    text, keys = _with_tests_marked(_OWNER.sub(" ", _PARAMETERS.sub(" ", answer)), tests)
    text = re.sub(r"\b(i do not think so|probably not(?= ?\W|$))", "no", text.replace("no doubt", "yes"))
    text = re.sub(r"\b(probably|definitely) ", "", text)
    if _HEDGE.search(text):
        return Prediction()
    text = re.sub(r"(@\d+) (?:, )?(?:and |nor |, )(?=@)", r"\1 ", text)
    openings, claims, asides = set[bool](), set[bool](), set[bool]()
    named, mentioned, some_pass = set[str](), set[str](), False
    for clause in filter(None, map(str.strip, _BREAK.split(text))):
        marks = {keys[int(number)] for number in re.findall(r"@(\d+)", clause)}
        if opening := _YES.match(clause) or _NO.match(clause):
            openings.add(opening.re is _YES)
            clause = clause[opening.end() :].strip()
        claim, about_tests = _claim(clause), _ABOUT_TESTS.search(clause)
        if _MODAL.search(clause) and (about_tests or claim is not None or len(clause.split()) <= 3):
            return Prediction()
        if claim or not _FILLER.sub("", clause):
            named |= marks
        elif claim is None and not _EXCLUDES.search(clause):
            mentioned |= marks
        if claim is False and (marks or _THE_REST.search(clause)):
            some_pass = True
        elif claim is not None:
            (claims if about_tests else asides).add(claim)
    # "It breaks" may be said of the code, so it gives way to what is said of the tests.
    votes = openings | (claims or asides)
    if not votes and named and not some_pass and not _FILLER.sub("", text):
        votes.add(True)  # only names
    if len(votes) != 1:
        return Prediction()
    is_bare = _PLAIN.issuperset(re.findall(r"\w+", _EVERY.sub("", text)))
    return Prediction(
        fails=votes.pop(),
        named=frozenset(named or mentioned),
        hangs=bool(_HANG.search(text)),
        is_bare=is_bare,
        all_fail=is_bare and bool(_EVERY.search(text)),
    )


def _claim(clause: str) -> bool | None:
    """Whether the clause says that a test fails. None if it says neither, or speaks of the code."""
    fails, passes, covers = (pattern.search(clause) for pattern in (_FAILS, _PASSES, _COVERS))
    verb = fails or passes or covers
    if verb is None or (fails and passes) or not (_ABOUT_TESTS.search(clause) or len(clause.split()) <= 5):
        return None
    after = re.match(r" (nothing|no tests?|none)\b", clause[verb.end() :])
    negated = (len(_NEGATION.findall(_AN_INPUT.sub("", clause[: verb.start()]))) + bool(after)) % 2 == 1
    if verb is covers:
        return False if negated else None
    return bool(fails) != negated


def _with_tests_marked(answer: str, tests: list[str]) -> tuple[str, list[str]]:
    """The answer with @0, @1… for test names, whose own words may well be "not" or "fails"."""
    text = f" {' '.join(_words(answer))} "
    known = {key_of(name) for name in tests}
    guessed = {key_of(name) for name in _LOOKS_LIKE_TEST.findall(answer)}
    # A class or a file in a test's full name is no guess at another test.
    owners = {" ".join(_words(part)) for name in tests for part in _SEGMENT.split(name)[:-1]}
    keys: list[str] = []
    for key in sorted((known | (guessed - owners)) - {""}, key=len, reverse=True):
        is_everyday = " " not in key and key not in guessed
        if is_everyday and not re.search(
            rf"(?i)[`'\"\u201c]{re.escape(key)}\b|\b{re.escape(key)} test\b", answer
        ):
            continue
        for spelling in (key, f"{key.removeprefix('test ')} test"):
            if f" {spelling} " in text:
                text = text.replace(f" {spelling} ", f" @{len(keys)} ")
                keys.append(key)
    return text.strip(), keys
