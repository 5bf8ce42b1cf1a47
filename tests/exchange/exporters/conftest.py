import pytest

from support.repository import Repository


class Elsewhere(Repository):
    """A clone whose user has a home of their own."""

    def run(self, *argv, env=None, **how):
        home = self.root.with_name("other-home")
        own = {"HOME": home, "XDG_DATA_HOME": home / "data", "XDG_CONFIG_HOME": home / "config"}
        return super().run(*argv, env={name: str(path) for name, path in own.items()} | (env or {}), **how)


@pytest.fixture
def clone(repo):
    def make():
        root = repo.root.parent / "elsewhere" / repo.root.name
        repo.git("clone", "-q", ".", root)
        return Elsewhere(root)

    return make
