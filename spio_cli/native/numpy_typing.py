"""Put off NumPy's type aliases in a command-line run. A library caller's process is left as it is.

NumPy builds all of them when it is imported, only so that `linalg` can annotate its results with `NDArray`. That takes
a tenth of a small conversion. A stand-in answers that one request, and gives way to the real module for any other.
"""

import os
import sys
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

_ALIASES = "numpy._typing"


class _StandIn(ModuleType):
    def __getattr__(self, name: str) -> object:
        if sys.modules.get(_ALIASES) is self:
            del sys.modules[_ALIASES]
            if name == "NDArray":
                self.NDArray = list  # any class that takes a subscript will do
                return self.NDArray
        return getattr(import_module(_ALIASES), name)


def put_off_aliases() -> None:
    numpy = None if "numpy" in sys.modules else find_spec("numpy")
    if numpy and numpy.origin:
        stand_in = sys.modules[_ALIASES] = _StandIn(_ALIASES)
        stand_in.__path__ = [os.path.join(os.path.dirname(numpy.origin), "_typing")]
