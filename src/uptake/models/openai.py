"""Any OpenAI-compatible server, through the official SDK."""

from __future__ import annotations

import asyncio
import json
import re
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import closing
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from uptake.core.plain_text import first_few
from uptake.core.settings import Settings
from uptake.models.backend import (
    REFUSED,
    TRIED_LATER,
    WRONG_FORM,
    Failure,
    ModelError,
    Request,
    Response,
    Usage,
    json_in,
    models_named,
)
from uptake.models.client_process import MAX_OUTPUT_BYTES
from uptake.models.endpoint import Endpoint, named_server, require_sdk

if TYPE_CHECKING:
    from openai import APIStatusError, AsyncAPIResponse, AsyncOpenAI

    from uptake.store.database import Store

T = TypeVar("T")

_CHECK_SECONDS = 10
# The SDK reads its own `x-stainless` headers back from the request.
_PLAIN_HEADERS = re.compile(r"host|accept(?:-encoding)?|content-(?:length|type)|user-agent|x-stainless-.*")
_NO_LIST = (404, 405, 501)
_CHECK_ADDRESS = "Check model.base_url, which usually ends in /v1."


class _Message(msgspec.Struct):
    content: str | None = None
    refusal: str | None = None


class _Choice(msgspec.Struct):
    message: _Message
    finish_reason: str | None = None


class _Cached(msgspec.Struct):
    cached_tokens: int | None = None


class _Tokens(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    prompt_tokens_details: _Cached | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice]
    model: str | None = None
    usage: _Tokens | None = None


class _Model(msgspec.Struct):
    id: str
    owned_by: str | None = None


class _Models(msgspec.Struct):
    data: list[_Model] | None  # Ollama's is null until a model is pulled


class OpenAI:
    def __init__(self, settings: Settings, store: Store | None = None) -> None:
        """`store` keeps what is learned of the server."""
        require_sdk()
        self._store = store
        self._server, self._wanted = named_server(settings), models_named(settings)

    def call(self, request: Request, model: str, timeout: float) -> Response:
        # Local servers make a grammar of the schema, and never show its descriptions to the model.
        role = f"{request.role}\n\nReply with one JSON object of this schema: {json.dumps(request.schema)}"

        async def ask(client: AsyncOpenAI) -> _Completion:
            name = model or await self._default_model(client)
            async with client.chat.completions.with_streaming_response.create(
                model=name,
                messages=[
                    {"role": "system", "content": role},
                    {"role": "user", "content": request.prompt.encode(errors="replace").decode()},
                ],
                # Not `strict`, under which OpenAI refuses a schema that has optional fields.
                response_format={
                    "type": "json_schema",
                    "json_schema": {"name": request.purpose, "schema": _typed(request.schema)},
                },
            ) as reply:
                return self._decoded(await _body(reply), _Completion)

        return _response(_exchange(self._server, ask, timeout))

    def check_login(self) -> str:
        offered = _exchange(self._server, self._offered, _CHECK_SECONDS)
        if offered is None:
            raise ModelError("failed", f"{self._server.url} has no list of models.", _CHECK_ADDRESS)
        names = [name or self._only(offered) for name in self._wanted]
        known = {name for model in offered for name in (model.id, model.id.removesuffix(":latest"))}
        if [model.owned_by for model in offered] == ["llamacpp"]:  # with one model, it answers to any name
            names = [offered[0].id]
        if missing := [name for name in names if name not in known]:
            raise self._choose(f"has no model {missing[0]}", offered)
        return f"Text goes to {', '.join(dict.fromkeys(names))} on {self._server.description}."

    async def _default_model(self, client: AsyncOpenAI) -> str:
        offered = await self._offered(client)
        return "" if offered is None else self._only(offered)

    async def _offered(self, client: AsyncOpenAI) -> list[_Model] | None:
        import httpx2
        from openai import APIStatusError

        try:
            reply = await client.get("/models", cast_to=httpx2.Response)
        except APIStatusError as error:
            if error.status_code in _NO_LIST:
                return None
            raise
        return self._decoded(reply.content, _Models).data or []

    def _only(self, offered: list[_Model]) -> str:
        if len(offered) != 1:
            raise self._choose("has several models" if offered else "has no model", offered)
        return offered[0].id

    def _choose(self, fault: str, offered: list[_Model]) -> ModelError:
        listed = first_few([model.id for model in offered], 8)
        message = f"{self._server.url} {fault}." + (f" It offers {listed}." if offered else "")
        hint = "Run `uptake config set model.name NAME`." if offered else "Load one, as with `ollama pull`."
        return ModelError("not_installed", message, hint)

    def _decoded(self, body: bytes, kind: type[T]) -> T:
        try:
            return msgspec.json.decode(body.decode(errors="replace"), type=kind)
        except (msgspec.DecodeError, RecursionError):
            message = f"{self._server.url} does not reply as an OpenAI-compatible server does."
            raise ModelError("failed", message, _CHECK_ADDRESS) from None


def _typed(schema: dict[str, Any]) -> dict[str, Any]:
    """Ollama fails on a field that has no type, as ours do where any plain value is tolerated."""
    typed = {"type": ["number", "string", "boolean", "null"]} | schema
    if "properties" in schema:
        typed["properties"] = {name: _typed(field) for name, field in schema["properties"].items()}
    if "items" in schema:
        typed["items"] = _typed(schema["items"])
    return typed


async def _body(reply: AsyncAPIResponse[Any]) -> bytes:
    body = bytearray()
    async for chunk in reply.iter_bytes():
        body += chunk
        if len(body) > MAX_OUTPUT_BYTES:
            raise ModelError("bad_reply", f"The server's reply is over {MAX_OUTPUT_BYTES:,} bytes.")
    return bytes(body)


def _response(completion: _Completion) -> Response:
    tokens = completion.usage or _Tokens()
    cached = (tokens.prompt_tokens_details or _Cached()).cached_tokens
    # This API counts cached tokens among the prompt's, while our account keeps them apart.
    fresh = tokens.prompt_tokens and tokens.prompt_tokens - (cached or 0)
    usage = Usage(completion.model or None, fresh, tokens.completion_tokens, cached)
    choice = next(iter(completion.choices), _Choice(_Message()))
    if choice.message.refusal or choice.finish_reason == "content_filter":
        raise ModelError(*REFUSED, usage=usage)
    try:
        return Response(json_in(choice.message.content or ""), usage)
    except ValueError:
        if choice.finish_reason == "length":
            hint = "Give the server a longer context, or lower context.max_chars."
            raise ModelError("bad_reply", "The model's reply was cut off.", hint, usage) from None
        raise ModelError(*WRONG_FORM, usage=usage) from None


def _exchange(server: Endpoint, work: Callable[[AsyncOpenAI], Awaitable[T]], seconds: float) -> T:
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
        return "failed", f"{server.url} redirects, which uptake does not follow.", _CHECK_ADDRESS
    # These are faults of one request, such as its length, and must not hold up every other.
    if status in (400, 413, 422):
        hint = "The server must support JSON schemas, and have a context that fits context.max_chars."
        return "refused", f"The server refused the request: {said}.", hint
    return "failed", f"{server.url} failed with {status}: {said}.", "See the server's log."
