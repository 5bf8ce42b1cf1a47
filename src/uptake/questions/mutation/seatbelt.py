"""The sandbox on macOS. In a profile, the last rule that matches decides."""

from __future__ import annotations

import os
import re
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from uptake.questions.mutation.openings import Openings, caches_in, no_sandbox

REMEDY = "sandbox-exec comes with macOS, and cannot start inside another sandbox. Use a plain terminal."

# No service that could start a program, write a preference or script an application is among these.
_RULES = r"""(version 1)
(deny default)
(allow file-read* process-exec process-fork sysctl-read user-preference-read)
(allow process-info* signal (target same-sandbox))
(allow ipc-posix-sem ipc-posix-shm pseudo-tty system-socket iokit-get-properties)
(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))
(allow mach-lookup
  (global-name "com.apple.bsd.dirhelper") (global-name "com.apple.logd")
  (global-name "com.apple.system.logger") (global-name "com.apple.system.notification_center")
  (global-name "com.apple.system.opendirectoryd.libinfo")
  (global-name "com.apple.system.opendirectoryd.membership")
  (global-name "com.apple.SystemConfiguration.configd") (global-name "com.apple.trustd.agent"))
(allow file-write-data file-ioctl
  (literal "/dev/null") (literal "/dev/zero") (literal "/dev/ptmx") (literal "/dev/dtracehelper")
  (subpath "/dev/fd"))
(allow file-write-data file-ioctl
  (require-all (regex #"^/dev/ttys[0-9]+") (extension "com.apple.sandbox.pty")))
(allow network-bind (local ip "*:*"))"""
_NETWORK = """(allow network-inbound (local ip "*:*"))
(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow mach-lookup
  (global-name "com.apple.SystemConfiguration.DNSConfiguration") (global-name "com.apple.networkd")
  (global-name "com.apple.SecurityServer") (global-name "com.apple.ocspd"))"""
_LOOPBACK = """(allow network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))"""
# A line of `netstat -an` for a socket with no peer, such as `tcp4  0  0  127.0.0.1.5432  *.*  LISTEN`.
_LISTENER = re.compile(r"(?m)^(tcp|udp)\d* +\d+ +\d+ +\S*\.(\d+) +\*\.\*")


class Seatbelt:
    remedy = REMEDY

    def __init__(self, program: str, openings: Openings) -> None:
        self.program, self.openings = program, openings

    def environment(self) -> dict[str, str]:
        return {"TMPDIR": self.openings.temporary} | caches_in(self.openings.temporary)

    @contextmanager
    def entered(self) -> Iterator[list[str]]:
        try:
            yield [self.program, *arguments(self.openings, self._output("/usr/sbin/netstat", "-an"))]
        finally:
            self._end_strays()

    def _end_strays(self) -> None:
        """A process that left the group still has the run's own temporary folder in its environment."""
        for line in self._output("/bin/ps", "-xEww", "-o", "pid=,command=").splitlines():
            if f" TMPDIR={self.openings.temporary}" in line and sys.platform != "win32":
                with suppress(OSError, ValueError):
                    os.kill(int(line.split()[0]), signal.SIGKILL)

    def _output(self, *line: str) -> str:
        done = subprocess.run(line, stdin=subprocess.DEVNULL, capture_output=True, errors="replace")
        if done.returncode:
            raise no_sandbox(f"{line[0]} failed", self.remedy)
        return done.stdout


def arguments(openings: Openings, netstat: str) -> list[str]:
    """Paths go as parameters, so that none is read as a rule."""
    rules, parameters = [_RULES], []
    for number, path in enumerate([openings.copy, openings.temporary, *openings.writable]):
        parameters += ["-D", f"OPEN_{number}={path}"]
        inside = f'(subpath (param "OPEN_{number}"))'
        rules.append(f"(allow file-write* file-ioctl network-bind network-inbound network-outbound {inside})")
    if openings.network:
        rules.append(_NETWORK)
    else:
        # macOS has only one loopback, so the ports of the servers that are already on it are closed.
        taken = sorted(set(_LISTENER.findall(netstat)))
        rules += [_LOOPBACK, *(f'(deny network-outbound (remote {kind} "*:{port}"))' for kind, port in taken)]
    return [*parameters, "-p", "\n".join(rules)]
