"""The earlier questions that a request quotes."""

from support import sample


def test_one_about_a_file_that_has_become_private_is_not_sent(repo, model):
    repo.commit_sample()
    repo.init()
    repo.data("quiz", "HEAD")
    repo.commit({"other.py": "def other(x):\n    return x + 1\n"})
    assert sample.QUESTION in repo.data("quiz", "HEAD", "--dry-run")["request"]["prompt"]
    repo.configure({"privacy.ignore": [sample.PATH]})
    assert sample.QUESTION not in repo.data("quiz", "HEAD", "--dry-run")["request"]["prompt"]
