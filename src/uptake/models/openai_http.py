"""One exchange with an OpenAI-compatible server: its key, its deadline, and the cause of a failure."""

from __future__ import annotations

import asyncio
import re
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import closing
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from uptake.models.backend import TRIED_LATER, Failure, ModelError
from uptake.models.client_process import MAX_OUTPUT_BYTES
from uptake.models.endpoint import Endpoint

if TYPE_CHECKING:
    from openai import APIStatusError, AsyncAPIResponse, AsyncOpenAI

T = TypeVar("T")

CHECK_ADDRESS = "Check model.base_url, which usually ends in /v1."
# The SDK reads its own `x-stainless` headers back from the request.
_PLAIN_HEADERS = re.compile(r"host|accept(?:-encoding)?|content-(?:length|type)|user-agent|x-stainless-.*")


async def body_of(reply: AsyncAPIResponse[Any]) -> bytes:
    body = bytearray()
    async for chunk in reply.iter_bytes():
        body += chunk
        if len(body) > MAX_OUTPUT_BYTES:
            raise ModelError("bad_reply", f"The server's reply is over {MAX_OUTPUT_BYTES:,} bytes.")
    return bytes(body)


def decoded(server: Endpoint, body: bytes, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(body.decode(errors="replace"), type=kind)
    except (msgspec.DecodeError, RecursionError):
        message = f"{server.url} does not reply as an OpenAI-compatible server does."
        raise ModelError("failed", message, CHECK_ADDRESS) from None


def exchange(server: Endpoint, work: Callable[[AsyncOpenAI], Awaitable[T]], seconds: float) -> T:
    import httpx2
    import openai

    key = server.key()

    async def set_headers(request: httpx2.Request) -> None:
        for name in list(request.headers):
            is_wanted = server.gets_openai_variables or _PLAIN_HEADERS.fullmatch(name)
            if name == "authorization" or not is_wanted:
                del request.headers[name]
        if key:
            request.headers["Authorization"] = f"Bearer {key}"

    async def connected() -> T:
        # Text goes to the named server and no other: no redirect, and no proxy on the way to this machine.
        async with httpx2.AsyncClient(
            trust_env=not server.is_local, follow_redirects=False, event_hooks={"request": [set_headers]}
        ) as http:
            return await work(
                openai.AsyncOpenAI(
                    base_url=server.url, api_key="unused", max_retries=0, timeout=None, http_client=http
                )
            )

    try:
        return _within(seconds, connected)
    except TimeoutError:
        hint = "Raise model.timeout_seconds, or set model.name to a faster model."
        raise ModelError("timeout", f"{server.url} did not answer within {seconds:g} s.", hint) from None
    except openai.APIStatusError as error:
        raise ModelError(*_failure(server, error, key)) from None
    except (openai.APIConnectionError, httpx2.HTTPError) as error:
        cause = error.__cause__ if isinstance(error, openai.APIConnectionError) else error
        detail = (str(cause) or type(cause).__name__).rstrip(".")
        if isinstance(cause, httpx2.ConnectError):
            message = f"{server.url} cannot be reached: {detail}."
            raise ModelError("not_installed", message, "Start the server, or check model.base_url.") from None
        raise ModelError("failed", f"The connection to {server.url} broke: {detail}.") from None
    except (httpx2.InvalidURL, ImportError, OSError, ValueError) as error:
        hint = "Check model.base_url, and your proxy and certificate variables."
        raise ModelError("not_installed", f"No request can be made: {error}.", hint) from None


def _within(seconds: float, work: Callable[[], Awaitable[T]]) -> T:
    """The SDK's own limit is on each read, which a server that trickles never reaches.

    Cancelling closes the connection, so the server stops too. The loop has its own thread, since the
    caller's may be running one.
    """
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            with closing(asyncio.new_event_loop()) as loop:
                result = loop.run_until_complete(asyncio.wait_for(work(), seconds))
                loop.run_until_complete(loop.shutdown_asyncgens())
            outcome.set_result(result)
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return outcome.result()


def _failure(server: Endpoint, error: APIStatusError, key: str) -> Failure:
    status, body = error.status_code, error.body
    said = str(body.get("message", body) if isinstance(body, dict) else body or "no reason given")
    said = (said.replace(key, "[REDACTED:key]") if key else said)[:1000].strip().rstrip(".")
    if status in (401, 403) and key:
        return "logged_out", f"{server.url} does not accept the key in {server.key_variable}.", "Renew it."
    if status in (401, 403):
        hint = "Put it in a variable, and run `uptake config set model.key_variable ITS_NAME`."
        return "logged_out", f"{server.url} wants a key.", hint
    if status in (429, 503, 529):
        return "rate_limited", f"{server.url} is rate-limited or busy: {said}.", TRIED_LATER
    if status == 404:
        return "not_installed", f"{server.url} replied 404: {said}.", "Check model.name and model.base_url."
    if 300 <= status < 400:
        return "failed", f"{server.url} redirects, which uptake does not follow.", CHECK_ADDRESS
    # These are faults of one request, and must not hold up every other.
    if status in (400, 422):
        return "refused", f"The server refused the request: {said}.", "See the server's log."
    return "failed", f"{server.url} failed with {status}: {said}.", "See the server's log."
