import shutil
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[3] / "examples/middleware"


@pytest.fixture
def example(repo):
    """As in docs/teach.md: the middleware committed without its expiry check, which is uncommitted work."""
    shutil.copytree(EXAMPLE, repo.root, dirs_exist_ok=True)
    finished = repo.read("src/auth.ts")
    repo.commit({"src/auth.ts": finished.replace(" || session.expiresAt <= now", "")}, "Add sessions")
    repo.write("src/auth.ts", finished)
    return repo
