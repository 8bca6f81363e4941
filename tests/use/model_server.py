"""A mock OpenAI-compatible server on the loopback interface, whose model is a Python function."""

import json
import threading
import zlib
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from datagen.agents.templates import DEFAULT_TEMPLATES


def get_prompt_text(body):
    """Return the text of all messages in the request `body`."""
    texts = []
    for message in body["messages"]:
        content = message["content"]
        texts.append(content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content))
    return "\n".join(texts)


def get_image_urls(body):
    """Return the data URLs of all images in the request `body`."""
    part_lists = (message["content"] for message in body["messages"] if isinstance(message["content"], list))
    return [part["image_url"]["url"] for content in part_lists for part in content if "image_url" in part]


def create_completion(text, finish_reason="stop", tokens=10, prompt_tokens=100, message=None, usage=None):
    """Return a status and a body. `message` and `usage` add fields to the objects of those names."""
    choice = {"message": {"role": "assistant", "content": text, **(message or {})}, "finish_reason": finish_reason}
    counts = {"prompt_tokens": prompt_tokens, "completion_tokens": tokens, **(usage or {})}
    return 200, json.dumps({"choices": [choice], "usage": counts})


def generate_mock_reply(body):
    """Return a completion in the format that `body` requests. It changes with any change to the text or images."""
    text = get_prompt_text(body).replace(f"{DEFAULT_TEMPLATES['retry']}\n", "")
    checksum = zlib.crc32((text + "".join(get_image_urls(body))).encode())
    replies_by_keyword = {
        '"keep"': {"keep": [1, 2 + checksum % 3, 99]},
        '"entries"': {
            "entries": [{"object": f"egg {checksum}", "place": "fridge", "action": "press", "time": "00:01"}]
        },
        '"skill"': {"skill": "done"},
        "unfinished": {"unfinished": [{"task": text.partition("\n- ")[2].partition("\n")[0], "remaining": checksum}]},
        "placements": {"placements": [{"category": f"thing {checksum}", "receptacle": "Fridge"}]},
        "selections": {"selections": [{"category": f"thing {checksum}", "room": "kitchen", "surface": "desk"}]},
    }
    reply = next((reply for keyword, reply in replies_by_keyword.items() if keyword in text), None)
    return create_completion(f"Sure!\n```json\n{json.dumps(reply)}\n```" if reply else f"note {checksum}")


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


@contextmanager
def serve_model(model):
    """Serve `model`, and yield the base URL and the list of received requests.

    `model(body)` returns an HTTP status, a response body and, optionally, a `Content-Length` to declare.
    """
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            with suppress(ConnectionError, json.JSONDecodeError):  # The client was killed.
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                requests.append(body | {"authorization": self.headers["Authorization"]})
                status, text, *length = model(body)
                self.send_response(status)
                self.send_header("Content-Length", str(length[0] if length else len(text.encode())))
                self.send_header("Content-Type", "application/json")
                self.send_header("retry-after-ms", "1")
                self.end_headers()
                self.wfile.write(text.encode())

        def log_message(self, *_):
            pass

    with _Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1", requests
        finally:
            server.shutdown()
