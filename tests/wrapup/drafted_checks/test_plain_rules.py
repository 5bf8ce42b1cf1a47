"""With no model, only a rule that can mean nothing else gets a check."""

PLAIN = {
    "Never run `npm`.": {"command": "npm"},
    "**Never** run `git push --force`": {"command": "git push --force"},
    "Don't run `yarn` here; use `pnpm` instead.": {"command": "yarn"},
    "Use `uv`. Never run `pip install` directly.": {"command": "pip install"},
    "Never run git.": {"command": "git"},
    "Do not use `git stash`.": {"command": "git stash"},
    "Never edit `*.pb.go` by hand.": {"path": "*.pb.go"},
    "NEVER modify vendor/": {"path": "vendor/"},
}
UNSURE = [
    "Never run `npm` except to publish.",
    "Never run `npm` in the web folder.",
    "Never run `npm`. It is fine in CI.",
    "If the lock file is old, never run `npm`.",
    "Never run migrations.",
    "Never use `any`.",
    "Never edit `parse_config`.",
    "Never run `git`, use `git status` instead.",
    "Never edit `**`.",
    "Run `npm`.",
]


def test_plain_forms_get_a_check_and_no_others(repo):
    rules = "".join(f"- {rule}\n" for rule in [*PLAIN, *UNSURE])
    repo.commit({"AGENTS.md": rules, "web/AGENTS.md": "- Never run `bun`.\n"})
    repo.init("--backend=builtin")
    done = repo.data("enforce", "--draft")
    assert done["read"] == len(PLAIN) + len(UNSURE) + 1
    assert {
        each["content"]: {name: each["check"][name] for name in ("command", "path") if each["check"][name]}
        for each in done["proposals"]
    } == PLAIN
