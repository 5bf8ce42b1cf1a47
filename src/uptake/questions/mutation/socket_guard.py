"""Run a command that can connect to no Unix socket on a read-only mount.

In the sandbox those are the person's, and the rest are the run's own or opened by a setting. Linux asks
this process about each `connect`: see seccomp_unotify(2). It is run as a script, with only the standard
library.
"""

from __future__ import annotations

import ctypes
import errno
import os
import socket
import struct
import subprocess
import sys
import threading
from contextlib import suppress

# For each machine: its AUDIT_ARCH, and its numbers for the calls `seccomp` and `connect`.
_MACHINES = {"x86_64": (0xC000003E, 317, 42), "aarch64": (0xC00000B7, 277, 203)}
_LOAD, _JUMP_IF_EQUAL, _RETURN = 0x20, 0x15, 0x06
_ASK, _ALLOW = 0x7FC00000, 0x7FFF0000
_SET_FILTER, _NEW_LISTENER, _CONTINUE, _SET_SUBREAPER = 1, 8, 1, 36
_RECEIVE, _SEND = 0xC0502100, 0xC0182101
_QUESTION, _ANSWER = struct.Struct("=QI20x6Q"), struct.Struct("=QqiI")
_FIRST_LINUX = [5, 5]  # that can let a call continue

if sys.platform == "linux":
    import fcntl

    def _listen(libc: ctypes.CDLL) -> int:
        """Negative if this system cannot ask."""
        system = os.uname()
        version = [int(part) for part in system.release.partition("-")[0].split(".")[:2]]
        if system.machine not in _MACHINES or version < _FIRST_LINUX:
            return -1
        machine, seccomp, connect = _MACHINES[system.machine]
        steps = [
            (_LOAD, 0, 0, 4),
            (_JUMP_IF_EQUAL, 0, 3, machine),
            (_LOAD, 0, 0, 0),
            (_JUMP_IF_EQUAL, 0, 1, connect),
            (_RETURN, 0, 0, _ASK),
            (_RETURN, 0, 0, _ALLOW),
        ]
        code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
        program = struct.pack("HP", len(steps), ctypes.addressof(code))
        return int(libc.syscall(seccomp, _SET_FILTER, _NEW_LISTENER, program))

    def _answer(listener: int) -> None:
        while True:
            with suppress(OSError):  # the caller has been interrupted
                asked = fcntl.ioctl(listener, _RECEIVE, bytes(_QUESTION.size))
                id, process, _, address, size, *_ = _QUESTION.unpack(asked)
                error = _refusal(process, address, size)
                fcntl.ioctl(listener, _SEND, _ANSWER.pack(id, 0, -error, 0 if error else _CONTINUE))

    def _refusal(process: int, address: int, size: int) -> int:
        """An error number, or 0."""
        try:
            with open(f"/proc/{process}/mem", "rb", buffering=0) as memory:
                target = os.pread(memory.fileno(), min(size, 110), address)
            path = os.fsdecode(target[2:].partition(b"\0")[0])
            if int.from_bytes(target[:2], sys.byteorder) != socket.AF_UNIX or not path:
                return 0
            path = path.replace("/proc/self/", f"/proc/{process}/", 1)
            mount = os.statvfs(os.path.join(f"/proc/{process}/cwd", path))
        except (OSError, OverflowError) as error:
            return getattr(error, "errno", None) or errno.EFAULT
        return errno.EACCES if mount.f_flag & os.ST_RDONLY else 0

    def _run(command: list[str]) -> int:
        libc = ctypes.CDLL(None)
        libc.prctl(_SET_SUBREAPER, 1, 0, 0, 0)  # only an ancestor may read a process's memory
        if (listener := _listen(libc)) >= 0:
            threading.Thread(target=_answer, args=(listener,), daemon=True).start()
        child = subprocess.Popen(command)
        while (ended := os.wait())[0] != child.pid:
            pass
        code = os.waitstatus_to_exitcode(ended[1])
        return code if code >= 0 else 128 - code

    if __name__ == "__main__":
        sys.exit(_run(sys.argv[1:]))
