"""Any OpenAI-compatible server, through the official SDK."""

from __future__ import annotations

from typing import TYPE_CHECKING

import msgspec

from uptake.core.plain_text import first_few
from uptake.core.settings import Settings
from uptake.models import server_facts
from uptake.models.backend import ModelError, Request, Response, models_named
from uptake.models.endpoint import named_server, require_sdk
from uptake.models.openai_chat import Chat
from uptake.models.openai_context import reported_context
from uptake.models.openai_http import CHECK_ADDRESS, decoded, exchange
from uptake.models.server_facts import MORE_CONTEXT
from uptake.store.database import Store

if TYPE_CHECKING:
    from openai import AsyncOpenAI

_CHECK_SECONDS = 10
_NO_LIST = (404, 405, 501)
_AMPLE = 16_384  # tokens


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
        facts = server_facts.recall(self._store, self._server.url, model)

        async def ask(client: AsyncOpenAI) -> Response:
            name = model or await self._default_model(client)
            return await Chat(client, self._server, name, request, facts).reply()

        try:
            return exchange(self._server, ask, timeout)
        finally:
            server_facts.keep(self._store, self._server.url, model, facts)

    def check_login(self) -> str:
        offered = exchange(self._server, self._offered, _CHECK_SECONDS)
        if offered is None:
            raise ModelError("failed", f"{self._server.url} has no list of models.", CHECK_ADDRESS)
        names = [name or self._only(offered) for name in self._wanted]
        known = {name for model in offered for name in (model.id, model.id.removesuffix(":latest"))}
        if [model.owned_by for model in offered] == ["llamacpp"]:  # with one model, it answers to any name
            names = [offered[0].id for _ in names]
        if missing := [name for name in names if name not in known]:
            raise self._choose(f"has no model {missing[0]}", offered)
        goes = f"Text goes to {', '.join(dict.fromkeys(names))} on {self._server.description}."
        if not (contexts := [size for size in map(self._context_of, self._wanted, names) if size]):
            return goes
        advice = f" Requests are made smaller to fit. {MORE_CONTEXT}" if min(contexts) < _AMPLE else ""
        return f"{goes} Its context holds {min(contexts):,} tokens.{advice}"

    def _context_of(self, wanted: str, name: str) -> int | None:
        """A size that was only inferred is forgotten, since the person may just have raised it."""
        server = self._server
        facts = server_facts.recall(self._store, server.url, wanted)
        facts.context = exchange(
            server, lambda client: reported_context(client, server, name), _CHECK_SECONDS
        )
        server_facts.keep(self._store, server.url, wanted, facts)
        return facts.context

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
        return decoded(self._server, reply.content, _Models).data or []

    def _only(self, offered: list[_Model]) -> str:
        if len(offered) != 1:
            raise self._choose("has several models" if offered else "has no model", offered)
        return offered[0].id

    def _choose(self, fault: str, offered: list[_Model]) -> ModelError:
        listed = first_few([model.id for model in offered], 8)
        message = f"{self._server.url} {fault}." + (f" It offers {listed}." if offered else "")
        hint = "Run `uptake config set model.name NAME`." if offered else "Load one, as with `ollama pull`."
        return ModelError("not_installed", message, hint)
