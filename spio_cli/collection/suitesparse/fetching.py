"""One matrix of the collection into a folder. It takes its name only after it has been checked."""

import io
import os
from contextlib import suppress
from urllib.parse import urlsplit

from spio_cli.codecs.opening import open_input
from spio_cli.codecs.options import ReadOptions
from spio_cli.collection.suitesparse.index import Listing, parse_index
from spio_cli.collection.suitesparse.transfer import download
from spio_cli.core.context import Context
from spio_cli.core.errors import InputError, UsageError
from spio_cli.core.findings import Findings
from spio_cli.files import replacing
from spio_cli.files.locks import locked

_USUAL_ADDRESS = "https://sparse.tamu.edu"
_MOST_INDEX_BYTES = 1 << 24
# An archive may hold further matrices and vectors, so its size is bounded only loosely.
_FREE_BYTES = 1 << 32
_MOST_BYTES_AN_ENTRY = 256


def site() -> str:
    address = os.environ.get("SPIO_COLLECTION_URL") or _USUAL_ADDRESS
    with suppress(ValueError):
        if urlsplit(address).scheme in ("http", "https") and urlsplit(address).hostname:
            return address.rstrip("/")
    raise UsageError(f"SPIO_COLLECTION_URL must be an address that starts with http:// or https://, not {address!r}")


def fetch_index(context: Context) -> list[Listing]:
    address = f"{site()}/files/ssstats.csv"
    data = io.BytesIO()
    download(address, data, context, most_bytes=_MOST_INDEX_BYTES)
    return parse_index(data.getvalue(), address)


def fetch_archive(listing: Listing, path: str, context: Context) -> bool:
    """False if another run was first. What has arrived waits in a hidden file, from which a later run goes on."""
    folder, name = os.path.split(path)
    unfinished = os.path.join(folder, f".{name}.part")
    with replacing.reported(path):
        os.makedirs(folder, exist_ok=True)
        with locked(path, context.findings):
            if os.path.exists(path):
                return False
            try:
                _complete(listing, unfinished, context)
            except BaseException:
                if os.path.isfile(unfinished) and not os.path.getsize(unfinished):
                    os.unlink(unfinished)
                raise
            os.replace(unfinished, path)
    return True


def _complete(listing: Listing, unfinished: str, context: Context) -> None:
    """A download that fails its check is emptied."""
    address = f"{site()}/MM/{listing.full_name}.tar.gz"
    most_bytes = _FREE_BYTES + _MOST_BYTES_AN_ENTRY * listing.nnz
    with open(unfinished, "a+b", buffering=0, opener=_without_links) as file:
        # What an earlier run left may be the start of an older file, so it gets a second attempt.
        attempts = 2 if file.tell() else 1
        for _ in range(attempts):
            download(address, file, context, most_bytes=most_bytes)
            fault = _fault_in(unfinished, listing, context)
            if fault is None:
                return
            file.truncate(0)
    hint = "it was discarded; try again later, or name a mirror in SPIO_COLLECTION_URL"
    raise InputError(f"the download is not {listing.full_name}: {fault}", file=address, hint=hint)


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
