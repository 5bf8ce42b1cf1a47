import time

import pytest

from support.transcript import Transcript
from uptake.project import Project
from uptake.wrapup.signals import capture


@pytest.fixture
def transcript(repo, tmp_path):
    return Transcript(tmp_path / "transcript.jsonl", root=repo.root)


@pytest.fixture
def read(repo, transcript):
    """Reads what `transcript` has gained, as the worker does, and returns the new signals."""
    repo.init("--backend=builtin")
    with Project.at(str(repo.root)) as project:
        yield lambda: capture.read(project, str(transcript), transcript.session, time.time())
