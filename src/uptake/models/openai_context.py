"""The signs that a server gives of its context: what it reports, how it refuses, and what it counts."""

from __future__ import annotations

import asyncio
import re
from typing import TYPE_CHECKING, TypeVar

import msgspec

from uptake.models.endpoint import Endpoint

if TYPE_CHECKING:
    from openai import AsyncOpenAI

T = TypeVar("T")

LEAST_CONTEXT = 256  # a count below this is a placeholder, or what was left after a cache
_ASKING_SECONDS = 3
_SLACK = 6  # tokens that a server keeps or reserves when it cuts
_FEWEST_TOKENS = 0.6  # for each piece of text, with the most thrifty of tokenizers
_TOO_LONG = re.compile(
    r"context[ _](?:length|size|window|limit)|n_ctx|maximum (?:prompt|model) length|too many tokens"
    r"|(?:prompt|input|request) (?:is )?too (?:long|large)|maximum number of tokens|reduce the length",
    re.IGNORECASE,
)
_CONTEXT = re.compile(
    r"(?:n_ctx\W+|context (?:length|size|window|limit)(?: is| of)?(?: only)? \(?|tokens > "
    r"|(?:prompt|model) length (?:is|of) |tokens allowed \()(\d[\d,]{2,10})",
    re.IGNORECASE,
)
_COUNTED = re.compile(r"n_prompt_tokens\W+(\d{1,9})")


class _Slot(msgspec.Struct):
    n_ctx: int


class _Properties(msgspec.Struct):
    default_generation_settings: _Slot


class _Loaded(msgspec.Struct):
    name: str
    context_length: int | None = None


class _Running(msgspec.Struct):
    models: list[_Loaded]


async def reported_context(client: AsyncOpenAI, server: Endpoint, model: str) -> int | None:
    """What llama.cpp or Ollama has allotted, which is often far less than the model could take.

    Ollama knows only while the model is loaded. Other servers name their limit when they refuse.
    """
    if not server.is_self_hosted:
        return None
    root = server.url.removesuffix("/v1")
    if running := await _page(client, f"{root}/api/ps", {}, _Running):
        names = model, f"{model}:latest"
        return next((each.context_length for each in running.models if each.name in names), None) or None
    found = await _page(client, f"{root}/props", {"model": model, "autoload": "false"}, _Properties)
    return (found.default_generation_settings.n_ctx or None) if found else None


async def _page(client: AsyncOpenAI, url: str, query: dict[str, str], kind: type[T]) -> T | None:
    import httpx2
    from openai import APIError

    try:
        asking = client.get(url, cast_to=httpx2.Response, options={"params": query})
        return msgspec.json.decode((await asyncio.wait_for(asking, _ASKING_SECONDS)).content, type=kind)
    except (APIError, TimeoutError, ValueError, RecursionError):
        return None


def is_about_length(status: int, said: str) -> bool:
    return status == 413 or (status in (400, 422, 500) and _TOO_LONG.search(said) is not None)


def context_named(said: str) -> int | None:
    found = _CONTEXT.search(said)
    return int(found[1].replace(",", "")) if found else None


def tokens_named(said: str) -> int | None:
    found = _COUNTED.search(said)
    return int(found[1]) if found else None


def is_at_a_limit(count: int, reported: int | None) -> bool:
    """Ollama cuts a prompt to the context or, lately, to half of it. Contexts are round numbers."""
    limits = [reported, reported // 2] if reported else [round(count / unit) * unit for unit in (1000, 1024)]
    return any(abs(count - limit) <= _SLACK for limit in limits)


def is_too_few(count: int, pieces: int) -> bool:
    return count < _FEWEST_TOKENS * pieces
