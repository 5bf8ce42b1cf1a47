"""The program behind `support.warm`: it imports uptake once, and forks for each request.

It runs no command itself, so every child begins with uptake's modules as their import left them.
"""

import atexit
import ctypes
import gc
import importlib
import os
import pkgutil
import runpy
import select
import socket
import sys
import tempfile
import threading
import time
from contextlib import suppress
from multiprocessing.connection import Connection

from support import warm

# What uptake imports only when it needs it.
LIBRARIES = (
    "concurrent.futures.process concurrent.futures.thread dateutil.parser difflib fsrs tomlkit tomllib "
    "encodings.utf_8_sig importlib.metadata pygments.lexers tree_sitter"
).split()
# These start threads or read the environment on import, or would make every fork slower.
LEFT_OUT = {"mcp", "notion_client", "numpy", "openai", "pydantic", "rich"}


class Refusal:
    @staticmethod
    def find_spec(name, path, target=None):
        if name in LEFT_OUT:
            raise RuntimeError(name)  # no ImportError, which a module might take for a missing extra


def preload():
    import uptake

    sys.meta_path.insert(0, Refusal)
    for name in (*LIBRARIES, *modules_in(uptake.__path__[0], "uptake")):
        with suppress(Exception):  # a child that needs it will import it, and show any fault
            importlib.import_module(name)
    sys.meta_path.remove(Refusal)
    gc.freeze()


def modules_in(folder, package):
    for module in pkgutil.iter_modules([folder]):
        if module.name != "__main__":
            yield f"{package}.{module.name}"
        if module.ispkg:
            yield from modules_in(os.path.join(folder, module.name), f"{package}.{module.name}")


def serve(requests):
    """Returns only in a child, with its caller's channel and three streams."""
    children = {}  # a descriptor of the process -> its id and its caller's channel
    while True:
        for ready in select.select([0, requests, *children], [], [])[0]:
            if ready == 0:  # the tests have ended
                os._exit(0)
            if ready in children:
                pid, channel = children.pop(ready)
                os.close(ready)
                with channel, suppress(OSError):  # nobody waits for a worker
                    channel.send(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
                continue
            descriptor, *streams = socket.recv_fds(requests, 1, 4)[1]
            channel = Connection(descriptor)
            if (pid := os.fork()) == 0:
                requests.close()
                for process, (_, other) in children.items():
                    os.close(process)
                    other.close()
                return channel, streams
            children[os.pidfd_open(pid)] = pid, channel
            for stream in streams:
                os.close(stream)


def become(channel, streams):
    """Take on what a new process would have inherited. Returns its arguments."""
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    with channel:
        argv, cwd, env, umask, detached = channel.recv()
        if detached:
            os.setsid()
        os.chdir(cwd)
        os.umask(umask)
        os.environ.clear()
        os.environ.update(env)
        time.tzset()
        tempfile.tempdir = None
        show_as(argv)
        channel.send(os.getpid())
    return argv


def show_as(argv):
    """Overwrite the arguments that the system lists, by which `support.processes` finds a test's own."""
    with open("/proc/self/stat", "rb") as stat:
        start, end = map(int, stat.read().rpartition(b")")[2].split()[45:47])
    shown = b"\0".join(map(os.fsencode, argv))[: end - start - 1]
    ctypes.memmove(start, shown.ljust(end - start, b"\0"), end - start)


def fork_workers_too(server):
    spawn = os.posix_spawn

    def posix_spawn(path, argv, env, **how):
        if not (warm.can_run(argv, env) and how.get("setsid")):
            return spawn(path, argv, env, **how)
        streams, opened = [0, 1, 2], []
        for action, *details in how["file_actions"]:
            if action == os.POSIX_SPAWN_DUP2:
                streams[details[1]] = details[0]
            else:
                opened.append(os.open(*details[1:]))
                streams[details[0]] = opened[-1]
        pid, channel = warm.start(server, argv, os.getcwd(), env, streams, detached=True)
        channel.close()
        for stream in opened:
            os.close(stream)
        return pid

    os.posix_spawn = posix_spawn


def run(argv):
    """As `python -I -m MODULE …` does. Returns the exit code."""
    sys.orig_argv, sys.argv = argv, argv[3:]
    try:
        runpy.run_module(argv[3], run_name="__main__", alter_sys=True)
    except SystemExit as ending:
        if ending.code is None or isinstance(ending.code, int):
            return ending.code or 0
        print(ending.code, file=sys.stderr)
    except BaseException:
        sys.excepthook(*sys.exc_info())
    else:
        return 0
    return 1


def main():
    requests, server = (socket.socket(fileno=int(number)) for number in sys.argv[2:4])
    server.set_inheritable(False)
    preload()
    fork_workers_too(server)
    code = run(become(*serve(requests)))
    # The interpreter's own exit, short of taking every module apart.
    threading._shutdown()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(code)
