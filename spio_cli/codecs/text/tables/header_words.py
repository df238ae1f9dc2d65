"""What the names of a table's columns say about them."""

import re
from collections.abc import Sequence

PRINTED_SIZE = (
    r"^\s*(?:\w+ = )?(\d{1,18}) ?[x×] ?(\d{1,18}) (?:sparse Matrix of class|SparseMatrixCSC|sparse [\w ]*matrix)"
    r"(.*) (?:with |\()(\d{1,18}) "
)
"""What R, Julia and MATLAB print above a matrix's entries."""
OWN_START = rb"(?:spio_labels|source_name|row_name(?=.col_name))([,\t])"
"""How a header starts that spio wrote above labels, up to the first separator."""

# Where a name has words of several roles, the first role listed wins.
_WORDS = {
    "imaginary": "imag imaginary im",
    "time": "time timestamp date datetime ts unixts",
    "row": "row rows i user source src from u",
    "column": "col cols column columns j item movie product target tgt dst dest destination to",
    "value": "value values val weight weights w data entry real re coefficient rating count",
}
_ROLES = {word: role for role, words in _WORDS.items() for word in words.split()}
_LONE_WORDS = {"v": "v"} | dict.fromkeys(("id", "index", "key", "label", "type"), "label")
_TWO_KINDS = {"row", "rows", "i", "user"}
_IDS = {"id", "ids", "index", "idx", "key", "code", "entrez", "time", "timestamp", "date", "year", "start", "end"}
_NODE = r"(?i)(node|vertex|gene|protein|id|name|user|item)[ _]?([12ab])"


def roles_of(names: Sequence[str]) -> list[str | None]:
    """A lone v is a column in "u v", and a value in "i j v"."""
    roles = list(map(_role_of, names))
    pair = [re.fullmatch(_NODE, name) for name in names[:2]]
    if len(pair) == 2 and pair[0] and pair[1] and pair[0][1] == pair[1][1] and pair[0][2] != pair[1][2]:
        return ["row", "column", *(None if role in ("row", "column", "v") else role for role in roles[2:])]
    lone_v = "value" if "column" in roles else "column"
    return [lone_v if role == "v" else role for role in roles]


def nodes_in(names: Sequence[str]) -> tuple[int, int] | None:
    """The columns of the row and of the column, if the names show them."""
    roles = roles_of(names) if len(names) < 100 else []
    if not roles.count("row") == roles.count("column") == 1:
        return None
    nodes = roles.index("row"), roles.index("column")
    # Columns that are called A to J, or after the amino acids, have letters of nodes by chance.
    other_letters = sum(len(name) == 1 and role is None for name, role in zip(names, roles, strict=True))
    return None if other_letters > 2 and all(len(names[node]) == 1 for node in nodes) else nodes


def could_name_ids(name: str) -> bool:
    """Whether a column of this name may say which row it is, and hold no values."""
    words = _words_in(name)
    return bool(words) and words[-1] in _IDS


def shape_rule(row_name: str) -> str:
    """Sources and targets are the nodes of one graph. Rows and columns, or users and items, are two kinds of thing."""
    words = set(_words_in(row_name))
    is_graph = re.fullmatch(_NODE, row_name) or words.isdisjoint(_TWO_KINDS) or words & {"source", "src", "from"}
    return "square" if is_graph else "fit"


def _words_in(name: str) -> list[str]:
    return re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def _role_of(name: str) -> str | None:
    words = _words_in(name)
    if len(words) == 1 and words[0] in _LONE_WORDS:
        return _LONE_WORDS[words[0]]
    roles = {_ROLES.get(word) for word in words}
    if roles >= {"row", "column"}:  # source_item, or to_user
        return next(_ROLES[word] for word in words if _ROLES.get(word) in ("row", "column"))
    return next((role for role in _WORDS if role in roles), None)
