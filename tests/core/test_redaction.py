"""Tokens are assembled at run time, so that no scanner takes this file for a leak."""

import ast
import random
import subprocess
import sys

import pytest

from benchmarks.more_secret_cases import more_cases
from benchmarks.redaction import HOSTILE
from benchmarks.secret_cases import cases
from benchmarks.secret_parts import ALNUM, BASE32, BASE64
from uptake.core.redaction import (
    assignments,
    idioms,
    issuers,
    multiline,
    private_tags,
    redact,
    redact_counted,
)
from uptake.core.redaction.scan import Pattern


def draw(length, alphabet=ALNUM, seed=1):
    return "".join(random.Random(seed).choices(alphabet, k=length))


def armor(edge, label="RSA PRIVATE" + " KEY"):
    return f"-----{edge} {label}-----"


def patterns_in(value):
    if isinstance(value, Pattern):
        yield value
    elif isinstance(value, tuple):
        for item in value:
            yield from patterns_in(item)


TOKEN = "gh" + "p_" + draw(36)
PASSWORD = "Maple" + "otter42"
KEY_LINES = [draw(64, BASE64, seed) for seed in range(3)] + ["Zm9v=="]
PATTERNS = {
    pattern.source: pattern
    for module in (assignments, multiline, private_tags, idioms, issuers)
    for pattern in patterns_in(tuple(vars(module).values()))
}


@pytest.mark.parametrize("pattern", PATTERNS.values(), ids=range(len(PATTERNS)))
def test_each_pattern_matches_its_example(pattern):
    match = pattern.regex.match(pattern.example.replace("«", "").replace("»", ""))
    assert match
    assert match.groupdict().get("value", "") == pattern.example.partition("«")[2].partition("»")[0]


@pytest.mark.parametrize(("kind", "prefixes", "least"), issuers.PREFIXED)
def test_each_issuer_is_named_even_under_a_public_name(kind, prefixes, least):
    body = draw(least, BASE32 if kind == "aws-key" else ALNUM)
    for prefix in prefixes.split():
        assert redact(f'id = "{prefix}{body}"') == f'id = "[REDACTED:{kind}]"'


@pytest.mark.parametrize("make", [cases, more_cases])
def test_accuracy(make):
    drawn = [case for seed in range(10) for case in make(seed)]
    secrets = [case for case in drawn if case.secret]
    leaked = [case.name for case in secrets if case.leaks_in(redact(case.text))]
    assert len(leaked) <= len(secrets) * 0.01, leaked
    assert [case.name for case in drawn if not case.secret and redact(case.text) != case.text] == []


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_lines_are_kept_and_a_second_pass_changes_nothing(newline):
    for case in cases() + more_cases():
        text = case.text.replace("\n", newline)
        output = redact(text)
        assert output.count(newline) == text.count(newline), case.name
        assert redact_counted(output) == (output, {}), case.name
        assert output.replace(newline, "\n") == redact(case.text), case.name


def test_any_mix_of_fragments_keeps_its_lines_and_settles():
    fragments = [*HOSTILE, TOKEN, PASSWORD, *KEY_LINES, *"\n\n'\"=:, \\", "\r\n", "</private>", "İ", "\ud800"]
    rng = random.Random(0)
    for _ in range(3000):
        text = "".join(rng.choices(fragments, k=rng.randint(1, 12)))
        output = redact(text)
        assert output.count("\n") == text.count("\n"), text
        assert redact(output) == output, text


@pytest.mark.parametrize(
    "template",
    [
        "my api key is «»",
        "«» is the password",
        "Note that `«»` is my staging password for now.",
        'if "«»" == user.password:',
        '<add value="«»" key="db.password"/>',
        '{"value": "«»", "name": "DB_PASSWORD"}',
        '<password encrypted="false">«»</password>',
        '<entry key="db.password" kind="text">«»</entry>',
        '<property name="password">\n  <value>«»</value>',
        "<name>db.password</name>\n<value>«»</value>",
        '<property name="password" type="text" value="«»"/>',
        "secret key = «»",
        "my wifi password's «»",
        'db_password_replica = "«»"',
        'os.getenv("DB_PASSWORD") or "«»"',
        'run(["tool", "--password", "«»"])',
        'new NetworkCredential("bob", "«»")',
        "curl --user ann:«» https://example.com",
        "sqlcmd -S db -U sa -P «»",
        "mongosh -u ann -p «» app",
        'HTTPBasicAuth(user, "«»")',
        "İİİ é password = '«»' # ü",
    ],
)
def test_only_the_value_is_replaced(template):
    output, counts = redact_counted(template.replace("«»", PASSWORD))
    (kind,) = counts
    assert output == template.replace("«»", f"[REDACTED:{kind}]")


@pytest.mark.parametrize(
    "text",
    [
        "",
        "If you pass `chain=True`, or pass 'ignore', it works.",
        "password: Uint8Array",
        "ssh -i keys/ci-deploy-key root@192.0.2.1",
        "scp -i deploy_key ci2@192.0.2.1:/srv/app.tar .",
        "Argon2id is the password hasher.",
        "This is the password for the site.",
        '<string name="password">Wachtwoord</string>',
        '<property name="password"><value>${db.password}</value>',
        '<input value="Submit" name="password_button">',
        "secret = sha256Digest;",
        "password: 'required|string|min:8'",
        '"password": "Passwort"',
        'print("password: " + pw + "done1")',
        "fastcgi_pass php-fpm74:9000;",
        'login(user, "dashboard")',
        f"auth: fix bug ({draw(40, '0123456789abcdef')})",
        f"layer_{draw(64, '0123456789abcdef')}",
        f'if line == "{armor("BEGIN")}":\n    return parse_private_key_block(line)',
        "Wrap it in `<private>` to hide it.",
    ],
)
def test_ordinary_text_is_unchanged(text):
    assert redact_counted(text) == (text, {})


def test_counts_are_by_kind():
    text = f"{TOKEN} {TOKEN}\npassword = '{PASSWORD}'"
    assert redact_counted(text)[1] == {"github-token": 2, "password": 1}


def test_an_escaped_quote_does_not_end_a_value():
    assert redact(f'password = "{PASSWORD}\\"{PASSWORD}"') == 'password = "[REDACTED:password]"'


def test_a_long_value_is_removed_whole():
    assert redact(f"PASSWORD={(PASSWORD + '!') * 99} next") == "PASSWORD=[REDACTED:password] next"


def test_a_key_in_code_still_parses():
    lines = [armor("BEGIN"), *KEY_LINES, armor("END")]
    source = "KEY = (\n" + "".join(f'    "{line}\\n"\n' for line in lines) + ")\n"
    output, counts = redact_counted(source)
    value = ast.literal_eval(ast.parse(output).body[0].value)
    assert value.split("\n") == [armor("BEGIN"), "[REDACTED:private-key]", "", "", "", armor("END"), ""]
    assert counts == {"private-key": 1}


def test_a_key_in_a_diff_keeps_its_signs_and_what_follows():
    lines = [armor("BEGIN"), "Proc-Type: 4,ENCRYPTED", "", *KEY_LINES[:2], "import os"]
    output = redact("".join(f"-{line}\n" for line in lines))
    assert output.split("\n")[3:] == ["-[REDACTED:private-key]", "-", "-import os", ""]


def test_the_body_of_a_key_is_removed_without_its_header():
    output = redact("\n".join([*KEY_LINES[:3], armor("END")]))
    assert output.split("\n") == ["[REDACTED:token]"] * 3 + [armor("END")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a <private>b</private> c <PRIVATE>d</PRIVATE>", "a [REDACTED:private] c [REDACTED:private]"),
        ("a <private>b\r\nc\r\nd</private> e", "a [REDACTED:private]\r\n\r\n e"),
        ("<private>a<private>b</private>c</private>d", "[REDACTED:private]d"),
        ("a <private>never closed\nb", "a [REDACTED:private]\n"),
        ("@@ -0,0 +1,2 @@\n+<private>a\n+b</private>\n", "@@ -0,0 +1,2 @@\n+[REDACTED:private]\n+\n"),
    ],
)
def test_private_spans(text, expected):
    assert redact(text) == expected


def test_no_slow_module_is_imported():
    script = (
        "import sys; before = set(sys.modules)\n"
        "from uptake.core import paths, redaction\n"
        "redaction.redact(sys.stdin.read()); paths.is_private('a.py', ['*.snap'])\n"
        "print(*set(sys.modules) - before)"
    )
    text = "".join(case.text for case in cases())
    loaded = subprocess.check_output([sys.executable, "-I", "-c", script], input=text, text=True).split()
    assert "uptake.core.redaction.strings" in loaded
    assert not {"typing", "dataclasses", "pathlib", "string", "contextlib", "hashlib"} & set(loaded)
