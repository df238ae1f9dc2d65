"""Getting bytes over HTTP, with time-outs and retries, and going on where a transfer stopped."""

import http.client
import os
import ssl
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any, BinaryIO
from urllib.parse import urlsplit

from spio_cli.core.context import Context
from spio_cli.core.errors import InputError, naming
from spio_cli.core.findings import Findings
from spio_cli.core.units import format_size
from spio_cli.core.version import __version__

TIMEOUT_SECONDS = 30
PAUSES_SECONDS = (0.5, 1, 2, 4)  # between attempts that bring nothing new
_BLOCK_BYTES = 1 << 18
_WORTH_RETRYING = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)
_MIRROR_HINT = "try again later, or name a mirror in SPIO_COLLECTION_URL"


class _Interrupted(Exception):
    """Another attempt may do better."""


class _Redirects(urllib.request.HTTPRedirectHandler):
    """Follows a redirection to HTTP or HTTPS alone, and reports one to plain HTTP."""

    def __init__(self, findings: Findings) -> None:
        self._findings = findings

    def redirect_request(self, request: Any, file: Any, code: int, message: str, headers: Any, address: str) -> Any:
        target = urlsplit(address)
        if target.scheme not in ("http", "https"):
            raise InputError(f"the server redirects to a {target.scheme} address", hint=_MIRROR_HINT)
        if target.scheme == "http":
            self._findings.alert(
                "plain_http",
                f"the server redirects to plain HTTP at {target.hostname}, and the collection has no checksums, "
                "so nothing proves that a download is unchanged",
                hint="pin the matrices with `spio info --json`, and check later copies with `spio verify --manifest`",
            )
        return super().redirect_request(request, file, code, message, headers, address)


def download(address: str, file: BinaryIO, context: Context, *, most_bytes: int) -> None:
    """Complete `file`, which may hold the start of the data already."""
    opener = urllib.request.build_opener(_Redirects(context.findings))
    pauses = iter(PAUSES_SECONDS)
    furthest = file.seek(0, os.SEEK_END)
    with naming(address):
        while True:
            try:
                _attempt(opener, address, file, context, most_bytes)
                return
            except _Interrupted as interruption:
                if file.tell() > furthest:
                    furthest = file.tell()
                    pauses = iter(PAUSES_SECONDS)
                elif (pause := next(pauses, None)) is not None:
                    time.sleep(pause)
                else:
                    raise InputError(f"cannot download: {interruption}", hint=_MIRROR_HINT) from interruption


def _attempt(opener: Any, address: str, file: BinaryIO, context: Context, most_bytes: int) -> None:
    headers = {"User-Agent": f"spio/{__version__}"}
    if file.tell():
        headers["Range"] = f"bytes={file.tell()}-"
    with _failures(file):
        response = opener.open(urllib.request.Request(address, headers=headers), timeout=TIMEOUT_SECONDS)
    with response:
        if response.status != HTTPStatus.PARTIAL_CONTENT:
            _empty(file)
        elif not response.headers.get("Content-Range", "").startswith(f"bytes {file.tell()}-"):
            _empty(file)
            raise _Interrupted("the server sent another part than the one asked for")
        total = None if response.length is None else file.tell() + response.length
        while True:
            with _failures(file):
                block = response.read1(_BLOCK_BYTES)
            if not block:
                break
            file.write(block)
            if file.tell() > most_bytes:
                _empty(file)
                raise InputError(f"the server sends more than {format_size(most_bytes)}", hint=_MIRROR_HINT)
            context.progress("downloading", file.tell(), total)
    if total is not None and file.tell() < total:
        raise _Interrupted(f"the connection closed after {file.tell():,} of {total:,} bytes")


@contextmanager
def _failures(file: BinaryIO) -> Iterator[None]:
    """Around the network's calls alone, so that a full disk is not taken for a bad connection."""
    try:
        yield
    except urllib.error.HTTPError as error:
        error.close()
        answer = f"the server answers {error.code} {error.reason}"
        if error.code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE and file.tell():
            _empty(file)
        elif error.code < HTTPStatus.INTERNAL_SERVER_ERROR and error.code not in _WORTH_RETRYING:
            raise InputError(f"cannot download: {answer}", hint=_MIRROR_HINT) from error
        raise _Interrupted(answer) from error
    except (OSError, http.client.HTTPException, ValueError) as error:
        cause = getattr(error, "reason", error) if isinstance(error, urllib.error.URLError) else error
        if isinstance(cause, ssl.SSLCertVerificationError):
            hint = (
                "spio never skips this check; name a mirror in SPIO_COLLECTION_URL, or a certificate in SSL_CERT_FILE"
            )
            raise InputError(f"the server's certificate is not trusted: {cause.verify_message}", hint=hint) from error
        raise _Interrupted(str(cause) or type(cause).__name__) from error


def _empty(file: BinaryIO) -> None:
    file.seek(0)
    file.truncate()
