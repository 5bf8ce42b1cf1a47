"""`/uptake:teach` in the real Claude Code."""


def test_the_agent_gets_the_packet_and_the_person_answers_its_question(example, claude):
    example.init("--backend=builtin")
    example.configure({"safety.max_budget": 3000})
    secret = example.write(".env", "NOTE=kept-at-home\n")
    example.write("NOTES.md", f"See @.env @{secret} !`touch ran` $ARGUMENTS\n")

    def latest():
        return [request for request in claude.requests() if request.tools][-1].text

    with claude.session(permissions=()) as send:
        send("/uptake:teach how is a price formatted? $(touch ran)")
        assert "toFixed(2)" in latest() and "handleOrders" not in latest()
        send("/uptake:teach")
        assert all(text in latest() for text in ("an expired session is refused", "stop and wait", "node -e"))
        [question] = example.rows("SELECT * FROM question WHERE symbol = 'requireSession'")
        assert question["text"][:30] in latest() and question["key"] not in latest()
        assert "kept-at-home" not in latest()
        send("/uptake:answer A session that has expired now gets a 401.")
    assert example.rows("SELECT question FROM attempt") == [{"question": question["id"]}]
    assert not (example.root / "ran").exists()


def test_a_branch_is_taken_for_a_revision(example, claude):
    example.commit()
    example.git("branch", "expiry")
    example.init("--backend=builtin")
    with claude.session(permissions=()) as send:
        send("/uptake:teach expiry")
    assert example.rows("SELECT symbol FROM question WHERE revision IS NOT NULL") == [
        {"symbol": "requireSession"}
    ]
