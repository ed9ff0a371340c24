"""A TLS proxy in front of the lab's API server, which shows requests and meddles with chosen ones.

Each connection carries one request, so that an answer can be passed on without being understood.
"""

import contextlib
import http.client
import json
import re
import select
import socket
import socketserver
import ssl
import threading
import urllib.parse

from harness.kube import CHEAP_CURVE
from harness.waiting import eventually

API_SERVER = ("127.0.0.1", 6443)


class Request:
    def __init__(self, connection):
        self.connection = connection
        with connection.makefile("rb") as stream:
            self.method, self.target, _ = stream.readline().decode().split(" ")
            self.headers = http.client.parse_headers(stream)
            self.body = stream.read(int(self.headers.get("Content-Length", 0)))
        self.received = bytearray()  # of the API server's answer, so far
        self.delivered = 0  # how much of that the client has been given
        self.silent = self.cut = False

    def __str__(self):
        return f"{self.method} {self.target}"

    def query(self, name):
        return urllib.parse.parse_qs(urllib.parse.urlsplit(self.target).query).get(name, [""])[0]

    @property
    def path(self):
        return urllib.parse.urlsplit(self.target).path

    @property
    def token(self):
        return self.headers.get("Authorization", "").removeprefix("Bearer ")

    @property
    def is_write(self):
        """An exec counts as one. Renewing the lease does not, as it goes on for ever."""
        acts = self.method != "GET" or self.path.endswith("/exec")
        return acts and "/leases" not in self.path

    @property
    def succeeded(self):
        return bool(re.match(rb"HTTP/1.1 (101|2..) ", self.received))

    def set_header(self, name, value):
        del self.headers[name]
        self.headers[name] = value

    def hang_up(self):
        self.cut = True

    def answer(self, code, message="the proxy says so", headers=""):
        """Answers in the API server's place."""
        status = {"kind": "Status", "apiVersion": "v1", "status": "Failure"}
        body = json.dumps({**status, "code": code, "message": message})
        self.connection.sendall(
            f"HTTP/1.1 {code} Staged\r\nContent-Type: application/json\r\n{headers}"
            f"Content-Length: {len(body)}\r\nConnection: close\r\n\r\n{body}".encode()
        )
        self.hang_up()

    def deliver(self, up_to=None):
        """Passes on what has been received and not passed on yet."""
        news = self.received[self.delivered : up_to]
        self.delivered += len(news)
        self.connection.sendall(news)

    def forward(self, upstream, withhold=False):
        self.send_head(upstream)
        self.relay(upstream, withhold)

    def send_head(self, upstream):
        if "Upgrade" not in self.headers:
            self.set_header("Connection", "close")
        lines = "".join(f"{name}: {value}\r\n" for name, value in self.headers.items())
        upstream.sendall(f"{self} HTTP/1.1\r\n{lines}\r\n".encode() + self.body)

    def relay(self, upstream, withhold=False):
        """True if it has stopped at an exec's withheld reply to one call, and more may follow."""
        start = len(self.received)
        peer = {upstream: self.connection, self.connection: upstream}
        while not self.cut:
            # A silent connection passes on nothing, not even that the server has closed it.
            sources = [self.connection] if self.silent else list(peer)
            for source in select.select(sources, [], [], 0.1)[0]:
                if source is upstream and (self.silent or self.cut):
                    continue
                data = receive(source)
                if data == b"":
                    return False
                if data and source is upstream:
                    self.received += data
                    self.deliver(self._handshake_length() if withhold else None)
                    if withhold and self._has_reply_since(start):
                        return True
                elif data:
                    upstream.sendall(data)
        return False

    def _has_reply_since(self, start):
        """Each of an exec's two streams ends a reply with a random word and the exit code."""
        is_exec = self.path.endswith("/exec")
        return is_exec and len(re.findall(rb"[a-z0-9]{24} \d+\n", self.received[start:])) == 2

    def _handshake_length(self):
        """Without the handshake, an exec would not send its input."""
        handshake = re.match(rb"(?s)HTTP/1.1 101 .*?\r\n\r\n", self.received)
        return handshake.end() if handshake else 0


def receive(connection):
    """None if TLS had only business of its own, such as a session ticket."""
    connection.setblocking(False)
    try:
        return connection.recv(1 << 16)
    except ssl.SSLWantReadError:
        return None
    finally:
        connection.setblocking(True)


class Hold:
    """Keeps requests from the API server until it is told what to do with them."""

    def __init__(self):
        self.requests, self.decided, self.passes = [], threading.Event(), False

    def __call__(self, request):
        if not self.decided.is_set():
            self.requests.append(request)
            self.decided.wait()
            request.cut |= not self.passes

    def await_requests(self, count=1):
        eventually(lambda: len(self.requests) >= count)

    def release(self):
        self.passes = True
        self.decided.set()

    def drop(self):
        self.decided.set()


class Proxy:
    def __init__(self, lab):
        self.requests, self.rules, self.closed = [], [], False
        self.as_server = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.as_server.load_cert_chain(lab.folder / "etc/server.crt", lab.folder / "etc/server.key")
        self.as_server.set_ecdh_curve(CHEAP_CURVE)
        self.as_client = lab.kube.tls
        self.listener = socket.socket()
        self.listener.bind(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.url = f"https://127.0.0.1:{self.port}"

    def open(self):
        """Until then, it refuses connections."""
        self.listener.listen(128)
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def close(self):
        self.closed = True
        with contextlib.suppress(OSError):
            self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()
        for _, action in self.rules:
            if isinstance(action, Hold):
                action.drop()
        for request in self.requests:
            request.hang_up()

    def on(self, pattern, action):
        """Calls `action` with each request whose "METHOD target" matches, before passing it on."""
        self.rules.append((pattern, action))
        return action

    def once(self, pattern, action):
        first = threading.Lock()
        self.on(pattern, lambda request: first.acquire(blocking=False) and action(request))

    def hold(self, pattern):
        return self.on(pattern, Hold())

    def seen(self, pattern=""):
        return [request for request in self.requests if re.search(pattern, str(request))]

    def cut(self, pattern):
        for request in self.seen(pattern):
            request.hang_up()

    def carry_out(self, request):
        """For an action: has the API server do all of it, and keeps the answer from the client.

        The action then calls deliver() or not, and hang_up()."""
        request.received.clear()
        with self._connect() as upstream:
            request.forward(upstream, withhold=True)

    def calls_of(self, request):
        """For an action on an exec: gives a carry_out() for each call, once the client sends it."""
        goes_on = True

        def carry_out_call(_):
            nonlocal goes_on
            if not request.received:
                request.send_head(upstream)
            goes_on = request.relay(upstream, withhold=True)

        with self._connect() as upstream:
            yield carry_out_call
            while goes_on and not request.cut:
                if select.select([request.connection], [], [], 0.1)[0]:
                    yield carry_out_call

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                plain, _ = self.listener.accept()
                plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                threading.Thread(target=self._serve, args=[plain], daemon=True).start()

    def _serve(self, plain):
        # Either side may hang up at any point; the tests see to it that they do.
        with (
            contextlib.suppress(OSError, ValueError),
            self.as_server.wrap_socket(plain, server_side=True) as connection,
        ):
            request = Request(connection)
            self.requests.append(request)
            for pattern, action in list(self.rules):
                if not request.cut and re.search(pattern, str(request)):
                    action(request)
            if not request.cut and not self.closed:
                with self._connect() as upstream:
                    request.forward(upstream)

    def _connect(self):
        plain = socket.create_connection(API_SERVER)
        plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return self.as_client.wrap_socket(plain, server_hostname=API_SERVER[0])


class Tunnel(socketserver.BaseRequestHandler):
    """A forward proxy's CONNECT, which leads to the API server whatever it is asked for."""

    def handle(self):
        Request(self.request)
        with contextlib.suppress(OSError), socket.create_connection(API_SERVER) as upstream:
            self.request.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            peer = {upstream: self.request, self.request: upstream}
            while data := (source := select.select(list(peer), [], [])[0][0]).recv(1 << 16):
                peer[source].sendall(data)


@contextlib.contextmanager
def forward_proxy():
    """Gives its URL."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as server:
        server.daemon_threads = True
        server.socket.listen(128)
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()
