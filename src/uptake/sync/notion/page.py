"""One page, reached within the limits of Notion's API."""

from __future__ import annotations

import json
import logging
import os
import re
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from uptake.core.errors import UptakeError, missing_extra
from uptake.core.plain_text import one_line
from uptake.core.times import roughly
from uptake.sync.notion.blocks import MAX_ITEMS, Block, children_of

ADDRESS = "UPTAKE_NOTION_URL"
_SERVICE = "https://api.notion.com"
_VERSION = "2026-03-11"
_GAP = 1 / 3  # seconds between requests
_MAX_BYTES, _MAX_BLOCKS = 480_000, 1000  # in one request, with room for what surrounds the blocks
_TRIES = 6
_LONGEST_WAIT = 300
_TURNED_AWAY = (409, 429, 529)  # nothing was done, so it is safe to ask again
_RERUN = "Run it again later: it goes on from where it stopped."
_ID = r"[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}"


def page_id(named: str) -> str:
    """From an id or a link. A page that was opened over another one is the link's `p`."""
    text = named.lower()
    found = re.search(rf"[?&]p=({_ID})", text) or re.search(rf"({_ID})/?$", re.split("[?#]", text)[0])
    if not found:
        raise UptakeError("bad_page", "That is not a Notion page's id or link.", "Use its Copy link.")
    return str(uuid.UUID(found[1]))


class Page:
    def __init__(self, id: str, token: str) -> None:
        try:
            from notion_client import Client
        except ImportError:
            raise missing_extra("notion", "Publishing to Notion") from None
        if not re.fullmatch("[!-~]+", token):
            raise UptakeError(
                "bad_token", "The Notion token has a space or an odd character.", "Copy it again."
            )
        address = os.environ.get(ADDRESS, "").strip().rstrip("/") or _SERVICE
        if not re.fullmatch(r"https?://[\w.:\[\]-]+(?:/[\w./-]*)?", address):
            raise UptakeError("bad_setting", f"{ADDRESS} is not an http:// or https:// address.", "Unset it.")
        self.id, self._sent_at = id, 0.0
        # Its own retries know neither a 529 nor a wait of over a minute.
        self._client = Client(
            auth=token, base_url=address, notion_version=_VERSION, retry=False, log_level=logging.CRITICAL
        )

    def close(self) -> None:
        self._client.close()

    def blocks(self) -> list[Block]:
        from notion_client.helpers import collect_paginated_api

        listing = partial(self._send, self._client.blocks.children.list)
        return collect_paginated_api(listing, block_id=self.id, page_size=MAX_ITEMS)

    def append(self, parent: str, blocks: Sequence[Block], after: str | None = None) -> Iterator[list[Block]]:
        """Yields the blocks that each request made."""
        for batch in _batches(blocks):
            place = {"position": {"type": "after_block", "after_block": {"id": after}}} if after else {}
            append = self._client.blocks.children.append
            made = self._send(append, repeatable=False, block_id=parent, children=batch, **place)["results"]
            after = after and made[len(batch) - 1]["id"]
            yield made[: len(batch)]

    def update(self, id: str, block: Block) -> None:
        self._send(self._client.blocks.update, block_id=id, **{block["type"]: block[block["type"]]})

    def remove(self, id: str) -> None:
        self._send(self._client.blocks.delete, block_id=id)

    def _send(self, request: Callable[..., Any], repeatable: bool = True, **fields: Any) -> Any:
        import httpx
        from notion_client.errors import HTTPResponseError, RequestTimeoutError

        wait, tries = 0.0, 0
        while True:
            time.sleep(max(wait, self._sent_at + _GAP - time.monotonic()))
            self._sent_at, tries = time.monotonic(), tries + 1
            try:
                return request(**fields)
            except HTTPResponseError as error:
                # An append that failed in any other way may have been carried out all the same.
                if tries == _TRIES or not (
                    error.status in _TURNED_AWAY or (repeatable and error.status >= 500)
                ):
                    raise _refusal(error.status, str(error), error.additional_data) from None
                asked = error.headers.get("retry-after", "").strip()
                wait = float(asked) if asked.isdecimal() else 2.0 ** (tries - 2)
                if wait > _LONGEST_WAIT:
                    message = f"Notion asks for a wait of over {roughly(_LONGEST_WAIT)}."
                    raise UptakeError("rate_limited", message, _RERUN) from None
            except (httpx.HTTPError, httpx.InvalidURL, RequestTimeoutError) as error:
                raise UptakeError("unreachable", f"Notion could not be reached: {error}.", _RERUN) from None
            except json.JSONDecodeError:
                raise UptakeError("unreachable", "The reply was not Notion's.", "Check your proxy.") from None


def _batches(blocks: Sequence[Block]) -> Iterator[list[Block]]:
    batch: list[Block] = []
    size = number = 0
    for block in blocks:
        its_size, its_number = len(json.dumps(block)), 1 + len(children_of(block))
        if batch and (
            len(batch) == MAX_ITEMS or size + its_size > _MAX_BYTES or number + its_number > _MAX_BLOCKS
        ):
            yield batch
            batch, size, number = [], 0, 0
        batch.append(block)
        size, number = size + its_size, number + its_number
    if batch:
        yield batch


def _refusal(status: int, said: str, details: object) -> UptakeError:
    if isinstance(details, dict) and "block_limit" in details:  # a 403, like a missing permission
        return UptakeError(
            "block_limit",
            "The Notion workspace has used all the blocks of its free plan. Deleting some frees none.",
            "Have its owner upgrade it, or publish to a workspace with one member.",
        )
    if status == 401:
        return UptakeError("not_authorised", "Notion does not accept the token.", "Check NOTION_TOKEN.")
    if status == 404:
        return UptakeError("not_found", "Notion does not find the page.", "Share it with your connection.")
    said = one_line(said)[:300].rstrip(".")
    if status == 403:
        hint = "The connection must be allowed to read, insert and update content."
        return UptakeError("not_authorised", f"Notion refused: {said}.", hint)
    code = "rate_limited" if status == 429 else "notion_failed"
    return UptakeError(code, f"Notion answered {status}: {said}.", _RERUN)
