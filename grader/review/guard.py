"""Keeping everybody but the marker's own browser tab out of the desk."""

import hmac
from collections.abc import Iterable
from typing import Any

from werkzeug.wrappers import Request, Response

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    """WSGI middleware. The token is the first part of every path.

    It is no cookie, because a browser sends those to every other program that listens on this machine.
    """

    def __init__(self, app: Any, token: str) -> None:
        self._app, self._token = app, token

    def __call__(self, environ: Any, start_response: Any) -> Iterable[bytes]:
        request = Request(environ)
        token, _, rest = environ.get("PATH_INFO", "").lstrip("/").partition("/")
        host = request.headers.get("Host", "")
        # Any other name could be a site that points its own name at this machine.
        if host.partition(":")[0] not in ("127.0.0.1", "localhost"):
            refusal = "The desk answers only at 127.0.0.1 or localhost."
        elif request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            refusal = "The desk takes no requests from other sites."
        elif not hmac.compare_digest(token.encode(), self._token.encode()):
            refusal = "Open the whole address that 'grader review' printed. It is new each time."
        else:
            answer: Iterable[bytes] = self._app(
                environ | {"SCRIPT_NAME": f"/{token}", "PATH_INFO": f"/{rest}"}, start_response
            )
            return answer
        return Response(refusal, 403, HEADERS, mimetype="text/plain")(environ, start_response)
