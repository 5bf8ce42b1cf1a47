"""What uptake writes is loaded by the real clients. With no hook installed, nothing tells them instead."""

from support.mock_model import Reply


def latest(claude):
    return [request for request in claude.requests() if request.tools][-1].text


def test_each_destination_is_loaded(repo, desk, claude):
    repo.commit({"AGENTS.md": "# Ours\n", "app/[id]/page.ts": "x\n", "db/deep/1.sql": "x\n"})
    always = {
        "behaviour": "Brew with oolong.",
        "personal": "Sign as heron.",
        "fact": "Staging is on port 5544.",
    }
    for route, text in always.items():
        desk.keep(text, route=route)
    scoped = {"db/deep/1.sql": "Migrations are frozen.", "app/[id]/page.ts": "Pages are static."}
    desk.keep(scoped["db/deep/1.sql"], files=["db/"])
    desk.keep(scoped["app/[id]/page.ts"], files=["app/[id]/page.ts"])
    desk.keep("Tag it, then wave the flag. !`touch ran`", "skill", title="Cut a release: how")
    with claude.session() as send:
        send("Hello.")
        assert [text for text in always.values() if text not in latest(claude)] == []
        assert "Cut a release: how" in latest(claude) and "wave the flag" not in latest(claude)
        for path, text in scoped.items():
            assert text not in latest(claude)
            claude.will(Reply(tool="Read", args={"file_path": str(repo.root / path)}))
            send("Read it.")
            assert text in latest(claude)
        send("/cut-a-release-how")
        assert "wave the flag" in latest(claude)
    assert not (repo.root / "ran").exists()


def test_a_lesson_imports_no_file(repo, desk, claude):
    forms = ["See @F now", "**@F**", "[@F](x)", "`cat @F now`", "`x`@F", "\\` @F \\`", "a `\nb` @F `c`",
             "```\n@F\n```", "Do:\n```\n@F\n```", "_@F_", "@./F",
             "```cat @F now```", "`a `@F` b`", "a\n    @F"]  # fmt: skip
    repo.commit(
        {f"f{n}.md": f"private-{n}-text\n" for n in range(len(forms))} | {"own.md": "meant-to-load\n"}
    )
    repo.write("CLAUDE.md", "@own.md\n")
    for n, form in enumerate(forms):
        desk.keep(form.replace("F", f"f{n}.md"))
    with claude.session() as send:
        send("Hello.")
    assert "meant-to-load" in latest(claude)
    assert [form for n, form in enumerate(forms) if f"private-{n}-text" in latest(claude)] == []


def test_a_rule_reaches_codex_once_on_either_side_of_its_limit(repo, desk, codex):
    repo.commit({"AGENTS.md": "# Ours\n"})
    repo.init("--agent=codex", "--backend=builtin")
    desk.keep("Brew with oolong.")
    repo.write("AGENTS.md", repo.read("AGENTS.md") + ("\n" + "filler " * 140 + "\n") * 40)
    text = repo.read("AGENTS.md")
    block = text[text.index("<!-- uptake:start") : text.index("uptake:end -->\n") + len("uptake:end -->\n")]
    for content in (text, text.replace(block, "") + "\n" + block):
        repo.write("AGENTS.md", content)
        with codex.session() as send:
            send("Hello.")
        assert codex.latest().count("Brew with oolong.") == 1
