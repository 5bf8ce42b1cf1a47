"""The file beside each of Codex's skills is the person's once they edit it."""

from uptake.core.repo import require_repo
from uptake.install import codex_skills
from uptake.install.plan import InstallPlan


def test_an_edited_policy_is_neither_replaced_nor_removed(repo):
    def apply(step):
        plan = InstallPlan(require_repo(str(repo.root)))
        step(plan, repo.root / ".agents")
        plan.apply()
        return sorted(repo.root.glob(".agents/**/*.yaml"))

    edited = apply(codex_skills.install)[0]
    edited.write_text("mine: true\n")
    apply(codex_skills.install)
    assert apply(codex_skills.remove) == [edited]
    assert edited.read_text() == "mine: true\n"
