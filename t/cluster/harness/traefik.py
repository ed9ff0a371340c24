"""Requests as a tenant makes them: by URL, through the Traefik of `lab add ingress`."""

import base64
import http.client
import socket
import ssl
import urllib.parse
from typing import NamedTuple

from harness.waiting import eventually

ADDRESS = "10.200.0.1"
GATEWAY = {"name": "lab", "namespace": "default"}


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    text: str


class Traefik:
    def __init__(self, lab):
        self.tls = ssl.create_default_context(cafile=lab.folder / "ca.crt")

    def request(self, method, url, login=None, body=None, headers=None):
        """It follows no redirect. The client has the same address as Traefik."""
        parts, headers = urllib.parse.urlsplit(url), dict(headers or {})
        if login:
            pair = f"{login['username']}:{login['password']}".encode()
            headers["Authorization"] = f"Basic {base64.b64encode(pair).decode()}"
        secure = parts.scheme == "https"
        link = socket.create_connection((ADDRESS, 443 if secure else 80), 120)
        connection = http.client.HTTPConnection(parts.hostname)
        try:
            connection.sock = link
            if secure:
                connection.sock = self.tls.wrap_socket(link, server_hostname=parts.hostname)
            connection.request(method, url.partition(parts.netloc)[2] or "/", body, headers)
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read().decode())
        finally:
            connection.close()

    def await_status(self, url, status=200):
        """Traefik learns of a route, and of a ready pod, a moment after the operator."""

        def answered():
            answer = self.request("GET", url)
            assert answer.status == status, f"{url}: {answer.status} {answer.text[:200]}"
            return answer

        return eventually(answered)
