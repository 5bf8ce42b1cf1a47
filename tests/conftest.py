"""Fixtures for every test. The helpers behind them are in `support`."""

import glob
import inspect
import os
import signal
import sys
import tempfile
from contextlib import closing

import pytest

pytest.register_assert_rewrite("support")

from support import isolation, processes, warm  # noqa: E402
from support.conversation import Conversation  # noqa: E402
from support.fake_claude import FakeClaude  # noqa: E402
from support.real_claude import RealClaude  # noqa: E402
from support.real_codex import RealCodex  # noqa: E402
from support.real_copilot import RealCopilot  # noqa: E402
from support.real_gemini import RealGemini  # noqa: E402
from support.real_opencode import RealOpenCode  # noqa: E402
from support.repository import Repository  # noqa: E402

FRESH_FOLDERS = ("hooks", "packaging")  # whose tests are all about how a process starts or ends


def pytest_addoption(parser):
    parser.addoption("--fresh", action="store_true", help="start a new interpreter for every command")


def pytest_configure(config):
    config.addinivalue_line(
        "markers", "fresh: each command and hook that the test runs gets a new interpreter"
    )
    config.addinivalue_line("markers", "real_client: drives a real client, such as Claude Code")
    # A shell's background job ignores Ctrl-C, and so would the commands that tests interrupt.
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    if _has_room_for_programs(isolation.MEMORY):  # where a store's writes wait for no disk
        os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", isolation.MEMORY)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """More than there are cores, because many tests wait for a timeout, a retry or a client."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return cores + min(cores, 4)


def pytest_itemcollected(item):
    fixtures = list(item.fixturenames)
    if "request" in inspect.signature(item.function).parameters and hasattr(item, "callspec"):
        fixtures += item.callspec.params.values()  # it asks for a fixture by name
    if any(name in fixtures for name in isolation.CLIENTS):
        item.add_marker("real_client")


def _has_room_for_programs(folder):
    if sys.platform != "linux" or not os.access(folder, os.W_OK):
        return False
    disk = os.statvfs(folder)
    return not disk.f_flag & os.ST_NOEXEC and disk.f_bavail * disk.f_frsize > 4 * 2**30


@pytest.fixture(scope="session")
def warm_servers(tmp_path_factory):
    home = tmp_path_factory.mktemp("warm")
    with closing(warm.WarmServer(home)) as one, closing(warm.WarmServer(home)) as other:
        yield one, other


@pytest.fixture(autouse=True)
def interpreters(request, warm_servers, monkeypatch):
    """Commands, hooks and their workers are forked from a warm server."""
    if warm.is_possible() and not request.config.getoption("fresh"):
        monkeypatch.setattr(Repository, "warm_server", warm.InTurn(warm_servers))


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_call(item):
    """Where the process itself is tested, only the fixtures' commands are forked."""
    if item.get_closest_marker("fresh") or item.path.parent.name in FRESH_FOLDERS:
        Repository.warm_server = None


@pytest.fixture(scope="session")
def clientless_path(tmp_path_factory):
    return isolation.path_without_clients(os.environ.get("PATH", os.defpath), tmp_path_factory.mktemp("path"))


@pytest.fixture(autouse=True)
def home(tmp_path_factory, clientless_path, monkeypatch):
    """A private HOME, and an environment that leads to none of the contributor's clients or credentials."""
    folder = tmp_path_factory.mktemp("home").resolve()
    for name in list(os.environ):
        if not name.startswith(isolation.KEPT):
            monkeypatch.delenv(name)
    for name, value in isolation.private_environment(folder, clientless_path).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("UPTAKE_SEMANTIC", "off")  # as in the default install, which lacks the extra
    monkeypatch.setattr(tempfile, "tempdir", None)
    return folder


@pytest.fixture
def semantic(home, monkeypatch):
    """The test's commands search by meaning, with the model that `scripts/test` fetched."""
    default = os.path.join(os.path.dirname(__file__), "..", ".venv-test", "models")
    models = os.path.abspath(os.environ.get("UPTAKE_TEST_MODELS", default))
    if not glob.glob("**/*.onnx", root_dir=models, recursive=True):
        (pytest.fail if isolation.IN_CI else pytest.skip)("No embedding model: `scripts/test` fetches it.")
    monkeypatch.delenv("UPTAKE_SEMANTIC")
    monkeypatch.setenv("HF_HUB_CACHE", models)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")


@pytest.fixture
def make_repo(tmp_path, home):
    """Makes empty git repositories. Whatever still runs in them when the test ends is ended."""
    yield lambda name="repo": Repository.create(tmp_path / name)
    processes.end_all(tmp_path.resolve(), home)


@pytest.fixture
def repo(make_repo):
    """A git repository on `main`, with no commit and no uptake."""
    return make_repo()


@pytest.fixture
def model(home):
    """A scripted `claude` on PATH."""
    if os.name == "nt":
        pytest.skip("the scripted `claude` is a POSIX shell script")
    return FakeClaude(home)


@pytest.fixture
def chat(repo, model):
    """A started conversation, in a repository with one committed sample and uptake set up to use `model`."""
    repo.commit_sample()
    repo.init()
    conversation = Conversation(repo)
    conversation.start()
    return conversation


@pytest.fixture
def claude(repo, home):
    """The real Claude Code in `repo`, and on PATH, talking to a scripted model."""
    with RealClaude(repo, home) as client:
        yield client


@pytest.fixture
def codex(repo, home):
    """The real Codex, in the same way."""
    with RealCodex(repo, home) as client:
        yield client


@pytest.fixture
def gemini(repo, home):
    """The real Gemini CLI, in the same way."""
    with RealGemini(repo, home) as client:
        yield client


@pytest.fixture
def copilot(repo, home):
    """The real Copilot CLI, in the same way."""
    with RealCopilot(repo, home) as client:
        yield client


@pytest.fixture
def opencode(repo, home):
    """The real OpenCode, in the same way."""
    with RealOpenCode(repo, home) as client:
        yield client
