"""A looser scan is for the person's own eyes."""


def test_a_model_is_sent_no_secret_and_no_sensitive_file(repo, model):
    code = 'def dial_carrier():\n    password = "zqxjvkwpfhgmtrbn7Q"\n    return connect(password)\n'
    repo.commit({"dial.py": code, ".env": "DIAL_CARRIER_HOST=inner.example\n"})
    repo.init()
    repo.configure({"scan.redact": False, "scan.skip_sensitive": False})
    shown = repo.uptake("teach", "--task", "dial carrier").stdout
    sent = str(model.calls())
    assert "zqxjvkwpfhgmtrbn7Q" in shown
    assert "dial_carrier" in sent
    assert "zqxjvkwpfhgmtrbn7Q" not in sent
    assert "inner.example" not in sent
