"""What the list of all projects says of one that uptake was taken out of."""


def test_a_failed_call_needs_no_attention_once_the_hooks_are_removed(chat, repo, model):
    def trouble():
        (project,) = repo.data("status", "--all")["projects"]
        return project["trouble"]

    model.log_out()
    chat.turn()
    assert "logged in" in trouble()
    repo.data("uninstall")
    assert trouble() is None
