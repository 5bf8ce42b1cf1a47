"""Find, await and end a test's own processes: those whose arguments name one of its temporary folders."""

import os
import time
from contextlib import suppress
from pathlib import Path

import psutil

PATIENCE = 90  # seconds; only a failing test waits this long
_EXITING, _KERNEL_THREAD = 0x4, 0x200000  # among the flags in /proc/PID/stat


def wait_until(condition, what="the condition"):
    """The first true value of `condition()`."""
    began = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - began
        assert waited < PATIENCE, f"gave up waiting for {what}"
        time.sleep(min(0.005 + waited / 10, 0.1))  # less and less often, since a look may start a process
    return value


def running(*folders):
    """Process id -> arguments, for processes that name something inside `folders`."""
    marks = [os.path.join(folder, "") for folder in folders]
    return {pid: args for pid, args in _processes() if any(mark in args for mark in marks)}


def end_all(*folders):
    def none_left():
        found = running(*folders)
        for pid in found:
            with suppress(psutil.NoSuchProcess):
                psutil.Process(pid).kill()
        return not found

    wait_until(none_left, "the test's processes to end")


def _processes():
    if not os.path.exists("/proc/self/cmdline"):  # where there is one, reading it is quicker
        for process in psutil.process_iter(["cmdline"]):
            yield process.pid, " ".join(process.info["cmdline"] or ())
        return
    for pid in filter(str.isdecimal, os.listdir("/proc")):
        with suppress(OSError):
            yield int(pid), os.fsdecode(_arguments(Path("/proc", pid))).replace("\0", " ")


def _arguments(process):
    """For a moment after its parent has started it and gone on, a process shows none."""
    deadline = time.monotonic() + 2
    while not (arguments := (process / "cmdline").read_bytes()) and time.monotonic() < deadline:
        flags = int((process / "stat").read_bytes().rpartition(b")")[2].split()[6])
        if flags & (_EXITING | _KERNEL_THREAD):
            break
        time.sleep(0.001)
    return arguments
