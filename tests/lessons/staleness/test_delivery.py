"""The hooks give the agent only lessons that hold."""

from support.conversation import Conversation
from support.sample import NEW, OLD, PATH, SOURCE

LESSON = "Three attempts are the carrier's limit."


def remember(repo):
    id = repo.data("remember", LESSON, "--file", f"{PATH}::should_retry")["lesson"]["id"]
    repo.settle()
    return id


def read(chat, path=PATH):
    return chat.bash(f"cat {path}").agent


def test_a_lesson_is_held_back_while_it_is_checked_and_then_delivered(chat, repo):
    remember(repo)
    repo.write(PATH, "# Policy.\n" + SOURCE)
    assert LESSON not in read(chat)
    chat.settle()
    assert LESSON in chat.prompt("Thanks.").agent


def test_a_lesson_follows_its_code_to_another_file(chat, repo):
    remember(repo)
    chat.prompt()
    chat.bash(f"mv {PATH} policy.py")
    chat.finish()
    assert LESSON in read(chat.subagent(), "policy.py")


def test_a_stale_lesson_is_withheld_and_reported_once_until_it_holds_again(chat, repo):
    id = remember(repo)
    repo.write(PATH, SOURCE.replace(OLD, NEW))
    assert LESSON not in read(chat)
    chat.settle()
    told = chat.prompt()
    assert f"uptake confirm {id}" in told.person
    assert LESSON not in told.agent + read(chat)

    repo.commit()
    later = Conversation(repo)
    first = later.start()
    later.settle()
    assert id not in first.person + later.prompt().person

    repo.write(PATH, SOURCE)
    read(later)
    later.settle()
    assert LESSON in read(later)


def test_a_lesson_about_an_unmerged_branch_waits_for_it(chat, repo):
    repo.git("switch", "-qc", "side")
    repo.commit({PATH: SOURCE.replace(OLD, NEW)})
    id = remember(repo)
    repo.git("switch", "-q", "main")
    read(chat)
    chat.settle()
    told = chat.prompt()
    assert LESSON not in told.agent + read(chat)
    assert id not in told.person

    repo.git("switch", "-q", "side")
    read(chat)
    chat.settle()
    assert LESSON in read(chat)


def test_code_that_the_person_pastes_into_a_new_file_is_found(chat, repo):
    id = remember(repo)
    repo.write(PATH, "LIMIT = 3\n")
    assert repo.data("show", id)["lesson"]["stale"]
    repo.write("policy.py", SOURCE)
    repo.rows("UPDATE anchor_check SET at = at - 61")
    assert LESSON not in read(chat)
    chat.settle()
    assert LESSON in chat.prompt().agent
