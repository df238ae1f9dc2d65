"""Find the backends. Nothing is imported until it is asked for, and a plugin's failure stays its own."""

from importlib.metadata import EntryPoint, entry_points
from typing import NamedTuple

from spio_cli.bench import plugin_files
from spio_cli.bench.protocol import Backend, Device, Unavailable
from spio_cli.core.errors import RequestError

GROUP = "spio.backends"
BUILT_IN = ("cpu", "scipy", "cuda", "cusparse")
# On each device: spio's own kernels, or else the library's.
_DEFAULTS = (("cpu", "scipy"), ("cuda", "cusparse"))


class Loaded(NamedTuple):
    name: str
    backend: Backend
    device: Device


def declared() -> dict[str, EntryPoint]:
    """The built-in backends are there even in a checkout that is not installed, and no plugin can take their names."""
    found = {name: EntryPoint(name, f"spio_cli.bench.backends.{name}:backend", GROUP) for name in BUILT_IN}
    for point in entry_points(group=GROUP):
        found.setdefault(point.name, point)
    return found


def load(name: str) -> Loaded:
    """`name` is that of an entry point, or else the path of a Python file."""
    points = declared()
    is_file = name not in points and name.endswith(".py")
    if is_file:
        name = plugin_files.checked_name(name)
    elif name not in points:
        hint = f"installed are {', '.join(points)}; the name of a plugin's file must end in .py"
        raise RequestError(f"there is no backend {name!r}", hint=hint)
    try:
        backend = plugin_files.backend_in(name) if is_file else points[name].load()
        if not isinstance(backend, Backend):
            what = "its variable `backend`" if is_file else points[name].value
            raise TypeError(f"{what} is not an instance of spio_cli.bench.protocol.Backend")
        if not isinstance(device := backend.device(), Device):
            raise TypeError("device() did not return a Device")
        backend.methods("spmv", False)
    except Unavailable as error:
        raise RequestError(f"the backend {name} cannot run: {error}", hint=error.hint) from error
    except (Exception, SystemExit) as error:
        raise RequestError(f"the backend {name} is broken: {plugin_files.described(error, name)}") from error
    return Loaded(name, backend, device)


def defaults(op: str, transpose: bool) -> list[Loaded]:
    chosen = []
    for names in _DEFAULTS:
        for name in names:
            try:
                loaded = load(name)
            except RequestError:
                break
            if loaded.backend.methods(op, transpose):
                chosen.append(loaded)
                break
    return chosen
