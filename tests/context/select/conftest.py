import pytest

from uptake.context.chunks import Limits
from uptake.context.select.indexing import with_index
from uptake.context.select.selection import select
from uptake.context.workspace import Workspace


@pytest.fixture
def indexed(repo):
    """Calls a function with the repository's index, in this process."""

    def call(use, progress=None):
        workspace = Workspace.at(str(repo.root))
        with workspace.project:
            return with_index(workspace, use, progress)

    return call


@pytest.fixture
def choose(indexed):
    def call(focus, changed=(), budget=8000):
        return indexed(lambda index: select(index, focus, changed, Limits(budget, 24, 0.1)))

    return call
