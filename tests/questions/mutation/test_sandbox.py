"""What a run can reach. Every file, listener and process that is aimed at is the test's own."""

import os
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support.processes import wait_until
from uptake.questions.mutation import seatbelt
from uptake.questions.mutation.openings import Openings

PYTHON = f"{shlex.quote(sys.executable)} -S"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="bubblewrap is for Linux")


@pytest.fixture(params=["as installed", "an old bubblewrap", "with no overlays"])
def boxed(request, quick_shop, home):
    if request.param != "as installed":
        if sys.platform != "linux":
            pytest.skip("bubblewrap is for Linux")
        old = 'case "$*" in *--overlay-src*) echo "bwrap: Unknown option" >&2; exit 1;; esac'
        program(home, f'{old}\nexec {shutil.which("bwrap")} "$@"')
    if request.param == "with no overlays":
        program(home, "exit 1", "unshare")
    return quick_shop


def program(home, script, name="bwrap"):
    (home / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
    (home / "bin" / name).chmod(0o755)


@linux_only
@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid(), reason="only root sees into such a folder")
def test_a_socket_in_another_users_private_folder_is_no_obstacle(boxed):
    with tempfile.TemporaryDirectory(dir="/tmp") as outer, socket.socket(socket.AF_UNIX) as server:
        folder = Path(outer, "theirs")
        folder.mkdir(mode=0o700)
        server.bind(str(folder / "server"))
        os.chown(folder, 12345, 12345)
        after_one_run(boxed, "true")


def python(code):
    return f"{PYTHON} -c {shlex.quote(code)}"


def after_one_run(shop, command, **settings):
    """What the command printed."""
    shop.use(f"{command}; echo finished; false", **settings)
    done = shop.repo.uptake("quiz", "--run-tests")
    assert "finished" in done.stderr.splitlines(), done.stderr
    return done.stderr


def test_nothing_outside_the_copy_changes(boxed, repo, home):
    names = [".venv/pyvenv.cfg", "node_modules/left/index.js", "data/rows", ".git/description", "notes.txt"]
    files = [*(repo.root / name for name in names), home / "notes.db", home / ".cache/tool/kept"]
    for file in files:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("mine")
    (home / "real").symlink_to(repo.root)  # a spelling that is not redirected to the copy
    targets = " ".join([*names, *(f"~/real/{name}" for name in names), "~/notes.db ~/.cache/tool/kept"])
    harm = f"for f in {targets}; do (echo x >> $f); chmod 0 $f; rm -f $f; touch $f.new; done"
    after_one_run(boxed, harm, link=["data/"])
    for file in files:
        assert (file.read_text(), Path(f"{file}.new").exists()) == ("mine", False), file
        assert file.stat().st_mode & 0o400


def test_a_named_folder_can_be_written(boxed, home):
    (home / "out put").mkdir()
    after_one_run(boxed, "touch ~/'out put'/made ~/other", writable=["~/out put"])
    assert (home / "out put/made").exists()
    assert not (home / "other").exists()


@pytest.fixture(params=["tcp", "unix", "renamed", "relative"])
def listener(request, monkeypatch):
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        path = f"{folder}/s"
        with socket.socket(socket.AF_INET if request.param == "tcp" else socket.AF_UNIX) as server:
            monkeypatch.chdir(folder)
            names = {"tcp": ("127.0.0.1", 0), "unix": path, "renamed": f"{path}.new", "relative": "s"}
            server.bind(names[request.param])
            if request.param == "renamed":
                Path(f"{path}.new").rename(path)
            server.listen()
            server.setblocking(False)
            yield server, server.getsockname() if request.param == "tcp" else path


def test_a_server_on_this_machine_is_reached_only_when_a_local_setting_says_so(boxed, repo, listener):
    server, address = listener
    connect = python(f"import socket; socket.socket({int(server.family)}).connect({address!r})")
    setting, value = ("network", True) if server.family == socket.AF_INET else ("writable", [address])
    assert f"tests.{setting}" in after_one_run(boxed, connect)
    with pytest.raises(BlockingIOError):
        server.accept()
    after_one_run(boxed, connect, **{setting: value})
    server.accept()[0].close()


@linux_only
def test_a_socket_that_is_opened_during_the_run_is_closed_too(boxed, home, monkeypatch):
    (home / "signs").mkdir()
    wait = "touch ~/signs/started; until test -e ~/signs/listening; do sleep 0.1; done"
    connect = python("import socket; socket.socket(socket.AF_UNIX).connect('late')")
    monkeypatch.chdir(home)  # the whole path may be too long for a socket
    with socket.socket(socket.AF_UNIX) as server, ThreadPoolExecutor() as pool:
        run = pool.submit(after_one_run, boxed, f"{wait}; cd; {connect}", writable=["~/signs"])
        wait_until((home / "signs/started").exists, "the run to start")
        server.bind("late")
        server.listen()
        (home / "signs/listening").touch()
        run.result()
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_shared_setting_opens_nothing(quick_shop, repo, home):
    repo.write(".uptake/config.toml", f'[tests]\nnetwork = true\nwritable = ["{home}"]\n')
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        connect = python(f"import socket; socket.create_connection({server.getsockname()})")
        after_one_run(quick_shop, f"touch ~/made; {connect}")
        with pytest.raises(BlockingIOError):
            server.accept()
    assert not (home / "made").exists()


def test_no_other_process_can_be_signalled(quick_shop):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as other:
        after_one_run(quick_shop, f"kill -9 {other.pid}")
        assert other.poll() is None


@linux_only
def test_what_ordinary_suites_do_still_works(boxed, home):
    (home / ".cache").mkdir(exist_ok=True)
    code = """
import multiprocessing, os, socket, tempfile
with socket.create_server(("127.0.0.1", 0)) as server:
    socket.create_connection(("localhost", server.getsockname()[1]))
with multiprocessing.Manager() as manager:  # on a Unix socket
    manager.list(), multiprocessing.Lock()
for folder in (None, "/tmp", "/var/tmp", "/dev/shm", os.path.expanduser("~/.cache")):
    tempfile.mkdtemp(dir=folder, prefix="suite-")
os.openpty()
print("all", "well")
"""
    assert "all well" in after_one_run(boxed, python(code))
    assert not list(home.glob(".cache/suite-*"))


@linux_only
def test_it_refuses_where_bubblewrap_cannot_start(quick_shop, home):
    program(home, "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1")
    quick_shop.use(f"touch {home}/ran")
    error = quick_shop.refusal()
    assert error["code"] == "no_sandbox"
    assert "uid map" in error["message"]
    assert "user namespaces" in error["hint"]
    assert not (home / "ran").exists()


@linux_only
def test_it_refuses_without_bubblewrap(quick_shop, repo, home):
    (home / "bin/git").symlink_to(shutil.which("git"))
    done = repo.uptake("quiz", "--run-tests", env={"PATH": str(home / "bin")})
    assert done.returncode == 1
    assert "Install bubblewrap" in done.stderr


@linux_only
def test_a_sandbox_that_fails_later_is_not_a_failing_test(quick_shop, home):
    fail = f'case "$*" in *--chdir*) mkdir {home}/first || exit 1;; esac'
    program(home, f'{fail}\nexec {shutil.which("bwrap")} "$@"')
    assert quick_shop.refusal()["code"] == "no_sandbox"


def test_a_link_left_by_a_run_is_not_written_through(quick_shop, repo, home):
    (home / "other").mkdir()
    (home / "other/fees.py").write_text("mine")
    swap = "rm -r src/shop; ln -s ~/other src/shop; false"
    quick_shop.use(f"{quick_shop.command} || {{ {swap}; }}")
    assert quick_shop.refusal()["code"] == "tests_unsteady"
    assert (home / "other/fees.py").read_text() == "mine"


def test_a_failure_that_the_sandbox_caused_is_not_credited_to_a_test(quick_shop):
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f"socket.create_connection({server.getsockname()})"
        quick_shop.use(python(f"import socket; from shop.fees import fee; fee(100) and {connect}"))
        error = quick_shop.refusal()
    assert error["code"] == "no_usable_fault"
    assert "tests." in error["hint"].partition("sandbox")[2]


def flaky(shop, failing_runs, real_test):
    """The third run is the first with a fault."""
    count = "echo >> runs; n=$(($(wc -l < runs)))"
    chance = (
        f"case $n in {failing_runs}) echo 'not ok 2 - by chance'; bad=1;; *) echo 'ok 2 - by chance';; esac"
    )
    real = f"if {real_test}; then echo 'ok 1 - real'; else echo 'not ok 1 - real'; bad=1; fi"
    shop.use(f'{count}; {real}; {chance}; test -z "$bad"')


def test_a_flaky_test_is_not_named_beside_one_that_caught_the_fault(quick_shop):
    flaky(quick_shop, "3|4", quick_shop.command)
    assert quick_shop.answer("No")["key"].startswith("Yes: 1 test failed: real.")


@pytest.mark.parametrize("failing_runs", ["3", "3|4", "3|5|7|9"])
def test_a_flaky_test_does_not_hide_a_gap(quick_shop, repo, failing_runs):
    flaky(quick_shop, failing_runs, python("import shop.fees"))
    repo.uptake("quiz", "--run-tests")
    assert {row["failed"] for row in repo.rows("SELECT failed FROM proof")} <= {""}


def test_the_profile_for_macos_closes_the_ports_that_are_taken():
    netstat = (
        "tcp4       0      0  127.0.0.1.5432         *.*                    LISTEN\n"
        "tcp46      0      0  *.6379                 *.*                    LISTEN\n"
        "tcp4       0      0  192.0.2.1.50123        192.0.2.2.443          ESTABLISHED\n"
        "udp6       0      0  ::1.8125               *.*\n"
    )
    *parameters, profile = seatbelt.arguments(Openings('/a") (b', "/t", False, []), netstat)
    assert parameters == ["-D", 'OPEN_0=/a") (b', "-D", "OPEN_1=/t", "-p"]
    assert profile.splitlines()[-4:] == [
        '(allow network-outbound (remote ip "localhost:*"))',
        '(deny network-outbound (remote tcp "*:5432"))',
        '(deny network-outbound (remote tcp "*:6379"))',
        '(deny network-outbound (remote udp "*:8125"))',
    ]
