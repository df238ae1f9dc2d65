"""Getting bytes over HTTP, with time-outs and retries, and going on where a transfer stopped."""

import http.client
import os
import re
import ssl
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from typing import Any, BinaryIO, NamedTuple
from urllib.parse import urlsplit

from spio_cli.core.context import Context
from spio_cli.core.errors import InputError, naming
from spio_cli.core.units import format_size
from spio_cli.core.version import __version__

TIMEOUT_SECONDS = 30
PAUSES_SECONDS = (0.5, 1, 2, 4)  # between attempts that bring nothing new
_LONGEST_PAUSE_SECONDS = 300  # that a server may ask for
_BLOCK_BYTES = 1 << 18
_WORTH_RETRYING = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)
_MIRROR_HINT = "try again later, or name a mirror in SPIO_COLLECTION_URL"
_CONTENT_RANGE = re.compile(r"bytes (?:(?P<start>\d{1,18})-\d+|\*)/(?:(?P<total>\d{1,18})|\*)")


class Site(NamedTuple):
    address: str
    allows_http: bool
    command: str  # the user's, for a hint that adds to it


@dataclass
class Download:
    """A file that may hold the start of the data already."""

    file: BinaryIO
    most_bytes: int
    version: str | None = None  # the server's mark of the data that it holds the start of
    remember: Callable[[str | None], None] = lambda version: None  # keeps that mark for a later run

    def restart(self, version: str | None = None) -> None:
        self.file.seek(0)
        self.file.truncate()
        self.version = version
        self.remember(version)


class _Interrupted(Exception):
    """Another attempt may do better."""

    def __init__(self, cause: str, pause: float = 0) -> None:
        super().__init__(cause)
        self.pause = pause  # as the server asks


class _Redirects(urllib.request.HTTPRedirectHandler):
    """Follows a redirection to HTTP or HTTPS alone. Without consent, a plain address is tried over HTTPS."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self.upgraded_host: str | None = None

    def redirect_request(self, request: Any, file: Any, code: int, message: str, headers: Any, address: str) -> Any:
        target = urlsplit(address)
        if target.scheme not in ("http", "https"):
            raise InputError(f"the server redirects to a {target.scheme} address", hint=_MIRROR_HINT)
        if target.scheme == "http" and not self._site.allows_http:
            self.upgraded_host = target.hostname
            address = target._replace(scheme="https", netloc=target.netloc.removesuffix(":80")).geturl()
        return super().redirect_request(request, file, code, message, headers, address)


def complete(download: Download, site: Site, path: str, context: Context) -> None:
    pauses = iter(PAUSES_SECONDS)
    furthest = download.file.seek(0, os.SEEK_END)
    with naming(site.address + path):
        while True:
            try:
                _attempt(download, site, path, context)
                return
            except _Interrupted as interruption:
                if download.file.tell() > furthest:
                    furthest = download.file.tell()
                    pauses = iter(PAUSES_SECONDS)
                elif (pause := next(pauses, None)) is not None:
                    time.sleep(max(pause, interruption.pause))
                else:
                    raise InputError(f"cannot download: {interruption}", hint=_MIRROR_HINT) from interruption


def _attempt(download: Download, site: Site, path: str, context: Context) -> None:
    file = download.file
    headers = {"User-Agent": f"spio/{__version__}"}
    if file.tell():
        headers["Range"] = f"bytes={file.tell()}-"
        if download.version:
            headers["If-Range"] = download.version
    with _response(site, urllib.request.Request(site.address + path, headers=headers)) as response:
        part = _CONTENT_RANGE.fullmatch(response.headers.get("Content-Range", ""))
        total = int(part["total"]) if part and part["total"] else None
        if response.status == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            # Nothing follows what has arrived. If the server does not say how much it has, the file's check decides.
            if file.tell() and total in (None, file.tell()):
                return
            if total is not None and total < file.tell():
                download.restart()
            raise _Interrupted(f"the server answers {response.status} {response.reason}")
        if response.status != HTTPStatus.PARTIAL_CONTENT:
            download.restart(_version_in(response.headers))
        elif not part or part["start"] != str(file.tell()):
            download.restart()
            raise _Interrupted("the server sent another part than the one asked for")
        if total is None and response.length is not None:
            total = file.tell() + response.length
        _receive(response, download, total, context)
    if total is not None and file.tell() < total:
        raise _Interrupted(f"the connection closed after {file.tell():,} of {total:,} bytes")


def _receive(response: Any, download: Download, total: int | None, context: Context) -> None:
    while True:
        with _failures():
            block = response.read1(_BLOCK_BYTES)
        if not block:
            return
        download.file.write(block)
        if download.file.tell() > download.most_bytes:
            download.restart()
            raise InputError(f"the server sends more than {format_size(download.most_bytes)}", hint=_MIRROR_HINT)
        context.progress("downloading", download.file.tell(), total)


def _version_in(headers: Any) -> str | None:
    """If-Range takes no weak tag."""
    tag = headers.get("ETag", "")
    version = tag if tag.startswith('"') else headers.get("Last-Modified", "")
    return version if version and version.isascii() and version.isprintable() else None


def _response(site: Site, request: urllib.request.Request) -> Any:
    """One with data, or one that says that there is no more."""
    redirects = _Redirects(site)
    is_busy = False
    try:
        with _failures():
            try:
                return urllib.request.build_opener(redirects).open(request, timeout=TIMEOUT_SECONDS)
            except urllib.error.HTTPError as error:
                if error.code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                    return error
                is_busy = error.code in _WORTH_RETRYING or "Retry-After" in error.headers
                raise _refusal(error) from error
    except (_Interrupted, InputError) as error:
        if redirects.upgraded_host is None or is_busy:
            raise
        cause = error.message if isinstance(error, InputError) else error
        raise InputError(
            f"the server redirects to plain HTTP at {redirects.upgraded_host}, and HTTPS fails there: {cause}",
            hint=f"to accept files that anyone on the way could change, run: {site.command} --allow-http",
        ) from error


def _refusal(error: urllib.error.HTTPError) -> Exception:
    error.close()
    answer = f"the server answers {error.code} {error.reason}"
    if error.code < HTTPStatus.INTERNAL_SERVER_ERROR and error.code not in _WORTH_RETRYING:
        return InputError(f"cannot download: {answer}", hint=_MIRROR_HINT)
    pause = _seconds_until(error.headers.get("Retry-After", "").strip())
    if pause > _LONGEST_PAUSE_SECONDS:
        return InputError(f"cannot download: {answer}, and asks to wait {pause:,.0f} seconds", hint=_MIRROR_HINT)
    return _Interrupted(answer, pause)


def _seconds_until(retry_after: str) -> float:
    """It is a number of seconds, or a date."""
    with suppress(ValueError, OverflowError):
        return (
            float(retry_after)
            if retry_after.isdigit()
            else parsedate_to_datetime(retry_after).timestamp() - time.time()
        )
    return 0


@contextmanager
def _failures() -> Iterator[None]:
    """Around the network's calls alone, so that a full disk is not taken for a bad connection."""
    try:
        yield
    except InputError:
        raise
    except (OSError, http.client.HTTPException, ValueError) as error:
        cause = getattr(error, "reason", error) if isinstance(error, urllib.error.URLError) else error
        if isinstance(cause, ssl.SSLCertVerificationError):
            hint = (
                "spio never skips this check; name a mirror in SPIO_COLLECTION_URL, or a certificate in SSL_CERT_FILE"
            )
            raise InputError(f"the server's certificate is not trusted: {cause.verify_message}", hint=hint) from error
        raise _Interrupted(str(cause) or type(cause).__name__) from error
