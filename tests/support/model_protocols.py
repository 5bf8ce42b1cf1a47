"""A scripted reply, in each provider's wire format. A list is a stream of events, and a dict plain JSON."""

import json
import uuid

STRUCTURED = "StructuredOutput"  # the tool through which Claude Code gets `--json-schema` replies


def _id(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:24]}"


def _anthropic(request, reply):
    if reply.structured is not None and STRUCTURED in request.tools:
        reply = type(reply)(tool=STRUCTURED, args=reply.structured)
    blocks = [{"type": "text", "text": reply.said}] if reply.said else []
    if reply.tool:
        blocks.append({"type": "tool_use", "id": _id("toolu"), "name": reply.tool, "input": reply.args})
    stop = {"stop_reason": "refusal" if reply.refusal else "tool_use" if reply.tool else "end_turn"}
    usage = {"input_tokens": 100, "output_tokens": 10}
    head = {"id": _id("msg"), "type": "message", "role": "assistant", "model": request.body["model"]}
    if not request.body.get("stream"):
        return {**head, **stop, "usage": usage, "content": blocks}
    events = [{"type": "message_start", "message": {**head, "usage": usage, "content": []}}]
    for index, block in enumerate(blocks):
        if block["type"] == "text":
            start, delta = {**block, "text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            start = {**block, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        events += [
            {"type": "content_block_start", "index": index, "content_block": start},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    return [*events, {"type": "message_delta", "delta": stop, "usage": usage}, {"type": "message_stop"}]


def _responses(_, reply):
    items = []
    if reply.said:
        content = [{"type": "output_text", "text": reply.said}]
        items.append({"type": "message", "id": _id("msg"), "role": "assistant", "content": content})
    if reply.tool:
        namespace, _, name = reply.tool.rpartition(".")
        call = {"call_id": _id("call"), "name": name, "namespace": namespace or None}
        if isinstance(reply.args, str):
            items.append({**call, "type": "custom_tool_call", "input": reply.args})
        else:
            items.append({**call, "type": "function_call", "arguments": json.dumps(reply.args)})
    response, usage = {"id": _id("resp")}, {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
    return [
        {"type": "response.created", "response": response},
        *({"type": "response.output_item.done", "item": item} for item in items),
        {"type": "response.completed", "response": {**response, "usage": usage, "output": items}},
    ]


def _chat(request, reply):
    message = {"role": "assistant", "refusal" if reply.refusal else "content": reply.said}
    return {
        "id": _id("chatcmpl"),
        "object": "chat.completion",
        "created": 0,
        "model": request.body["model"],
        "choices": [{"index": 0, "finish_reason": "stop", "message": message}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110},
    }


def _gemini(request, reply):
    parts = [{"text": reply.said}] if reply.said else []
    if reply.tool:
        parts.append({"functionCall": {"name": reply.tool, "args": reply.args}})
    chunk = {
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": reply.input_tokens, "candidatesTokenCount": 10},
    }
    return [chunk] if "streamGenerateContent" in request.path else chunk


# By how the path ends.
PROTOCOLS = {
    "/messages": _anthropic,
    "/responses": _responses,
    "/chat/completions": _chat,
    "enerateContent": _gemini,
}
