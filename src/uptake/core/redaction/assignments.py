"""Find a literal value that is given to a telling name, in code, configuration, a command or prose."""

from __future__ import annotations

from uptake.core.redaction.names import kind_of
from uptake.core.redaction.scan import ALNUM, MARKER, QUOTES, Pattern, Span, Text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_REACH = 160  # from the end of a name to its value
_JUDGED = 200  # how much of a value decides whether it is a secret
_OPERATORS = (":=", "===", "==", "=>", "!==", "!=", "?=", "||=", "??=", "<-", "=", ":", "||", "??", "or ")

# Rarer ways to lead from a name to its value: (text that must follow the name, pattern).
_BRIDGES = (
    ("=", Pattern(r"""(?:: ?[\w&.\[\]|<>?' ]{1,40}?| string|\[\d*\]) *= *(?=[bf]?["'])""", ': &str = "')),
    ("value", Pattern(r"""["']?,?\s+[+-]?\s*["']?value["']? ?[:=] *""", "\n+  value: ")),
    ("default", Pattern(r"""["']?(?:,| \{)\s+\+?\s*default ?= ?(?=["'])""", '" {\n  default = "')),
    ("<string>", Pattern(r"</key>\s*\+?\s*<string>", "</key>\n<string>")),
)
# The same for a value that comes first: (text that must precede the name, pattern).
_NEAR = 40
_VALUE_FIELD = r"""\bvalue["']? ?[:=] ?["'](?P<value>[^"'\n]++)["'],?\s+\+?\s*["']?"""
_BEFORE = (
    ("name", Pattern(rf"""{_VALUE_FIELD}name["']? ?[:=] ?["'][\w.:]*\Z""", 'value="«hunter2»" name="db.')),
    ("key", Pattern(rf"""{_VALUE_FIELD}key["']? ?[:=] ?["'][\w.:]*\Z""", 'value": "«hunter2»", "key": "')),
    ("== ", Pattern(r"""["'](?P<value>[^\s"']++)["'] ===? (?:\w+\.){0,3}\Z""", '"«hunter2»" == user.')),
    (
        " is ",
        Pattern(
            r"""(?<![^\s"'`(])(?P<value>[^\s"'`]++)["'`]? is (?:the|my|our) (?:\w+ ){0,2}\Z""",
            "«hunter2»` is the staging ",
        ),
    ),
)
# From the name of an XML element, or a name in one of its attributes, to the element's text.
_ATTRIBUTES = r"""(?: [\w:.-]++=["'][^"'<>\n]*+["'])*+"""
_TO_TEXT = Pattern(
    rf"""(?:["']?{_ATTRIBUTES}>|</\w++>(?=\s*+\+?\s*+<value>))(?:\s*+\+?\s*+<value>)?""", '" x="y">'
)
_TO_VALUE = Pattern(r"""["'](?: (?!value=)[\w:.-]++=["'][^"'<>\n]*+["'])++ value=""", '" type="text" value=')
_PROPERTY_ELEMENTS = (
    "property",
    "prop",
    "entry",
    "param",
    "parameter",
    "setting",
    "add",
    "option",
    "variable",
)
_VERBS = ("is", "was", "to", "be", "now", "set", "still", "should", "will")
_FOLDED = Pattern(r"[>|][+-]?\r?\n[+-]? +(?=\S+(?:\r?\n|$))", ">-\n  text")
_QUOTED = Pattern(r"""(["'`])(?P<value>(?:\\.|(?!\1)[^\\\r\n])*+)\1""", r'"«a\"b»" + "c"')
_BARE = Pattern(r"""(?P<value>(?:[^\s"'`<;,&\\]|[;,&<](?![\w ]+=|[\s"'/]|$))++)""", "«a&b»&next=1")


def find(text: Text, names: list[tuple[int, int]]) -> Iterator[Span]:
    raw = text.raw
    kinds: dict[str, str] = {}
    done = 0
    for start, end in names:
        name = raw[start:end]
        if (kind := kinds.get(name)) is None:
            kind = kinds[name] = kind_of(name)
        if not kind or start < done or raw.endswith(MARKER, 0, start):
            continue
        if name in ("pass", "Pass") and not raw[end : end + 4].lstrip(QUOTES + "] ").startswith(("=", ":")):
            continue  # the verb
        if span := _value(text, start, end, kind) or _value_before(raw, start, end, kind):
            done = span[1]
            yield span


def _value(text: Text, start: int, end: int, kind: str) -> Span | None:
    """The secret that follows the name at `start:end`, if one does."""
    raw = text.raw
    opener = raw[start - 1 : start]
    for at, style in _value_starts(raw, start, end):
        if found := _quoted(raw, at, end, opener):
            from uptake.core.redaction.values import is_literal_secret

            if is_literal_secret(raw[found[0] : min(found[1], found[0] + _JUDGED)], kind):
                return _span(*found, kind)
        elif style != "quoted" and (stop := _bare_end(text, start, end, at, style, kind)):
            return _span(at, stop, kind)
    return None


def _value_before(raw: str, start: int, end: int, kind: str) -> Span | None:
    """The secret that comes before the name at `start:end`, if one does."""
    begin = max(start - _REACH, 0)
    before = raw[begin:start]
    for needle, pattern in _BEFORE:
        if (
            needle in before[-_NEAR:]
            and _may_lead(needle, before)
            and (match := pattern.regex.search(before))
        ):
            from uptake.core.redaction.values import is_bare_secret, is_literal_secret

            value, following = match["value"], raw[end : end + 40]
            if needle == " is ":
                # Not "Argon2 is the password hasher".
                next_word = following.partition("\n")[0].split()[:1] if following[:1] == " " else []
                is_secret = next_word in ([], ["for"], ["of"], ["to"], ["on"]) and is_bare_secret(value, kind)
            elif needle == "== ":
                is_secret = following[:1] not in (".", "(", "[") and is_bare_secret(value, kind)
            else:
                is_secret = is_literal_secret(value, kind)
            if is_secret:
                return _span(begin + match.start("value"), begin + match.end("value"), kind)
    return None


def _may_lead(needle: str, before: str) -> bool:
    """Spare ordinary code the cost of compiling a pattern that cannot match."""
    if needle == " is ":
        return any(f" is {word} " in before[-_NEAR:] for word in ("the", "my", "our"))
    if needle == "== ":
        return before.rpartition("== ")[0].rstrip("= ").endswith(("'", '"'))
    return "value" in before and before.rstrip(ALNUM + "._:").endswith(("'", '"'))


def _span(start: int, end: int, kind: str) -> Span:
    return start, end, "password" if kind == "password" else "secret"


def _value_starts(raw: str, start: int, end: int) -> Iterator[tuple[int, str]]:
    """Where a value might begin, and in what style: "assigned", "element", "prose" or (only) "quoted"."""
    tail = raw[end : end + _REACH]
    stop = end + len(tail)
    after = tail.removeprefix("\\").lstrip(QUOTES + "*")
    was_quoted = after != tail
    after = after.lstrip("])").lstrip(" \t")
    if after.startswith(_OPERATORS) and not after.startswith("::"):
        operator = next(operator for operator in _OPERATORS if after.startswith(operator))
        rest = after[len(operator) :].removeprefix("**")
        if operator == ":" and raw.endswith("${", 0, start):
            rest = rest.lstrip("-=")
        at = stop - len(rest.lstrip(" \t"))
        if raw.startswith((">", "|"), at) and (match := _FOLDED.regex.match(raw, at, at + 2 * _REACH)):
            at = match.end()
        yield at, "assigned" if operator in ("=", ":") else "quoted"
    elif was_quoted and after.startswith(","):
        # getenv("NAME", "default") or ["--flag", "value"], but no other list of strings
        if raw.endswith("(", 0, max(start - 1, 0)) or raw.startswith("--", start):
            yield stop - len(after[1:].lstrip(" ")), "quoted"
    elif tail.startswith("(") and raw.startswith(("set", "Set", "with", "With", "password"), start):
        yield end + 1, "quoted"
    elif tail.startswith(">") and raw.endswith("<", 0, start):
        yield end + 1, "element"
    elif _is_in_tag(raw, start, tail) and (
        match := _TO_TEXT.regex.match(tail) or _TO_VALUE.regex.match(tail)
    ):
        yield end + match.end(), "element" if match[0].endswith(">") else "quoted"
    elif tail.startswith("'s "):
        yield end + 3, "prose"
    elif tail.startswith((" ", "\t")) and not _is_key_file(raw, start, end):
        yield stop - len(tail.lstrip(" \t")), "prose"
        if offset := _after_verb(tail):
            yield end + offset, "prose"
    for needle, bridge in _BRIDGES:
        if needle in tail[:60] and _may_bridge(needle, tail) and (match := bridge.regex.match(tail)):
            yield end + match.end(), "element" if needle == "<string>" else "assigned"


def _is_in_tag(raw: str, start: int, tail: str) -> bool:
    """Whether the name is that of an XML element, or of the property that an element sets."""
    before = raw[max(start - 80, 0) : start].rstrip(ALNUM + "._:-")
    if before.endswith("<"):
        return tail.startswith(" ")
    if before.endswith("<name>"):
        return tail.startswith("</")
    # The text of `<string name="password">` is a label on a screen.
    element = before.rpartition("<")[2].partition(" ")[0].lower()
    return element in _PROPERTY_ELEMENTS and before[:-1].lower().endswith((" name=", " key="))


def _is_key_file(raw: str, start: int, end: int) -> bool:
    """As in `ssh -i keys/deploy-key root@host`, where the next word is another argument."""
    is_argument = raw.endswith(("/", " -i "), 0, start)
    return is_argument and raw[start:end].lower().endswith("key") and " is " not in raw[end : end + 4]


def _after_verb(tail: str) -> int:
    """The offset of the word after " is ", " for the database was " or " for staging: ", or 0."""
    parts = tail.split(" ", 9)[1:-1]
    has_subject = parts[:1] in (["for"], ["of"], ["on"])
    offset = 1
    for index, part in enumerate(parts):
        offset += len(part) + 1
        if "\n" in part:
            break
        if part.removesuffix(":") in _VERBS or (has_subject and part.endswith(":")):
            if index + 1 == len(parts) or parts[index + 1].removesuffix(":") not in _VERBS:
                return offset
        elif not has_subject or index > 3:
            break
    return 0


def _may_bridge(needle: str, tail: str) -> bool:
    """Spare ordinary code the cost of compiling a pattern that cannot match."""
    if needle != "=":
        return not any(char.isalnum() for char in tail.partition(needle)[0].replace("</key>", ""))
    return tail.startswith((":", " s", "[")) and any(q in tail.partition("=")[2][:3] for q in "\"'")


def _quoted(raw: str, at: int, name_end: int, opener: str) -> tuple[int, int] | None:
    """The inside of the string that opens at `at`."""
    if raw.startswith(("b", "r", "u", "f", "@", "L", "\\"), at):
        at += 1
    quote = raw[at : at + 1]
    if not quote or quote not in QUOTES:
        return None
    if quote == opener and quote not in raw[name_end:at]:
        return None  # It closes the string that the name is in: "password=" + value
    if raw[at - 1] == "\\":
        quote = "\\" + quote
    elif raw.startswith(quote * 3, at):
        at += 2
    end = raw.find(quote, at + 1)
    if end > 0 and raw[end - 1] == "\\" and (match := _QUOTED.regex.match(raw, at, end + _JUDGED)):
        end = match.end("value")
    if end < 0 or raw.find("\n", at, end) >= 0 or raw[end + 1 : end + 2].isalnum():
        return None
    return at + 1, end


def _bare_end(text: Text, start: int, end: int, at: int, style: str, kind: str) -> int:
    """Where the unquoted secret at `at` ends, or 0 if there is none."""
    raw = text.raw
    window = raw[at : at + _JUDGED]
    if not window or window[0].isspace() or window.startswith(("${", "$(", "{{")):
        return 0
    word = window.split(None, 1)[0]
    in_config = style == "element" or _is_config(text, start, end, at, word)
    if not in_config and _is_plainly_code(word):
        return 0
    # Imported late: most files that mention a password never get this far.
    from uptake.core.redaction.values import is_bare_secret, is_literal_secret, is_placeholder

    if style == "element" and "</" not in window:
        return 0
    phrase = window.partition("\n")[0].rstrip()
    if (
        in_config
        and raw[start:end].lower().endswith(("phrase", "mnemonic"))
        and is_literal_secret(phrase, kind)
    ):
        return at + len(phrase)
    if not word.isalnum():
        match = _BARE.regex.match(window)
        word = match["value"] if match else ""
    value = word.rstrip(".,;:)]}?" if style == "prose" or not in_config else ",;")
    if raw.endswith("${", 0, start):
        value = value.partition("}")[0]
    if len(word) == _JUDGED and not is_placeholder(word) and (match := _BARE.regex.match(raw, at)):
        return match.end()  # Nothing this long and unbroken is a reference.
    return at + len(value) if is_bare_secret(value, kind, in_config=in_config) else 0


def _is_plainly_code(word: str) -> bool:
    """The common cases, which need no closer look: a call, a subscript, a short or lower-case name."""
    if len(word) < 6 or word.lstrip(ALNUM + "_.").startswith(("(", "[")):
        return True
    name = word.rstrip(".,;:)]}?" + QUOTES).replace("_", "").replace(".", "")
    return name.isalpha() and (len(name) < 10 or name[1:].islower())


def _is_config(text: Text, start: int, end: int, at: int, word: str) -> bool:
    """Whether the line reads as a setting, where even a plain word is a literal."""
    raw = text.raw
    link = raw[end:at]
    if link == "=" and (raw.startswith("--", start) or raw[start - 1 : start] in ("?", "&", ";")):
        return not word.isupper()  # a flag, a query or a connection string
    if word.endswith((",", ";", ")", "}", ":")) or text.before(start, 40).strip("+- \t") not in (
        "",
        "export",
        "ENV",
    ):
        return False
    if link == "=" and raw[start:end].isupper():
        return True
    if link == ": " and raw.endswith("phrase", start, end):
        return True
    ends_line = raw[at + len(word) : at + len(word) + 1] in ("", "\r", "\n")
    return ends_line and link == ": " and word.isalnum() and word == word.lower()
