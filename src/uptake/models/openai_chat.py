"""One request to a server's model, in a form that it takes. A reply to part of a prompt is never used."""

from __future__ import annotations

import re
import secrets
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import msgspec

from uptake.models import openai_context as signs
from uptake.models.backend import REFUSED, WRONG_FORM, ModelError, Request, Response, Usage, json_in
from uptake.models.endpoint import Endpoint
from uptake.models.openai_http import body_of, decoded
from uptake.models.openai_schema import strict, system_prompt, with_nulls
from uptake.models.server_facts import CUT, MORE_CONTEXT, TOO_LONG, ServerFacts, pieces_in

if TYPE_CHECKING:
    from openai import APIStatusError, AsyncOpenAI

_ABOUT_SCHEMA = re.compile(r"response[_ ]?format|schema|grammar|structured|guided", re.IGNORECASE)
_SHORTEST = "Say OK."
_MARK_TOKENS = 100  # more than the line that is added to recount a prompt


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

    @property
    def cached(self) -> int | None:
        return (self.prompt_tokens_details or _Cached()).cached_tokens


class _Completion(msgspec.Struct):
    choices: list[_Choice]
    model: str | None = None
    usage: _Tokens | None = None


@dataclass
class Chat:
    client: AsyncOpenAI
    server: Endpoint
    model: str
    request: Request
    facts: ServerFacts  # brought up to date by whatever the server shows
    _reported: int | None = None
    _recounted: int = 0  # tokens, which belong in the account too

    async def reply(self) -> Response:
        from openai import APIStatusError

        request, facts, assumed = self.request, self.facts, self.facts.context
        await self._ask_for_context()
        is_news = facts.context != assumed
        if self._reported and (facts.cannot_fit(request) or (is_news and not facts.fits(request))):
            raise self._too_long(TOO_LONG)
        try:
            completion = await self._in_a_form_that_is_taken()
            tokens = completion.usage or _Tokens()
            is_cut = await self._was_cut(tokens)
        except APIStatusError as error:
            if not _is_about_length(error):
                raise
            self._learn_from_refusal(error.response.text)
            raise self._too_long(TOO_LONG) from None
        usage = _usage(completion.model, tokens, self._recounted)
        if is_cut:
            raise self._too_long(CUT, usage)
        choice = next(iter(completion.choices), _Choice(_Message()))
        if choice.message.refusal or choice.finish_reason == "content_filter":
            raise ModelError(*REFUSED, usage=usage)
        try:
            return Response(with_nulls(json_in(choice.message.content or ""), request.schema), usage)
        except ValueError:
            if choice.finish_reason == "length":
                raise self._unfinished(tokens, usage) from None
            raise ModelError(*WRONG_FORM, usage=usage) from None

    async def _in_a_form_that_is_taken(self) -> _Completion:
        from openai import APIStatusError

        system, prompt = system_prompt(self.request), self.request.prompt
        if not self.facts.wants_plain_json:
            schema = {"name": self.request.purpose, "strict": True, "schema": strict(self.request.schema)}
            try:
                return await self._send(
                    system, prompt, response_format={"type": "json_schema", "json_schema": schema}
                )
            except APIStatusError as error:
                if not _may_be_about_schema(error):
                    raise
        try:
            completion = await self._send(system, prompt, response_format={"type": "json_object"})
        except APIStatusError as error:
            if _may_be_about_schema(error):  # so the next call tries the schema again
                self.facts.wants_plain_json = False
            raise
        self.facts.wants_plain_json = True
        return completion

    async def _send(self, system: str, prompt: str, **options: Any) -> _Completion:
        async with self.client.chat.completions.with_streaming_response.create(
            model=self.model,
            messages=[
                {"role": "system", "content": system},
                {"role": "user", "content": prompt.encode(errors="replace").decode()},
            ],
            **options,
        ) as reply:
            return decoded(self.server, await body_of(reply), _Completion)

    async def _ask_for_context(self) -> None:
        self._reported = await signs.reported_context(self.client, self.server, self.model)
        self.facts.context = self._reported or self.facts.context

    async def _was_cut(self, tokens: _Tokens) -> bool:
        facts, count, pieces = self.facts, tokens.prompt_tokens or 0, pieces_in(self.request)
        if count < signs.LEAST_CONTEXT or count == facts.fixed_count:
            return False
        if not self._reported:  # the model is loaded now
            await self._ask_for_context()
        if kept := await self._cut_to(count, tokens.cached or 0, pieces):
            # Some servers make their count up. Those that report a context do not.
            if not self._reported and await self._count(_SHORTEST, _SHORTEST) == count:
                facts.fixed_count = count
                return False
            facts.context = self._reported or kept
            return True
        if not facts.counts_low and not signs.is_too_few(count, pieces):
            facts.rate = count / pieces
        if facts.context and count + (tokens.completion_tokens or 0) > facts.context:
            if self._reported:  # it made room for the reply by forgetting part of the prompt
                return True
            facts.context *= 2  # it holds more than it seemed to
        return False

    async def _cut_to(self, count: int, cached: int, pieces: int) -> int | None:
        """How many tokens the server kept, if not all."""
        is_at_limit = self.server.is_self_hosted and signs.is_at_a_limit(count, self._reported)
        is_low = signs.is_too_few(count + cached, pieces)
        if self._reported and is_at_limit and is_low:
            return count
        if not is_at_limit and (not is_low or self.facts.counts_low):
            return None
        # A cache or chance can give such a count too. A new first line defeats the cache, and raises the
        # count of a prompt that is read whole.
        marked = f"Request {secrets.token_hex(12)}\n{system_prompt(self.request)}"
        again = await self._count(marked, self.request.prompt)
        if again is None:
            return count if is_low else None
        was_cached = again > count + _MARK_TOKENS
        is_held_back = signs.is_too_few(again, pieces) or signs.is_at_a_limit(again, self._reported)
        if again <= count or (was_cached and is_held_back):
            return max(again, count)
        self.facts.counts_low |= was_cached or is_low
        return None

    async def _count(self, system: str, prompt: str) -> int | None:
        """None if the server will not say. Some models refuse a limit on the reply."""
        from openai import APIStatusError

        try:
            tokens = (await self._send(system, prompt, max_tokens=1)).usage or _Tokens()
        except APIStatusError as error:
            if error.status_code in (400, 422) and not _is_about_length(error):
                return None
            raise
        self._recounted += tokens.prompt_tokens or 0
        return tokens.prompt_tokens

    def _learn_from_refusal(self, said: str) -> None:
        facts = self.facts
        if counted := signs.tokens_named(said):
            facts.rate = counted / pieces_in(self.request)
        facts.context = signs.context_named(said) or self._reported or facts.tokens_in(self.request) * 2 // 3

    def _unfinished(self, tokens: _Tokens, usage: Usage) -> ModelError:
        """A shorter prompt helps only if the context ran out, and the model was not rambling."""
        read, written = tokens.prompt_tokens or 0, tokens.completion_tokens or 0
        if written < read and signs.is_at_a_limit(read + written, self._reported):
            self.facts.context = self._reported or read + written
            return self._too_long(CUT, usage)
        hint = "Give the server a longer context or reply limit, or set model.name to another model."
        return ModelError("bad_reply", "The model's reply was cut off.", hint, usage)

    def _too_long(self, code: str, usage: Usage | None = None) -> ModelError:
        return ModelError(code, "The request does not fit the model's context.", MORE_CONTEXT, usage)


def _usage(model: str | None, tokens: _Tokens, recounted: int) -> Usage:
    # This API counts cached tokens among the prompt's, while our account keeps them apart.
    fresh = tokens.prompt_tokens and max(0, tokens.prompt_tokens - (tokens.cached or 0)) + recounted
    return Usage(model or None, fresh, tokens.completion_tokens, tokens.cached)


def _is_about_length(error: APIStatusError) -> bool:
    return signs.is_about_length(error.status_code, error.response.text)


def _may_be_about_schema(error: APIStatusError) -> bool:
    """Gateways often give no reason for a 400. A server's own failure counts only if it names the schema."""
    is_named = error.status_code in (500, 501) and _ABOUT_SCHEMA.search(error.response.text) is not None
    return (error.status_code in (400, 422) or is_named) and not _is_about_length(error)
