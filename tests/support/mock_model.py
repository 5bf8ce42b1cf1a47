"""A scripted model on loopback for real clients to talk to."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support.model_protocols import PROTOCOLS, STRUCTURED


@dataclass(frozen=True)
class Reply:
    """One model turn: text, a tool call, a structured answer, or an HTTP error."""

    text: str = ""
    tool: str = ""  # Codex also takes "namespace.tool"
    args: dict | str = field(default_factory=dict)  # a string for Codex's free-form tools
    structured: dict | None = None
    status: int = 200  # for any other, `text` is the error message
    refusal: bool = False
    input_tokens: int = 100  # Gemini CLI only: a large number makes it compact

    @property
    def said(self):
        return self.text if self.structured is None else json.dumps(self.structured)


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def text(self):
        """Every string in the request, unescaped."""
        return "\n".join(_strings(self.body))

    @property
    def tools(self):
        holders = [self.body, *self.body.get("input", [])]  # Codex lists tools in an input item
        offered = (tool for holder in holders for tool in holder.get("tools") or [])
        groups = (tool.get("functionDeclarations") or tool.get("tools") or [tool] for tool in offered)
        return [tool.get("name") or tool.get("type") for group in groups for tool in group]

    @property
    def properties(self):
        """Those of the JSON schema that the reply must fit. Empty for an ordinary turn."""
        schemas = [t["input_schema"] for t in self.body.get("tools") or [] if t.get("name") == STRUCTURED]
        schemas += [
            (self.body.get(key) or {}).get("format", {}).get("schema") for key in ("output_config", "text")
        ]
        schemas.append((self.body.get("response_format") or {}).get("json_schema", {}).get("schema"))
        return list(next(filter(None, schemas), {}).get("properties", ()))


class MockModel(ThreadingHTTPServer):
    """Answers each request with `script(request)`. Use it in a `with`."""

    def __init__(self, script):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = script
        self.requests = []
        self.pages = {}  # path -> JSON, for a client that asks its vendor about more than the model
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        page = self.server.pages.get(self.path.partition("?")[0])
        self._send(200 if page else 404, page or {})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        path = self.path.partition("?")[0]
        encode = next((encode for ending, encode in PROTOCOLS.items() if path.endswith(ending)), None)
        if encode is None:  # unless it has a page, it can only be counting tokens
            self._send(200, self.server.pages.get(path, {"input_tokens": 100, "totalTokens": 100}))
            return
        request = Request(path, {name.lower(): value for name, value in self.headers.items()}, body)
        self.server.requests.append(request)
        reply = self.server.script(request)
        kind = {401: "authentication_error", 429: "rate_limit_error"}.get(reply.status, "api_error")
        error = {"type": "error", "error": {"type": kind, "code": reply.status, "message": reply.text}}
        self._send(reply.status, encode(request, reply) if reply.status == 200 else error)

    def _send(self, status, payload):
        """A dict goes as plain JSON, and a list as server-sent events."""
        if isinstance(payload, dict):
            mime, text = "application/json", json.dumps(payload)
        else:
            mime = "text/event-stream"
            text = "".join(map(_event, payload))
        with suppress(ConnectionError):  # the client may have given up
            self.send_response(status)
            self.send_header("Content-Type", mime)
            self.send_header("Content-Length", str(len(text)))
            self.end_headers()
            self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def _event(event):
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
