"""As much of an Office server as Nextcloud asks for before it opens a document."""

import http.server
import json
import threading

from harness.traefik import ADDRESS

WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"


class OfficeServer(http.server.ThreadingHTTPServer):
    """It listens from the start, but refuses until `is_up` is set."""

    def __init__(self, public_url):
        super().__init__((ADDRESS, 0), Handler)
        self.public_url, self.is_up = public_url, False
        self.url = f"http://{ADDRESS}:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def pages(self):
        targets = {WORD: "/browser/cool.html?", "Capabilities": "/hosting/capabilities"}
        apps = "".join(
            f'<app name="{name}"><action name="edit" ext="" '
            f'urlsrc="{self.public_url}{path}"/></app>'
            for name, path in targets.items()
        )
        discovery = (
            f'<wopi-discovery><net-zone name="external-http">{apps}</net-zone></wopi-discovery>'
        )
        capabilities = json.dumps({"productName": "Office", "productVersion": "25.04"})
        return {"/hosting/discovery": discovery, "/hosting/capabilities": capabilities}


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        page = self.server.pages().get(self.path) if self.server.is_up else None
        self.send_response(200 if page else 503)
        self.end_headers()
        self.wfile.write((page or "").encode())
