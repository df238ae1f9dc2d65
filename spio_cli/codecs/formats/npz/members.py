"""The arrays of an npz."""

from functools import partial
from typing import Any

from spio_cli.codecs.beside import Extra
from spio_cli.codecs.binary.named_arrays import Arrays, NamedArray
from spio_cli.codecs.formats.npz.npy import Npy
from spio_cli.core.errors import InputError
from spio_cli.core.rules import Rule
from spio_cli.files.sources import Source
from spio_cli.files.zip_archive import Zip


class Members:
    """The arrays by name, each opened when it is first asked for."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._archive = Zip(source)
        self.opened: dict[str, Npy] = {}

    def names(self) -> list[str]:
        return [name.removesuffix(".npy") for name in self._archive.members if name.endswith(".npy")]

    def arrays(self) -> Arrays:
        def opened(name: str) -> Any:
            member = self[name]
            member.check()
            return member.flat(len(member.shape))

        numeric = (name for name in self.names() if self[name].dtype.kind not in "SU")
        return {name: NamedArray(self[name].shape, self[name].dtype, partial(opened, name)) for name in numeric}

    def unread(self) -> list[Extra]:
        """The members that no reader has asked for. Two of SciPy's only say what the others are."""
        read = {f"{name}.npy" for name in (*self.opened, "format", "_is_array")}
        left = [name for name in self._archive.members if name not in read]
        return [Extra(name.removesuffix(".npy"), "array" if name.endswith(".npy") else "member") for name in left]

    def __contains__(self, name: str) -> bool:
        return f"{name}.npy" in self._archive.members

    def __getitem__(self, name: str) -> Npy:
        if name not in self:
            hint = "an npz holds a matrix if scipy.sparse.save_npz or spio wrote it"
            raise InputError(f"there is no array {name!r}", rule=Rule.INVALID_HEADER, hint=hint)
        if name not in self.opened:
            self.opened[name] = Npy(self._source, self._archive, f"{name}.npy")
        return self.opened[name]
