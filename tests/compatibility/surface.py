"""Everything that scripts and programs can depend on, as names."""

import dataclasses
import typing
from pathlib import Path

import spio_cli
from scripts.interface import commands
from spio_cli.checks.verify.rules import RULES
from spio_cli.codecs.registry import CODECS
from spio_cli.core.options import keywords
from tests.support import ROOT


def dotted(value, prefix=""):
    if isinstance(value, list):
        return {key for part in value for key in dotted(part, prefix)}
    if isinstance(value, dict):
        return {key for name, part in value.items() for key in {prefix + name, *dotted(part, f"{prefix}{name}.")}}
    return set()


def json_keys(spio):
    heat = ROOT / "examples" / "heat.mtx"
    Path("twice.mtx").write_text("%%MatrixMarket matrix coordinate real general\n101 101 2\n1 1 1\n1 1 2\n")
    Path("labelled.csv").write_text(",a,b\nc,1,2\nd,3,4\n")
    Path("ones.txt").write_text("1\n" * 101)
    runs = {
        "convert": [
            ["twice.mtx", "keys.rsio", "--format", "hyb"],
            ["twice.mtx", "keys.npz", "--parts", "2"],
            ["twice.mtx", "--out-dir", ".", "--to", "mtx", "--skip-existing"],
        ],
        "info": [[heat], [heat, "--entries", "0,0"], ["missing"], [heat, "--solver"], ["labelled.csv"]],
        "verify": [
            ["twice.mtx", "--against", heat],
            [heat, "--for", "ilu0"],
            [heat, "--solution", "ones.txt", "--rhs", "ones.txt"],
        ],
        "diff": [["twice.mtx", heat]],
        "solve": [[heat]],
        "codecs": [[]],
        "bench": [[heat, "--backend", "scipy", "--format", "csr"]],
    }
    return {
        name: sorted(dotted([spio(name, *arguments, "--json", code=None).records for arguments in lines]))
        for name, lines in runs.items()
    }


def surface(spio):
    found = {f"keys of {name}": keys for name, keys in json_keys(spio).items()}
    for command in commands():
        found[f"flags of {command.name}"] = (
            sorted(
                f"{name} {choice}".strip()
                for option in command.options
                for name in option.names
                for choice in option.choices or [""]
            )
            + command.argument_choices
        )
    for name in spio_cli.__all__:
        public = getattr(spio_cli, name)
        if dataclasses.is_dataclass(public):
            found[f"fields of {name}"] = [field.name for field in dataclasses.fields(public)]
        if hasattr(public, "exit_code"):
            found[f"exit code of {name}"] = [public.exit_code]
    for function in ("read", "write", "convert", "info", "verify", "diff", "generate", "join", "solve"):
        found[f"keywords of {function}"] = sorted(
            typing.get_type_hints(getattr(keywords, f"{function.title()}Keywords"))
        )
    extensions = [f"{extension} {codec.name}" for codec in CODECS.values() for extension in codec.extensions]
    return found | {"public names": spio_cli.__all__, "rules": sorted(RULES), "extensions": extensions}
