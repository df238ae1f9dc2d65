"""A file whose objects have been checked as stored, and is still open for what the options ask of them."""

from dataclasses import replace
from typing import NamedTuple

from spio_cli.assembly.assemble import assemble
from spio_cli.codecs.objects import StoredObject
from spio_cli.core.context import Context
from spio_cli.core.findings import Finding, Findings
from spio_cli.dataset.model import Dataset, Member
from spio_cli.matrix.matrix import Matrix


class Inspected(NamedTuple):
    dataset: Dataset
    picked: Member | None  # the object that the options judge, if there is one
    matrix: Matrix | None  # of that object, unless it is damaged
    sound: set[int]  # positions
    is_narrowed: bool  # to the picked object, by --object

    @property
    def objects(self) -> list[StoredObject]:
        assert self.dataset.contents
        return self.dataset.contents.objects

    def matrix_of(self, position: int, context: Context) -> Matrix | None:
        """None for a damaged object. The others are read again, so that they need not all fit in memory at once."""
        if self.picked and position == self.picked.position:
            return self.matrix
        if position not in self.sound:
            return None
        return assemble(self.objects[position], context.with_findings(Findings(thorough=True)))

    def labelled(self, findings: list[Finding], position: int) -> list[Finding]:
        if (self.picked and position == self.picked.position) or len(self.objects) == 1:
            return findings
        return [replace(finding, object=self.dataset.at(position).label) for finding in findings]
