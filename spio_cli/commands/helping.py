"""Help pages with options in groups and examples at the end, and choices that suggest the nearest one."""

from collections.abc import Callable, Sequence
from typing import Any

import click

Decorator = Callable[[Any], Any]


class GroupedOption(click.Option):
    def __init__(self, *arguments: Any, group: str, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.group = group


class WithExamples(click.Command):
    """`examples` are pairs of a purpose and a command line."""

    def __init__(self, *arguments: Any, examples: Sequence[tuple[str, str]] = (), **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.examples = examples

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        if self.examples:
            with formatter.section("Examples"):
                for purpose, line in self.examples:
                    formatter.write(f"  # {purpose}\n  {line}\n")


class Command(WithExamples):
    """`common` has the flags that most users want. They leave their groups and come first, in this order."""

    def __init__(self, *arguments: Any, common: Sequence[str] = (), **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.common = common

    def option_groups(self, ctx: click.Context) -> dict[str, list[click.Option]]:
        shown = [option for option in self.get_params(ctx) if isinstance(option, click.Option) and not option.hidden]
        by_flag = {flag: option for option in shown for flag in option.opts}
        common = [by_flag[flag] for flag in self.common]
        groups = {"Common options": common} if common else {}
        for option in shown:
            if option not in common:
                groups.setdefault(getattr(option, "group", "Reporting"), []).append(option)
        return groups

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, options in self.option_groups(ctx).items():
            with formatter.section(title):
                formatter.write_dl(
                    [record for option in options if (record := option.get_help_record(ctx))], col_max=26
                )


class Choice(click.Choice):  # type: ignore[type-arg]
    """`judge` gets a word that is not listed. It may accept it, or raise a UsageError that suggests a choice."""

    def __init__(self, choices: Sequence[Any], judge: Callable[[str], object]) -> None:
        super().__init__(choices)
        self._judge = judge

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        by_word = {str(choice): choice for choice in self.choices}
        if (word := str(value).lower()) in by_word:
            return by_word[word]
        self._judge(value)
        return value


def option(group: str, *names: str, **keywords: Any) -> Decorator:
    return click.option(*names, cls=GroupedOption, group=group, **keywords)


def together(*decorators: Decorator) -> Decorator:
    def decorate(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate
