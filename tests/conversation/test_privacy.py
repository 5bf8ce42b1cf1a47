"""What must never reach the store, the logs or a model."""

from support import sample
from support.replies import asks, grades

# Built from parts, so that no scanner takes this file for a leak.
TOKENS = ["ghp" + f"_{letter}7Qx2Lm9Rt4Vb8Nc1Zk6Hs3Jd5Fw0PyAe2Ug" for letter in "abcdefg"]


def everything_kept_or_sent(repo, model):
    files = [path.read_bytes() for path in repo.private.rglob("*") if path.is_file()]
    return b"".join(files).decode(errors="replace") + "".join(call.stdin for call in model.calls())


def test_secrets_are_neither_kept_nor_sent(chat, repo, model):
    prompt, code, long_line, message, typed, explicit, reply = TOKENS
    model.script("selection", asks(key=f"{sample.KEY} {reply}", reason=reply))
    model.script("grading", grades(feedback=f"Yes, {reply}."))
    chat.prompt(f"Use {prompt}.")
    # The second token lies across the place where a long line is cut.
    lines = f'log("{code}")\n    log("{"x " * 138}{long_line}")\n    if {sample.NEW}'
    chat.edit(sample.PATH, f"if {sample.OLD}", lines)
    chat.bash(f"git commit -qam 'Rotate {message}'")
    handle = chat.finish().handle
    chat.prompt(f"{sample.ANSWER} {typed}")
    chat.settle()
    chat.prompt(f"/uptake:answer {sample.ANSWER} {explicit}")
    chat.prompt(f"/uptake:quiz {prompt}")
    chat.finish()
    repo.data("override", handle, "--grade", 2, "--note", typed)
    repo.data("quiz", "HEAD")
    seen = everything_kept_or_sent(repo, model)
    assert len(model.calls("grading")) == 2 and "Rotate [REDACTED" in seen
    assert not [token for token in TOKENS if token[:12] in seen]


def test_closed_files_are_not_read_as_changes_or_as_callers(chat, repo, model, tmp_path):
    repo.configure({"privacy.ignore": ["billing/"]})
    caller = "def hidden_caller():\n    return should_retry(500, 1)\n"
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/far.py").write_text(caller)
    repo.commit({".gitignore": "scratch/\n", "client.py": caller.replace("hidden", "open")})
    chat.prompt()
    for path in (
        "app/.env",
        "a/b/.aws/login.py",
        "deploy/secrets.yaml",
        "lib/billing/pay.py",
        "scratch/x.py",
    ):
        chat.write(path, caller)
    chat.write("binary.py", f"{caller}\0")
    chat.bash("ln -s ../outside/far.py link.py && ln -s ../outside linked")
    chat.edit()
    assert chat.finish().handle
    repo.commit()
    seen = repo.uptake("quiz", "HEAD", "--dry-run").stdout
    assert "open_caller" in seen and "open_caller" in model.calls()[0].stdin
    assert "hidden_caller" not in seen + everything_kept_or_sent(repo, model)


def test_code_made_private_later_is_not_sent_for_grading(chat, repo, model):
    chat.turn()
    repo.configure({"privacy.ignore": [sample.PATH]})
    assert "/uptake:answer" in chat.prompt(sample.ANSWER).agent
    told = chat.prompt(f"/uptake:answer {sample.ANSWER}")
    assert sample.KEY in told.person + chat.finish().person
    assert not model.calls("grading")


def test_lines_keep_their_numbers_below_a_redacted_block(chat, repo):
    body = "".join(f"{token[4:] * 2}\n" for token in TOKENS)
    edge = "PRIVATE KEY-----"
    repo.commit({sample.PATH: f'PEM = """-----BEGIN {edge}\n{body}-----END {edge}"""\n{sample.SOURCE}'})
    assert f"{sample.PATH}:11 " in chat.turn().person


def test_a_secret_constant_does_not_cost_the_question(chat, repo, model):
    constants = (
        f'API_TOKEN = "{TOKENS[0]}"\nPASSWORD = "hunter2-9fK1x"\nCODES = [\n    500,\n\n    +503,\n]\n'
    )
    source = sample.SOURCE.replace("status >= 500", "status in CODES and refresh(API_TOKEN, PASSWORD)")
    repo.commit({sample.PATH: constants + source})
    assert sample.QUESTION in chat.turn().person
    seen = everything_kept_or_sent(repo, model)
    assert "+503" in seen and TOKENS[0] not in seen and "hunter2" not in seen
