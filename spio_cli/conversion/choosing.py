"""Which of a file's objects a conversion takes."""

from typing import NamedTuple

from spio_cli.codecs.contents import Contents
from spio_cli.codecs.objects import StoredObject
from spio_cli.codecs.spec import CodecSpec
from spio_cli.core.findings import Findings
from spio_cli.core.units import listed


class Chosen(NamedTuple):
    main: list[StoredObject]  # the options apply to these
    companions: list[StoredObject]  # these are carried along


def choose(contents: Contents, wanted: str | int | None, codec: CodecSpec, findings: Findings) -> Chosen:
    """What `codec` has no room for is named in a notice."""
    if wanted is not None:
        return Chosen([contents.pick(wanted)], companions=[])
    if codec.several == "objects" and not contents.main_matrix():
        main = [stored for stored in contents.objects if not stored.header.is_vector] or contents.objects
    else:
        main = [contents.pick(None)]
    taken = set(main)
    companions: list[StoredObject] = []
    left: list[str] = []
    for position, stored in enumerate(contents.objects):
        if stored in taken:
            continue
        has_room = codec.several == "objects" or (codec.several == "vectors" and stored.header.layout == "dense")
        if has_room and codec.code.can_follow(main[0], stored, companions):
            companions.append(stored)
        else:
            left.append(stored.name or f"object {position}")
    if left:
        message = f"took {contents.label(main[0])}; {codec.name} has no room for {listed(left)}"
        findings.note("objects_left", message, hint="--object picks another")
    return Chosen(main, companions)
