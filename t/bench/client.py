"""A bare client on open connections, so that a figure holds as little of the client as can be."""

import base64
import contextlib
import http.client
import json
import socket
import ssl
import struct
import urllib.parse

from harness.kube import ApiError, Kube, path_of

PATIENCE = 900  # seconds without an event, after which a run is given up
INPUT, STATUS, CLOSE_STREAM = b"\x00", b"\x03", b"\xff"


class Client(Kube):
    """One thread's: all of its requests share a connection."""

    def __init__(self, folder):
        super().__init__(folder)
        self.headers = {"Authorization": f"Bearer {self.token}"}
        self.connection = self.connect()

    def connect(self):
        made = http.client.HTTPSConnection("127.0.0.1", 6443, context=self.tls, timeout=PATIENCE)
        made.connect()
        return made

    def reconnect(self):
        """The API server closes a connection that has been idle for 90 s."""
        self.connection.close()
        self.connection = self.connect()

    def request_once(self, method, path, body, content_type):
        text = None if body is None else json.dumps(body).encode()
        headers = {**self.headers, "Content-Type": content_type}
        try:
            self.connection.request(method, path, text, headers)
            response = self.connection.getresponse()
        except (ConnectionError, ssl.SSLEOFError):
            self.reconnect()
            self.connection.request(method, path, text, headers)
            response = self.connection.getresponse()
        answer = json.load(response)
        if response.status >= 300:
            raise ApiError(response.status, answer.get("message"))
        return answer

    def merge(self, path, **patch):
        return self.request("PATCH", path, patch, "application/merge-patch+json")

    @contextlib.contextmanager
    def watch(self, kind, namespace=None):
        """Gives each new state of such objects from now on."""
        path = path_of(kind, namespace)
        version = self.request("GET", f"{path}?limit=1")["metadata"]["resourceVersion"]
        with contextlib.closing(self._states_since(path, version)) as states:
            next(states)
            yield states

    def _states_since(self, path, version):
        """First None, once the watch is open. The server ends one that is not read for a while."""
        opened = False
        while True:
            with contextlib.closing(self.connect()) as connection:
                query = f"watch=true&resourceVersion={version}"
                connection.request("GET", f"{path}?{query}", headers=self.headers)
                lines = connection.getresponse()
                if not opened:
                    opened = True
                    yield None
                with contextlib.suppress(http.client.IncompleteRead, json.JSONDecodeError):
                    for state in (json.loads(line)["object"] for line in lines):
                        assert state["kind"] != "Status", f"the watch broke: {state}"
                        version = state["metadata"]["resourceVersion"]
                        yield state

    def execute(self, connection, pod, command, text):
        """pods/exec over a WebSocket, which uses up a connection from connect()."""
        options = [(stream, "true") for stream in ("stdin", "stdout", "stderr")]
        query = urllib.parse.urlencode(options + [("command", word) for word in command])
        upgrade = {
            "Connection": "Upgrade",
            "Upgrade": "websocket",
            "Sec-WebSocket-Version": "13",
            "Sec-WebSocket-Key": "A" * 22 + "==",
            "Sec-WebSocket-Protocol": "v5.channel.k8s.io",
        }
        with contextlib.closing(connection):
            connection.request("GET", f"{pod.path}/exec?{query}", headers=self.headers | upgrade)
            response = connection.getresponse()
            assert response.status == 101, response.read()
            connection.sock.sendall(frame(INPUT + text.encode()) + frame(CLOSE_STREAM + INPUT))
            output = b""
            while not ((message := read_frame(response.fp)).startswith(STATUS) and message[1:]):
                output += message[1:]
        assert json.loads(message[1:])["status"] == "Success", (output, message)


def frame(message):
    """Binary, final, and masked with zeros."""
    length = len(message)
    size = struct.pack("!BH", 0xFE, length) if length > 125 else bytes([0x80 | length])
    return b"\x82" + size + bytes(4) + message


def read_frame(stream):
    _, length = stream.read(2)
    if length > 125:
        length = int.from_bytes(stream.read(2 if length == 126 else 8))
    return stream.read(length)


def await_all(states, names, is_done):
    """Reads a watch until each of the named objects has been done."""
    left = set(names)
    while left:
        state = next(states)
        if is_done(state):
            left.discard(state["metadata"]["name"])


def host_answers(address, host):
    """Asks a Service as an Ingress controller would."""
    with contextlib.closing(http.client.HTTPConnection(address, 8080)) as connection:
        try:
            # A packet for a pod that has just gone is lost, and TCP would wait a second.
            connection.sock = socket.create_connection((address, 8080), timeout=0.05)
            connection.sock.settimeout(1)
            connection.request("GET", "/status.php", headers={"Host": host})
            response = connection.getresponse()
            return response.status == 200 and json.load(response)["installed"]
        except (OSError, http.client.HTTPException):
            return False


def dav_answers(address, host, login):
    pair = base64.b64encode(f"{login['username']}:{login['password']}".encode()).decode()
    headers = {"Host": host, "Authorization": f"Basic {pair}", "Depth": "1"}
    with contextlib.closing(http.client.HTTPConnection(address, 8080, PATIENCE)) as connection:
        connection.request("PROPFIND", f"/remote.php/dav/files/{login['username']}/", None, headers)
        return connection.getresponse().status == 207
