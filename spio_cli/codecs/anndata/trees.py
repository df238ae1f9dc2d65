"""What AnnData needs of a container. Its nodes have `attrs`, and its arrays a `shape`, a `dtype` and slices."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import Any, Protocol

from spio_cli.core.arrays import Array, DType
from spio_cli.core.errors import InputError
from spio_cli.core.rules import Rule
from spio_cli.files.sources import Source
from spio_cli.layouts.shared.plan import Plan
from spio_cli.matrix.texts import Texts

KIND = "encoding-type"
VERSION = "encoding-version"
_VERSIONS = {"array": "0.2.0", "string-array": "0.2.0", "dataframe": "0.2.0", "categorical": "0.2.0"}


class Tree(Protocol):
    """A container that is read. Whatever hands out data has checked its size against the file."""

    source: Source

    def opened(self) -> AbstractContextManager[Any]:
        """The root. Its nodes are valid only inside."""

    def child(self, group: Any, name: str) -> Any:
        """None if `group` is none, or has no such member in this container."""

    def names(self, group: Any) -> list[str]: ...

    def is_group(self, node: Any) -> bool: ...

    def is_text(self, node: Any) -> bool: ...

    def word(self, node: Any, attribute: str) -> str | None: ...

    def texts(self, node: Any, what: str, count: int | None = None, field: str = "") -> Texts: ...

    def flat(self, node: Any, what: str) -> Any:
        """The numbers in C order, read when they are sliced, also after the tree is closed."""

    def block(self, node: Any, where: Any) -> Array | None:
        """A part of any array, with its text as `str`. None for an array that has not even a shape."""

    def stands_alone(self, node: Any) -> bool:
        """Whether a copy in another file would mean the same."""


class NewTree(Protocol):
    """A container that is written. Paths start at its root."""

    def group(self, path: str, attributes: Mapping[str, Any]) -> None: ...

    def array(self, path: str, attributes: Mapping[str, Any], shape: tuple[int, ...] | None, dtype: DType) -> Any:
        """Something to assign the blocks of a `Tree` to."""

    def texts(self, path: str, texts: Texts) -> None: ...

    def place(self, plan: Plan, paths: Mapping[str, str], attributes: Mapping[str, Any]) -> None:
        """Each of the plan's arrays goes to its path."""

    def copy_natively(self, node: Any, path: str) -> bool:
        """False if the node is of another kind of container."""


def marks(kind: str) -> dict[str, Any]:
    return {KIND: kind, VERSION: _VERSIONS.get(kind, "0.1.0")}


def at(tree: Tree, root: Any, path: str) -> Any:
    node = root
    for name in filter(None, path.split("/")):
        node = tree.child(node, name)
    return node


def items(tree: Tree, group: Any) -> dict[str, str]:
    """The member that holds each key of a dict. From anndata 0.14 on, they may be numbered."""
    if not tree.is_group(group):
        return {}
    keys = tree.child(group, "keys")
    if tree.word(group, KIND) != "dict" or tree.word(group, VERSION) in (None, "0.1.0") or keys is None:
        return {name: name for name in tree.names(group)}
    numbered = {key: f"item_{position}" for position, key in enumerate(tree.texts(keys, "the keys of a dict"))}
    if missing := [key for key, member in numbered.items() if tree.child(group, member) is None]:
        raise InputError(f"a dict lists the key {missing[0][:40]!r}, and has no item for it", rule=Rule.INVALID_HEADER)
    return numbered
