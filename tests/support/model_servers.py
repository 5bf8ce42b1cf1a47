"""Stand-ins for OpenAI-compatible servers. Each refuses in the words that its users report."""

import json
import re
from importlib import import_module
from pathlib import Path

import uptake
from support.mock_model import MockModel, Request, _Handler


def every_schema():
    """By name, from each module that builds a request for a model."""
    root, found = Path(uptake.__file__).parent, {}
    for file in sorted(root.rglob("*.py")):
        if re.search(r"Request\(.*_SCHEMA\)", file.read_text()):
            name = ".".join(file.relative_to(root).with_suffix("").parts)
            module = vars(import_module(f"uptake.{name}"))
            found |= {f"{name}.{key}": value for key, value in module.items() if key.endswith("_SCHEMA")}
    assert len(found) >= 12
    return found


def _nodes(schema):
    yield schema
    for child in [*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])]:
        yield from _nodes(child)


def openai(form, _text):
    for node in _nodes(form["json_schema"]["schema"]):
        if "type" not in node:
            return "Invalid schema for response_format: schema must have a 'type' key."
        fields = list(node.get("properties", ()))
        if fields and (node.get("additionalProperties") is not False or node.get("required") != fields):
            return "Invalid schema for response_format: 'required' must include every key in properties."
    return None


def anthropic(form, text):
    if form["type"] != "json_schema" or form["json_schema"].get("strict") is not True:
        return "response_format.json_schema.strict: Field required"
    return openai(form, text)


def lm_studio(form, _text):
    if form["type"] == "json_object":
        return "'response_format.type' must be 'json_schema' or 'text'"
    if not all(isinstance(node.get("type"), str) for node in _nodes(form["json_schema"]["schema"])):
        return "ValueError: 'type' must be a string"
    return None


def deepseek(form, text):
    if form["type"] == "json_schema":
        return "This response_format type is unavailable now"
    return None if "json" in text else "Prompt must contain the word 'json' in some form."


def tokens_in(request):
    """Not as the product estimates them."""
    return int(sum(len(message["content"]) for message in request.body["messages"]) / 3.7)


class StandIn(MockModel):
    """`script(request)` gives the reply's data. `answered` has the requests that were read whole."""

    def __init__(self, script):
        super().__init__(script)
        self.RequestHandlerClass = _StandInHandler
        self.answered = []
        self.checks_form = lambda form, text: None
        self.context = 1_000_000
        self.too_long = None  # a status and a message. Without one, a long prompt is cut in silence
        self.keeps = None  # tokens, of a prompt that is cut
        self.uncounted = 0  # tokens of an opening that it has seen before
        self.counts = lambda tokens: tokens  # what it says of a prompt that it has read whole
        self.reports = False  # its context, as Ollama does once the model is loaded
        self.writes = 50  # tokens

    def answer(self, request):
        count, form = tokens_in(request), request.body.get("response_format")
        if self.reports:
            self.pages["/api/ps"] = {"models": [{"name": "small:latest", "context_length": self.context}]}
        if refusal := form and self.checks_form(form, request.text):
            return 400, {"error": {"message": refusal}}
        if count > self.context and self.too_long:
            status, message = self.too_long
            return status, {"error": {"message": message.format(context=self.context, count=count)}}
        if count > self.context:
            return 200, _completion(json.dumps(self.script(None)), self.keeps or self.context, 50)
        if not form:
            return 200, _completion("{", self.counts(count), 1, "length")
        if count + self.writes > self.context:
            return 200, _completion("{", count, self.context - count, "length")
        self.answered.append(request)
        return 200, _completion(
            json.dumps(self.script(request)), self.counts(count) - self.uncounted, self.writes
        )


def _completion(content, read, written, finish_reason="stop"):
    choice = {"message": {"content": content}, "finish_reason": finish_reason}
    return {"choices": [choice], "usage": {"prompt_tokens": read, "completion_tokens": written}}


class _StandInHandler(_Handler):
    def do_POST(self):
        request = Request(self.path, {}, json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.server.requests.append(request)
        self._send(*self.server.answer(request))


def long_module(functions=30):
    """Far more code than a small context holds. `step_0` has the most."""

    def function(number, branches):
        body = (f"    if total > {n}:\n        total -= limit * {number + n}\n" for n in range(branches))
        return f"def step_{number}(total, limit):\n{''.join(body)}    return total\n"

    return "\n\n".join(function(number, 20 if number else 90) for number in range(functions))
