"""Serving the desk on the loopback."""

import os
import secrets
import socket
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from waitress.server import create_server

from grader.errors import UsageError
from grader.review.app import make_app
from grader.review.desk import Desk
from grader.review.publisher import Publisher
from grader.sites.gradebooks.spreadsheet import MAX_BYTES


def serve(out: Path, marker: str, port: int, announce: Callable[[str, Desk], None]) -> None:
    """Returns on Ctrl-C. ``announce`` is given the address once it answers. Port 0 takes any free one."""
    desk, token = Desk(out, marker), secrets.token_urlsafe(24)
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise UsageError(
            f"cannot listen on port {port}: {error.strerror}. Leave --port out to take a free one."
        ) from None
    # While the publisher's thread is busy, a request waits this long after each read or write.
    sys.setswitchinterval(0.0002)
    with listener, closing(Publisher(out)) as publisher:
        app = make_app(desk, token, publisher.request)
        server = create_server(app, sockets=[listener], threads=8, max_request_body_size=MAX_BYTES)
        announce(f"http://127.0.0.1:{listener.getsockname()[1]}/{token}/", desk)
        server.run()


@contextmanager
def page_that_leads_to(address: str, out: Path) -> Iterator[Path]:
    """A file for the browser to open, which only this user can read. Anybody can read a command line.

    It is in the results folder, because a browser that is installed as a snap cannot see the temporary one.
    """
    descriptor, name = tempfile.mkstemp(".html", "desk-", out)
    try:
        with os.fdopen(descriptor, "w") as file:
            file.write(
                f'<meta http-equiv="refresh" content="0; url={address}"><a href="{address}">The desk</a>'
            )
        yield Path(name).absolute()
    finally:
        Path(name).unlink(missing_ok=True)
