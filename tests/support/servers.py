"""Servers on loopback: mocks of symbol services, and the program's own."""

import collections
import contextlib
import http.client
import http.server
import json
import socket
import subprocess
import threading
import time
import urllib.parse

from support.paths import PROGRAM

Seen = collections.namedtuple("Seen", "method path headers body time")


class Exchange(http.server.BaseHTTPRequestHandler):
    """One request to a mock, as its `answer` function gets it."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        seen = Seen(self.command, self.path, self.headers, self.body, time.monotonic())
        self.server.seen.append(seen)
        self.server.answer(self)

    do_POST = do_GET

    def reply(self, status, body=b"", length=None, **headers):
        """`length` is a false Content-Length to promise, or False for none."""
        if not isinstance(body, bytes):
            body = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        if length is not False:
            self.send_header("Content-Length", str(length or len(body)))
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)
        self.close_connection = length is not None

    def reply_from(self, files):
        body = files.get(urllib.parse.unquote(urllib.parse.urlsplit(self.path).path)[1:])
        self.reply(404, "no such file") if body is None else self.reply(200, body)

    def log_message(self, *_):
        pass


class Mock(http.server.ThreadingHTTPServer):
    """Calls `answer(exchange)` for each request. Unless that is replaced, it serves `files`."""

    request_queue_size = 128

    def __init__(self, answer=None, files=None, tls=None):
        super().__init__(("127.0.0.1", 0), Exchange)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{self.server_port}"
        self.files = dict(files or {})
        self.answer = answer or (lambda exchange: exchange.reply_from(self.files))
        self.seen = []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def paths(self):
        return [request.path for request in self.seen]

    def handle_error(self, *_):
        """Clients hang up on purpose here."""

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


@contextlib.contextmanager
def closed_port():
    """A port that refuses connections, and that nothing else can take meanwhile."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


def free_port():
    with closed_port() as port:
        return port


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def running(*command, **options):
    """A process that is ended with the block."""
    with subprocess.Popen(list(map(str, command)), **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def call(url, method="GET", body=None, **headers):
    """The response, with its bytes in `body`. The path is sent just as it is written."""
    parts = urllib.parse.urlsplit(url)
    with contextlib.closing(http.client.HTTPConnection(parts.netloc, timeout=120)) as connection:
        body = json.dumps(body).encode() if isinstance(body, (dict, list)) else body
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request(method, parts.path or "/", body, named)
        response = connection.getresponse()
        response.body = response.read()
        return response


class Served:
    """A running `symbolicate serve`."""

    def __init__(self, process):
        self.process = process
        self.url = process.stdout.readline().strip()
        assert self.url.startswith("http://"), process.stderr.read()
        self.port = urllib.parse.urlsplit(self.url).port

    def post(self, request, path="/symbolicate/v5", status=200, **headers):
        response = call(self.url + path, "POST", request, **headers)
        assert response.status == status, response.body
        return json.loads(response.body)

    def status(self):
        return json.loads(call(self.url).body)


@contextlib.contextmanager
def serving(*arguments):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with running(PROGRAM, "serve", *arguments, **pipes) as process:
        served = Served(process)
        yield served
        process.terminate()
        served.log = process.stderr.read()
        assert "Sanitizer" not in served.log and "runtime error:" not in served.log, served.log
