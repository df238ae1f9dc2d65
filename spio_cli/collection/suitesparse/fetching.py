"""One matrix of the collection into a folder. It takes its name only after it has been checked."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from urllib.parse import urlsplit

from spio_cli.codecs.opening import open_input
from spio_cli.codecs.options import ReadOptions
from spio_cli.collection.suitesparse.index import Listing, parse_index
from spio_cli.collection.suitesparse.transfer import Download, Site, complete
from spio_cli.core.context import Context
from spio_cli.core.errors import InputError, UsageError
from spio_cli.core.findings import Findings
from spio_cli.files import replacing
from spio_cli.files.locks import locked

_USUAL_ADDRESS = "https://sparse.tamu.edu"
_INDEX = "/files/ssstats.csv"
_VERSION_BYTES = 1024
_MOST_INDEX_BYTES = 1 << 24
# An archive may hold further matrices and vectors, so its size is bounded only loosely.
_FREE_BYTES = 1 << 32
_MOST_BYTES_AN_ENTRY = 256


def chosen_site(*, allows_http: bool, command: str) -> Site:
    """To name a mirror that starts with http:// is to allow that."""
    address = os.environ.get("SPIO_COLLECTION_URL") or _USUAL_ADDRESS
    with suppress(ValueError):
        if urlsplit(address).scheme in ("http", "https") and urlsplit(address).hostname:
            return Site(address.rstrip("/"), allows_http or urlsplit(address).scheme == "http", command)
    raise UsageError(f"SPIO_COLLECTION_URL must be an address that starts with http:// or https://, not {address!r}")


def fetch_index(site: Site, context: Context) -> list[Listing]:
    data = io.BytesIO()
    complete(Download(data, _MOST_INDEX_BYTES), site, _INDEX, context)
    return parse_index(data.getvalue(), site.address + _INDEX)


@contextmanager
def turn_at(archive: str, context: Context) -> Iterator[None]:
    """One run at a time may download an archive, read it and remove it."""
    with replacing.reported(archive):
        os.makedirs(os.path.dirname(archive), exist_ok=True)
    with locked(archive, context.findings):
        yield


def fetch_archive(listing: Listing, site: Site, path: str, context: Context) -> None:
    """During the run's turn. What has arrived waits in a hidden file, from which a later run goes on."""
    folder, name = os.path.split(path)
    unfinished = os.path.join(folder, f".{name}.part")
    version_file = os.path.join(folder, f".{name}.version")
    most_bytes = _FREE_BYTES + _MOST_BYTES_AN_ENTRY * listing.nnz
    with replacing.reported(path):
        with open(unfinished, "a+b", buffering=0, opener=_without_links) as file:
            download = Download(file, most_bytes, _version_in(version_file), partial(_keep_version, version_file))
            try:
                _complete_and_check(download, listing, site, context)
            except BaseException:
                if not file.tell():
                    os.unlink(unfinished)
                    _keep_version(version_file, None)
                raise
            # A later run trusts the name, so the bytes must be on the disk before it is.
            os.fsync(file.fileno())
        os.replace(unfinished, path)
        _keep_version(version_file, None)
        _sync_folder(folder)


def _complete_and_check(download: Download, listing: Listing, site: Site, context: Context) -> None:
    """A download that fails its check is emptied."""
    path = f"/MM/{listing.full_name}.tar.gz"
    # What an earlier run left may be the start of an older file, so it gets a second attempt.
    attempts = 2 if download.file.tell() else 1
    for _ in range(attempts):
        complete(download, site, path, context)
        fault = _fault_in(download.file.name, listing, context)
        if fault is None:
            return
        download.restart()
    hint = "it was discarded; try again later, or name a mirror in SPIO_COLLECTION_URL"
    raise InputError(f"the download is not {listing.full_name}: {fault}", file=site.address + path, hint=hint)


def _version_in(path: str) -> str | None:
    with suppress(OSError, ValueError), open(path, encoding="ascii", opener=_without_links) as file:
        return file.readline(_VERSION_BYTES).strip() or None
    return None


def _keep_version(path: str, version: str | None) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)
    if version:
        with open(path, "x", encoding="ascii") as file:
            file.write(version)


def _sync_folder(folder: str) -> None:
    with suppress(OSError):  # some systems can neither open nor sync a folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _without_links(path: str, flags: int) -> int:
    return os.open(path, flags | getattr(os, "O_NOFOLLOW", 0), 0o666)


def _fault_in(path: str, listing: Listing, context: Context) -> str | None:
    """Listing the archive unpacks all of it, which checks gzip's checksum."""
    try:
        with open_input(path, ReadOptions(), context.with_findings(Findings()), headers_only=True) as contents:
            main = contents.main_matrix()
            if contents.codec.name != "tar" or contents.source.compression != "gzip":
                return "it is no gzipped tar file"
    except InputError as error:
        return error.message
    if main is None or main.name != listing.name:
        return f"it holds no {listing.name}/{listing.name}.mtx"
    if main.header.shape != (listing.rows, listing.cols):
        found = " × ".join(f"{side:,}" for side in main.header.shape or ())
        return f"it is {found}, and the index says {listing.rows:,} × {listing.cols:,}"
    return None
