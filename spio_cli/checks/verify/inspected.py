"""A file whose objects have been checked as stored, and is still open for what the options ask of them."""

from dataclasses import replace
from typing import NamedTuple

from spio_cli.assembly.assemble import assemble
from spio_cli.codecs.contents import Contents
from spio_cli.codecs.objects import StoredObject
from spio_cli.core.context import Context
from spio_cli.core.findings import Finding, Findings
from spio_cli.matrix.matrix import Matrix


class Inspected(NamedTuple):
    contents: Contents
    picked: StoredObject | None  # the object that the options judge, if there is one
    matrix: Matrix | None  # of that object, unless it is damaged
    sound: set[StoredObject]
    is_narrowed: bool  # to the picked object, by --object

    def matrix_of(self, stored: StoredObject, context: Context) -> Matrix | None:
        """None for a damaged object. The others are read again, so that they need not all fit in memory at once."""
        if stored is self.picked:
            return self.matrix
        if stored not in self.sound:
            return None
        return assemble(stored, context.with_findings(Findings(thorough=True)))

    def labelled(self, findings: list[Finding], stored: StoredObject) -> list[Finding]:
        if stored is self.picked or len(self.contents.objects) == 1:
            return findings
        return [replace(finding, object=self.contents.label(stored)) for finding in findings]
