"""What has been learned of a server's model: how much it can read, and how it wants to be asked."""

from __future__ import annotations

import re
import time
from dataclasses import asdict, dataclass, field

from uptake.core.times import DAY
from uptake.models.backend import Request
from uptake.models.openai_schema import system_prompt
from uptake.store import state
from uptake.store.database import Store

TOO_LONG, CUT = "too_long", "cut"  # a request that was not taken, and one that was taken in part
MORE_CONTEXT = (
    "Give it 16,384 or more: OLLAMA_CONTEXT_LENGTH for Ollama, --ctx-size for llama.cpp, "
    "or Context Length in LM Studio."
)

# Much as tokenizers split text. A count of bytes is out by a third between prose and code.
_PIECE = re.compile(r"[A-Z]?[a-z]{1,10}|[A-Z]{1,4}|\d{1,3}|\n\s*|[^\sA-Za-z\d]{1,3}")
_TEMPLATE_PIECES = 20  # what a chat template puts round the messages
_USUAL_RATE = 1.1
_LEAST_REPLY, _MOST_REPLY = 256, 8192


@dataclass
class ServerFacts:
    """They are forgotten after a day, since a server can be set up anew under the same address."""

    context: int | None = None  # in tokens, for the request and its reply together
    rate: float = _USUAL_RATE  # tokens for each piece of text, as the server last counted them
    wants_plain_json: bool = False
    counts_low: bool = False  # it leaves cached tokens out of a prompt's count, or counts words
    fixed_count: int | None = None  # what it says of any prompt
    since: float = field(default_factory=time.time)

    def tokens_in(self, request: Request) -> int:
        """Never below the usual rate: the next request may be of denser text than the last."""
        return round(pieces_in(request) * max(self.rate, _USUAL_RATE))

    def fits(self, request: Request) -> bool:
        """With room for the reply, and for a model that thinks first."""
        if self.context is None:
            return True
        fields = request.schema.get("properties", {}).values()
        is_long = any("properties" in each.get("items", {}) for each in fields)
        reply = min(max(self.context // (4 if is_long else 5), _LEAST_REPLY), _MOST_REPLY)
        return self.tokens_in(request) + reply <= self.context

    def cannot_fit(self, request: Request) -> bool:
        """Even if the last request was of unusually dense text, and the reply is of the shortest."""
        least = pieces_in(request) * min(self.rate, _USUAL_RATE) + _LEAST_REPLY
        return self.context is not None and least > self.context


def pieces_in(request: Request) -> int:
    return len(_PIECE.findall(f"{system_prompt(request)}\n{request.prompt}")) + _TEMPLATE_PIECES


def recall(store: Store | None, url: str, model: str) -> ServerFacts:
    kept = state.get(store, _key(url, model)) if store else None
    return ServerFacts(**kept) if kept and time.time() - kept["since"] < DAY else ServerFacts()


def keep(store: Store | None, url: str, model: str, facts: ServerFacts) -> None:
    if store:
        state.put(store, _key(url, model), asdict(facts))


def _key(url: str, model: str) -> str:
    return f"server:{url} {model}"
