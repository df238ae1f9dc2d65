"""The two help pages of a command, and choices that suggest the nearest one."""

import inspect
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import click

Decorator = Callable[[Any], Any]

_SHORT_EXAMPLES = 4
_FLAG_COLUMN = 26


class GroupedOption(click.Option):
    def __init__(self, *arguments: Any, group: str, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.group = group

    def get_help_record(self, ctx: click.Context) -> tuple[str, str] | None:
        """Without click's notes in brackets, such as [x>=1]."""
        record = super().get_help_record(ctx)
        return record and (record[0], self.help or "")


class _Formatter(click.HelpFormatter):
    def write_dl(self, rows: Iterable[tuple[str, str]], col_max: int = _FLAG_COLUMN, col_spacing: int = 2) -> None:
        """No line ends inside a flag or a value: each hyphen is out of the way while the text is wrapped."""
        start = len(self.buffer)
        super().write_dl([(term, text.replace("-", "\0")) for term, text in rows], col_max, col_spacing)
        self.buffer[start:] = [piece.replace("\0", "-") for piece in self.buffer[start:]]


class _Context(click.Context):
    formatter_class = _Formatter


class WithExamples(click.Command):
    """`examples` are pairs of a purpose and a command line."""

    def __init__(self, *arguments: Any, examples: Sequence[tuple[str, str]] = (), **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.examples = examples

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        _write_examples(formatter, self.examples)


class Command(WithExamples):
    """`-h` gives the first paragraph, the `common` flags and the first examples, on one screen. `--help` gives all."""

    context_class = _Context

    def __init__(self, *arguments: Any, common: Sequence[str] = (), **keywords: Any) -> None:
        super().__init__(*arguments, add_help_option=False, **keywords)
        self.common = common
        self.params += [
            _help_option("-h", self.short_page, "Show the common options and exit."),
            _help_option("--help", self.get_help, "Show all options and exit."),
        ]

    def option_groups(self, ctx: click.Context) -> dict[str, list[click.Option]]:
        groups: dict[str, list[click.Option]] = {}
        for option in self.params:
            if isinstance(option, GroupedOption):
                groups.setdefault(option.group, []).append(option)
        return groups

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, options in self.option_groups(ctx).items():
            with formatter.section(title):
                formatter.write_dl([record for option in options if (record := option.get_help_record(ctx))])

    def short_page(self, ctx: click.Context) -> str:
        formatter = ctx.make_formatter()
        self.format_usage(ctx, formatter)
        formatter.write_paragraph()
        with formatter.indentation():
            formatter.write_text(inspect.cleandoc(self.help or "").partition("\n\n")[0])
        _write_examples(formatter, self.examples[:_SHORT_EXAMPLES])
        by_flag = {flag: option for option in self.params for flag in option.opts}
        records = [by_flag[flag].get_help_record(ctx) for flag in (*self.common, "--help")]
        with formatter.section("Common options"):
            formatter.write_dl([(term, _first_sentence(text)) for term, text in filter(None, records)])
        return formatter.getvalue().rstrip("\n")


def _help_option(flag: str, page: Callable[[click.Context], str], purpose: str) -> click.Option:
    def show(context: click.Context, _option: click.Parameter, is_given: bool) -> None:
        if is_given:
            click.echo(page(context))
            context.exit()

    details: dict[str, Any] = {"is_flag": True, "is_eager": True, "expose_value": False}
    return GroupedOption([flag], group="Help", callback=show, help=purpose, **details)


def _write_examples(formatter: click.HelpFormatter, examples: Sequence[tuple[str, str]]) -> None:
    with formatter.section("Examples"):
        for purpose, line in examples:
            formatter.write(f"  # {purpose}\n  {line}\n")


def _first_sentence(text: str) -> str:
    return re.split(r"(?<=\.) (?=[A-Z`])", text)[0]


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
