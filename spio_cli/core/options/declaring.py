"""An option is declared once. Its flag, its Python keyword, its checks and its help all come from that. No NumPy here.

An option that belongs to a command is an attribute of an `Options` class. One that belongs to a layout, a codec or a
transform stands in that thing's declaration, and reaches its functions as a keyword argument.
"""

from collections.abc import Iterable, Mapping
from copy import copy
from typing import Any, ClassVar, Generic, Self, TypeVar, overload

from spio_cli.core.errors import UsageError

Value = TypeVar("Value")


class Option(Generic[Value]):
    """The base of the kinds in `option_kinds`. In an `Options` class, it takes its name from its attribute."""

    annotation: str = "str"  # the keyword's type, for `scripts.generate`
    word_type: type = str  # what a word on the command line is turned into
    choices: tuple[Any, ...] = ()
    metavar: str | None = None
    repeats = False

    def __init__(
        self,
        help: str,
        *,
        name: str = "",
        section: str = "",
        default: Any = None,
        shown_default: str | None = None,
        flags: tuple[str, ...] = (),
        metavar: str | None = None,
    ) -> None:
        """`section` is a heading of --help. `flags` are for an option whose flag is not its name with dashes."""
        self.purpose = help
        self.shown_default = shown_default or default
        self.name = name
        self.section = section
        self.default = default
        self.metavar = metavar or self.metavar
        self._flags = flags

    @property
    def help(self) -> str:
        """It lists the choices, unless the purpose does, or they stand in the place of a metavar."""
        words = [str(choice) for choice in self.choices]
        is_listed = not self.metavar or all(word in self.purpose for word in words)
        choices = "" if is_listed else f"One of: {', '.join(words)}."
        default = f"Default: {self.shown_default}." if self.shown_default else ""
        return " ".join(filter(None, [self.purpose, choices, default]))

    def reworded(self, purpose: str | None = None, *, shown_default: str | None = None) -> Self:
        """For a command in which the usual words would speak of something that it lacks."""
        worded = copy(self)
        worded.purpose = purpose or self.purpose
        worded.shown_default = shown_default or self.shown_default
        return worded

    @property
    def flags(self) -> tuple[str, ...]:
        return self._flags or ("--" + self.name.replace("_", "-"),)

    @property
    def flag(self) -> str:
        return self.flags[0]

    def under(self, section: str) -> Self:
        """The option with this heading, unless it has one."""
        placed = copy(self)
        placed.section = self.section or section
        return placed

    def is_given(self, value: Any) -> bool:
        return _is_given(value)

    def from_words(self, words: tuple[str, ...]) -> Any:
        """The value for the words that a flag which `repeats` was given."""
        return words

    def checked(self, value: Any) -> Value:
        """A user's value in the form that the code expects, or a UsageError."""
        return value

    def refusal(self, wanted: str, value: object, hint: str | None = None) -> UsageError:
        return UsageError(f"{self.flag} takes {wanted}, not {value!r}", hint=hint)

    def words(self, value: Any) -> list[str]:
        """The command-line words that give this value."""
        return [self.flag, str(value)]

    def path_in(self, value: Any) -> str | None:
        """The file that a checked value names, if any."""
        return None

    def with_absolute_path(self, value: Any) -> Any:
        """The value as it must be given in another working folder."""
        return value

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    @overload
    def __get__(self, options: None, owner: type) -> Self: ...
    @overload
    def __get__(self, options: "Options", owner: type) -> Value: ...
    def __get__(self, options: "Options | None", owner: type) -> Any:
        return self if options is None else options.given.get(self.name, self.default)


class Options:
    """The values of a group of options. None, False and an empty list stand for one that was not given."""

    declared: ClassVar[dict[str, Option[Any]]]

    def __init_subclass__(cls, *, further: Iterable[Option[Any]] = ()) -> None:
        """`further` options join those that the class has as attributes."""
        own = [option for option in vars(cls).values() if isinstance(option, Option)]
        cls.declared = {option.name: option for option in (*own, *further)}

    def __init__(self, **values: Any) -> None:
        """The values are taken as they are. Those of a user go through `checked`."""
        refuse_unknown(values, type(self))
        self.given = {name: values[name] for name in self.declared if name in values and _is_given(values[name])}

    @classmethod
    def checked(cls, keywords: Mapping[str, Any]) -> Self:
        """This group's share of a user's keywords."""
        given = [name for name, option in cls.declared.items() if name in keywords and option.is_given(keywords[name])]
        return cls(**{name: cls.declared[name].checked(keywords[name]) for name in given})

    def replace(self, **values: Any) -> Self:
        return type(self)(**(self.given | values))

    def values_of(self, options: Iterable[Option[Any]]) -> dict[str, Any]:
        """The keyword arguments for a function that declared these options."""
        return {option.name: self.given.get(option.name, option.default) for option in options}

    def paths(self) -> list[str]:
        """The files that the given options name."""
        return list(filter(None, (self.declared[name].path_in(value) for name, value in self.given.items())))

    def words(self) -> list[str]:
        """The command-line words for all that is given."""
        return [word for name, value in self.given.items() for word in self.declared[name].words(value)]


def refuse_unknown(keywords: Iterable[str], *groups: type[Options]) -> None:
    if unknown := set(keywords).difference(*(group.declared for group in groups)):
        name = min(unknown)
        flag = "--" + name.replace("_", "-")
        meant = [each.name for group in groups for each in group.declared.values() if each.flag == flag]
        raise TypeError(f"unexpected keyword argument {name!r}" + (f"; did you mean {meant[0]!r}?" if meant else ""))


def with_absolute_paths(keywords: Mapping[str, Any], *groups: type[Options]) -> dict[str, Any]:
    declared = {name: option for group in groups for name, option in group.declared.items()}
    return {name: value and declared[name].with_absolute_path(value) for name, value in keywords.items()}


def _is_given(value: Any) -> bool:
    is_empty_list = isinstance(value, list | tuple) and not value
    return value is not None and value is not False and not is_empty_list
