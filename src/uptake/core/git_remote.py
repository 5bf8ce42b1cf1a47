"""Ask git where a clone came from."""

from __future__ import annotations

import os

from uptake.core.git import git


def url(root: str) -> str:
    """That of `origin`, or else of the first remote. Empty if there is none."""
    listed = os.fsdecode(git(root, "config", "--local", "--get-regexp", r"^remote\..*\.url$", ok=(0, 1)))
    urls = dict(line.partition(" ")[::2] for line in listed.splitlines())
    return urls.get("remote.origin.url") or next(iter(urls.values()), "")
