"""A small web server on loopback, for the LMSs and providers that the tests start."""

import html
import json
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from jwt.algorithms import RSAAlgorithm


@cache
def key(name):
    return rsa.generate_private_key(65537, 2048)


def pems(name):
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    private = key(name).private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
    public = key(name).public_key().public_bytes(pem, serialization.PublicFormat.SubjectPublicKeyInfo)
    return private.decode(), public.decode()


def key_set(name):
    return {
        "keys": [RSAAlgorithm.to_jwk(key(name).public_key(), as_dict=True) | {"kid": name, "alg": "RS256"}]
    }


def page(body):
    text = f'<!doctype html><html lang="en"><title>LMS</title><link rel="icon" href="data:,">{body}</html>'
    return 200, text, {"Content-Type": "text/html"}


def posting(url, fields):
    """A page that posts a form at once."""
    inputs = "".join(f'<input type="hidden" name="{k}" value="{html.escape(v)}">' for k, v in fields.items())
    return page(
        f'<form method="post" action="{url}">{inputs}</form><script>document.forms[0].submit()</script>'
    )


class Loopback:
    """`/token/3` calls `on_token(request, "3")`, which gives JSON, or (status, body) and maybe headers.

    Its name is localhost and Fairmark's is 127.0.0.1, so a browser takes them for two sites.
    """

    def __init__(self):
        owner = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                parts = urlsplit(self.path)
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                is_json = "json" in self.headers.get("Content-Type", "")
                request = SimpleNamespace(
                    method=self.command,
                    path=parts.path,
                    headers=self.headers,
                    query=dict(parse_qsl(parts.query)),
                    form={} if is_json else dict(parse_qsl(body.decode())),
                    json=json.loads(body) if is_json and body else None,
                )
                name, *rest = parts.path.strip("/").split("/")
                view = getattr(owner, f"on_{name.strip('.').replace('-', '_')}", lambda *_: (404, ""))
                answer = view(request, *rest)
                if answer is None:  # hang up
                    return
                status, content, *more = answer if isinstance(answer, tuple) else (200, answer)
                data = (content if isinstance(content, str) else json.dumps(content)).encode()
                self.send_response(status)
                headers = {"Content-Type": "application/json", "Content-Length": len(data)} | dict(*more)
                for header, value in headers.items():
                    self.send_header(header, value)
                self.end_headers()
                self.wfile.write(data)

            do_POST = do_GET

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://localhost:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
