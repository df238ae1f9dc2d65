"""The commands and their options, as the generators need them."""

from typing import NamedTuple

import click

from spio_cli.commands.main import COMMANDS, spio


class Option(NamedTuple):
    names: list[str]
    value: str | None  # what it takes, as help shows it
    choices: list[str]
    path: str | None  # "file" or "folder"
    repeats: bool
    help: str
    group: str


class Command(NamedTuple):
    name: str
    summary: str
    description: str
    arguments: str
    argument_choices: list[str]
    takes_files: bool
    options: list[Option]
    examples: list[tuple[str, str]]


def _choices(parameter: click.Parameter) -> list[str]:
    return [str(choice) for choice in getattr(parameter.type, "choices", ())]


def _option(option: click.Option, group: str, context: click.Context) -> Option:
    is_path = isinstance(option.type, click.Path)
    return Option(
        sorted(option.opts, key=lambda name: name.startswith("--")),
        None if option.is_flag else option.make_metavar(context).strip("[]"),
        _choices(option),
        ("file" if option.type.file_okay else "folder") if is_path else None,
        option.multiple,
        option.help or "",
        group,
    )


def commands() -> list[Command]:
    root = click.Context(spio, info_name="spio", **spio.context_settings)
    found = []
    for name in COMMANDS:
        command = spio.get_command(root, name)
        context = click.Context(command, root, name)
        arguments = [parameter for parameter in command.params if isinstance(parameter, click.Argument)]
        groups = command.option_groups(context)
        found.append(
            Command(
                name,
                command.short_help,
                command.help,
                " ".join(argument.make_metavar(context) for argument in arguments),
                [choice for argument in arguments for choice in _choices(argument)],
                any(isinstance(argument.type, click.Path) for argument in arguments),
                [_option(option, group, context) for group, options in groups.items() for option in options],
                list(command.examples),
            )
        )
    return found
