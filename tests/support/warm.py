"""Run `python -I -m uptake…` as a fork of a server that has done the imports, which are most of its cost.

The fork is a process of its own, with the caller's streams, folder and environment and a real exit code.
So is any worker that it starts. A test with the `fresh` mark gets new interpreters instead.
"""

import os
import select
import signal
import socket
import subprocess
import sys
import threading
import time
from collections import defaultdict
from contextlib import suppress
from itertools import cycle
from multiprocessing.connection import Connection, Pipe

_COMMANDS = [[sys.executable, "-I", "-m", name] for name in ("uptake", "uptake.hooks", "uptake.worker")]
# An interpreter reads these as it starts, so a fork cannot honour them.
_READ_AT_START = ("LANG", "LC_", "LD_", "PYTHON")
_SERVER_ENVIRONMENT = {"LANG": "C.UTF-8"}
if "LD_LIBRARY_PATH" in os.environ:
    _SERVER_ENVIRONMENT["LD_LIBRARY_PATH"] = os.environ["LD_LIBRARY_PATH"]
_MAIN = """import sys
sys.path.append(sys.argv[1])
from support.warm_server import main
sys.path.pop()
main()"""
_ROOM_FOR_ARGUMENTS = " " * 1000


def is_possible():
    """It takes Linux 5.3."""
    try:
        os.close(os.pidfd_open(os.getpid()))
    except (AttributeError, OSError):
        return False
    return True


def can_run(argv, env):
    # Commands that a test runs side by side are there to race, as real ones do.
    alone = threading.current_thread() is threading.main_thread()
    return alone and list(argv[:4]) in _COMMANDS and _read_at_start(env) == _SERVER_ENVIRONMENT


def _read_at_start(env):
    return {name: value for name, value in env.items() if name.startswith(_READ_AT_START)}


def start(server, argv, cwd, env, streams, detached=False):
    """The new process's id, and the channel that will bring its exit code."""
    ours, theirs = Pipe()
    with theirs:
        socket.send_fds(server, [b"."], [theirs.fileno(), *streams])
    umask = os.umask(0o077)
    os.umask(umask)
    ours.send((list(argv), os.fspath(cwd), dict(env), umask, detached))
    return ours.recv(), ours


class WarmServer:
    """Starts on first use. `home` is an empty folder, for whatever an import may look up."""

    def __init__(self, home):
        self._home, self._process, self._socket = home, None, None

    def close(self):
        if self._process:
            self._process.communicate()
            self._socket.close()

    def run(self, argv, stdin, cwd, env, timeout):
        """Like `subprocess.run`, with bytes in and out."""
        os.stat(cwd)
        if not self._process:
            self._launch()
        (its_input, source), (out, its_out), (err, its_err) = os.pipe(), os.pipe(), os.pipe()
        pid, channel = start(self._socket, argv, cwd, env, [its_input, its_out, its_err])
        for stream in (its_input, its_out, its_err):
            os.close(stream)
        with channel, open(source, "wb", 0) as source, open(out, "rb", 0) as out, open(err, "rb", 0) as err:
            try:
                got = _communicate(source, stdin, [out, err, channel], time.monotonic() + timeout)
            except TimeoutError:
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
                raise subprocess.TimeoutExpired(argv, timeout) from None
        return subprocess.CompletedProcess(argv, got[channel][0], b"".join(got[out]), b"".join(got[err]))

    def _launch(self):
        self._socket, requests = socket.socketpair(type=socket.SOCK_SEQPACKET)
        ends = [requests.fileno(), self._socket.fileno()]
        tests = os.path.dirname(os.path.dirname(__file__))
        with requests:
            self._process = subprocess.Popen(
                [sys.executable, "-I", "-c", _MAIN, tests, *map(str, ends), _ROOM_FOR_ARGUMENTS],
                # Pipes, because Python's stream objects keep what they learn of their files.
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=self._home,
                env={**_SERVER_ENVIRONMENT, "HOME": str(self._home), "TMPDIR": str(self._home)},
                pass_fds=ends,
            )


class InTurn:
    """A command that a test repeats goes to the next server, so that it hashes differently as well."""

    def __init__(self, servers):
        self._turns = defaultdict(lambda: cycle(servers))

    def run(self, argv, *how):
        module_and_command = tuple(argv[3:5])
        return next(self._turns[module_and_command]).run(argv, *how)


def _communicate(source, stdin, outputs, deadline):
    """Write `stdin` and read each output to its end."""
    got, unsent = {output: [] for output in outputs}, memoryview(stdin)
    os.set_blocking(source.fileno(), False)
    while outputs:
        if not unsent:
            source.close()
        left = max(0, deadline - time.monotonic())
        readable, writable, _ = select.select(outputs, [source] if unsent else [], [], left)
        if not left:
            raise TimeoutError
        if writable:
            try:
                unsent = unsent[source.write(unsent) or 0 :]
            except BrokenPipeError:
                unsent = b""
        for output in readable:
            is_code = isinstance(output, Connection)
            got[output].append(output.recv() if is_code else output.read(65536))
            if is_code or not got[output][-1]:
                outputs.remove(output)
    return got
