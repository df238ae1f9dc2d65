"""What `spio fetch` does for one matrix: skip it, or download it and perhaps convert it."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from spio_cli.collection.suitesparse.fetching import fetch_archive, turn_at
from spio_cli.collection.suitesparse.index import Listing
from spio_cli.collection.suitesparse.transfer import Site
from spio_cli.core.context import Context
from spio_cli.core.findings import Finding
from spio_cli.files import replacing
from spio_cli.saving.report import Conversion

_ENDING = ".tar.gz"


class Converter(NamedTuple):
    ending: str
    convert: Callable[[str, str], Conversion]

    def output_for(self, archive: str) -> str:
        return archive.removesuffix(_ENDING) + self.ending


@dataclass(frozen=True)
class Arrival:
    """Its fields are the keys of the JSON."""

    name: str
    output: str
    skipped: bool
    file_bytes: int | None = None
    conversion: Conversion | None = None
    notices: list[Finding] = field(default_factory=list)


def archive_path(listing: Listing, folder: str) -> str:
    """In a folder for its group, since some names occur in several."""
    return os.path.join(folder, listing.group, listing.name + _ENDING)


def bring(listing: Listing, site: Site, folder: str, converter: Converter | None, context: Context) -> Arrival:
    """With a converter, an archive that was downloaded just for it is removed once it has been converted."""
    archive = archive_path(listing, folder)
    output = converter.output_for(archive) if converter else archive
    if not os.path.exists(output):
        with turn_at(archive, context):
            if not os.path.exists(output):  # another run may have been first
                return _brought(listing, site, archive, converter, context)
    return Arrival(listing.full_name, output, skipped=True)


def _brought(listing: Listing, site: Site, archive: str, converter: Converter | None, context: Context) -> Arrival:
    is_new = not os.path.exists(archive)
    if is_new:
        fetch_archive(listing, site, archive, context)
    if converter is None:
        size = os.path.getsize(archive)
        return Arrival(listing.full_name, archive, skipped=False, file_bytes=size, notices=context.findings.all())
    conversion = converter.convert(archive, converter.output_for(archive))
    if is_new:
        with replacing.reported(archive):
            os.unlink(archive)
    return Arrival(
        name=listing.full_name,
        output=conversion.output,
        skipped=False,
        file_bytes=conversion.file_bytes,
        conversion=replace(conversion, notices=[]),
        notices=conversion.notices,
    )
