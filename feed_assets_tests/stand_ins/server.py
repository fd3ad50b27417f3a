"""What the loopback stand-ins share."""

import gzip
import json
import sys
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Reply:
    body: object = ""
    status: int = 200
    headers: dict = field(default_factory=dict)


# Close the connection without a word.
DROP = object()


class StandIn:
    """`answer` returns a Reply, a JSON value, HTML, or DROP."""

    def __init__(self):
        self.requests = []
        self.delay_s = 0
        # Called with each request and its answer, before that is sent. It may return another.
        self.intercept = lambda request, reply: None
        self._lock = threading.RLock()
        stand_in = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                stand_in._serve(self)

            do_POST = do_GET

            def log_message(self, *_):
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 128

            def handle_error(self, request, client_address):
                if not isinstance(sys.exception(), ConnectionError):
                    super().handle_error(request, client_address)

        self._server = Server(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def answer(self, request):
        raise NotImplementedError

    def _serve(self, handler):
        body = handler.rfile.read(int(handler.headers.get("content-length") or 0))
        if handler.headers.get("content-encoding") == "gzip":
            body = gzip.decompress(body)
        url = urlsplit(handler.path)
        headers = {name.lower(): value for name, value in handler.headers.items()}
        request = Request(handler.command, unquote(url.path), dict(parse_qsl(url.query)), headers, body)
        time.sleep(self.delay_s)
        with self._lock:
            self.requests.append(request)
            reply = self.answer(request)
        reply = self.intercept(request, reply) or reply
        if reply is DROP:
            return
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        is_text = isinstance(reply.body, str)
        content = reply.body
        if not isinstance(content, bytes):
            content = (content if is_text else json.dumps(content)).encode()
        handler.send_response(reply.status)
        kind = {"content-type": "text/html; charset=utf-8" if is_text else "application/json"}
        for name, value in (kind | {"content-length": len(content)} | reply.headers).items():
            if value is not None:
                handler.send_header(name, str(value))
        handler.end_headers()
        handler.wfile.write(content)
