"""Notion's endpoints for blocks, on loopback, with the limits of its API reference."""

import json
import re
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

TOKEN = "made-up-notion-token"
RATE, BURST = 3, 3  # requests a second, and at once
KINDS = (
    "paragraph heading_1 heading_2 heading_3 bulleted_list_item numbered_list_item quote code toggle divider"
)


class Refusal(Exception):
    pass


def require(condition, message):
    if not condition:
        raise Refusal(400, "validation_error", message)


def check_text(fields):
    require(len(fields["rich_text"]) <= 100, "rich_text.length should be ≤ 100")
    for span in fields["rich_text"]:
        require(span["type"] == "text", "only text is expected")
        require(len(span["text"]["content"].encode("utf-16-le")) <= 4000, "content.length should be ≤ 2000")
        if link := span["text"].get("link"):
            require(len(link["url"]) <= 2000 and re.match("https?://", link["url"]), "Invalid URL for link.")


def check_blocks(blocks, depth=1):
    """Returns how many there are, at all levels."""
    require(0 < len(blocks) <= 100, "children.length should be ≤ 100")
    require(depth <= 2, "children should be not present")
    total = len(blocks)
    for block in blocks:
        require(block["type"] in KINDS.split(), "unknown type")
        fields = block[block["type"]]
        require(block["type"] != "code" or "language" in fields, "code.language should be defined")
        if block["type"] != "divider":
            check_text(fields)
        if "children" in fields:
            total += check_blocks(fields["children"], depth + 1)
    return total


def text_of(block):
    return "".join(span["text"]["content"] for span in block[block["type"]].get("rich_text", []))


class Notion(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.page = str(uuid.uuid4())
        self.blocks, self.children = {}, {self.page: []}
        self.requests = []  # (time, method, body, status)
        self.faults = {}  # a request's number -> (status, Retry-After or None, whether it is carried out)
        self.is_full = False  # a free team's workspace, past its limit of blocks
        self.allowance, self.counted_at = BURST, time.monotonic()
        self.env = {
            "NOTION_TOKEN": TOKEN,
            "NOTION_PARENT_PAGE_ID": self.page,
            "UPTAKE_NOTION_URL": f"http://127.0.0.1:{self.server_port}",
        }
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def fail(self, after, status, retry_after=None, carried_out=False):
        """The request that follows `after` more."""
        self.faults[len(self.requests) + after] = status, retry_after, carried_out

    def under(self, parent=None):
        return [self.blocks[id] for id in self.children[parent or self.page]]

    def texts(self, parent=None):
        return list(map(text_of, self.under(parent)))

    @property
    def writes(self):
        return [method for _, method, _, _ in self.requests if method != "GET"]

    def add(self, parent, block, place=None):
        id, fields = str(uuid.uuid4()), dict(block[block["type"]])
        self.children[id] = []
        for child in fields.pop("children", []):
            self.add(id, child)
        self.blocks[id] = {"object": "block", "id": id, "type": block["type"], block["type"]: fields}
        self.children[parent].insert(len(self.children[parent]) if place is None else place, id)
        return self.blocks[id]

    def admit(self):
        now = time.monotonic()
        self.allowance, self.counted_at = min(BURST, self.allowance + (now - self.counted_at) * RATE), now
        if self.allowance < 1:
            raise Refusal(429, "rate_limited", "Too many requests.")
        self.allowance -= 1

    def answer(self, method, target, data):
        url = urlsplit(target)
        _, _, _, id, *children = url.path.split("/")
        if id not in self.children:
            raise Refusal(404, "object_not_found", f"Could not find block with ID: {id}.")
        require(len(data) <= 500_000, "The payload is over 500KB.")
        body = json.loads(data or "{}")
        if method == "GET":
            query = {name: value for name, [value] in parse_qs(url.query).items()}
            size, ids = int(query.get("page_size", 100)), self.children[id]
            require(size <= 100, "page_size should be ≤ 100")
            start = ids.index(query["start_cursor"]) if "start_cursor" in query else 0
            cursor = next(iter(ids[start + size :]), None)
            results = self.under(id)[start : start + size]
            return {"object": "list", "results": results, "has_more": bool(cursor), "next_cursor": cursor}
        if method == "DELETE":
            next(ids for ids in self.children.values() if id in ids).remove(id)
            del self.children[id]
            return self.blocks.pop(id)
        if not children:
            kind = self.blocks[id]["type"]
            require(body.keys() == {kind}, "A block's type cannot be changed.")
            check_text(body[kind])
            self.blocks[id][kind] |= body[kind]
            return self.blocks[id]
        if self.is_full:
            raise Refusal(403, "restricted_resource", "No more blocks.", {"block_limit": "block_creation"})
        require(check_blocks(body["children"]) <= 1000, "The payload has over 1000 blocks.")
        after = body.get("position", {}).get("after_block", {}).get("id")
        start = self.children[id].index(after) + 1 if after else len(self.children[id])
        made = [self.add(id, block, place) for place, block in enumerate(body["children"], start)]
        return {"object": "list", "results": made, "has_more": False, "next_cursor": None}


class Handler(BaseHTTPRequestHandler):
    def handle_one(self):
        notion, data = self.server, self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, retry_after, carried_out = notion.faults.get(len(notion.requests), (200, None, True))
        try:
            if self.headers["Authorization"] != f"Bearer {TOKEN}":
                raise Refusal(401, "unauthorized", "API token is invalid.")
            require(self.headers["Notion-Version"], "Notion-Version header failed validation.")
            notion.admit()
            reply = carried_out and notion.answer(self.command, self.path, data)
            if status != 200:
                codes = {429: "rate_limited", 503: "service_unavailable", 529: "service_overload"}
                raise Refusal(status, codes[status], "Try again.")
        except Refusal as refusal:
            status, code, message, *details = refusal.args
            reply = {"object": "error", "status": status, "code": code, "message": message}
            if details:
                [reply["additional_data"]] = details
            retry_after = retry_after or (1 if status == 429 else None)
        notion.requests.append((time.monotonic(), self.command, data.decode(), status))
        encoded = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(encoded)))
        if retry_after:
            self.send_header("Retry-After", str(retry_after))
        self.end_headers()
        self.wfile.write(encoded)

    do_GET = do_PATCH = do_DELETE = handle_one

    def log_message(self, *_):
        pass
