import pytest

from support.notion import Notion


@pytest.fixture
def notion(home, monkeypatch):
    """A loopback server, which the test's commands are set up to publish to."""
    with Notion() as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def sync(repo, notion):
    """Publishes, and returns how many entries were added, updated, removed and unchanged."""

    def run(*args, where=repo, **how):
        data = where.data("sync", "notion", *args, **how)
        return tuple(data[name] for name in ("added", "updated", "removed", "unchanged"))

    return run
