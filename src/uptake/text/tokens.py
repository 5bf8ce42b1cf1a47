"""Estimate how many tokens a model will count in a text."""

from __future__ import annotations


def tokens(text: str) -> int:
    """An estimate that errs high: a third of the bytes, so about one for each Chinese character."""
    return len(text.encode()) // 3 + 1
