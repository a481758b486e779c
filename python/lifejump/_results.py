"""Results that are plain data.

Pickles name these classes and their fields. So neither is ever renamed, and a field that is added
comes last and has a default.
"""

import json
from dataclasses import dataclass, fields
from decimal import Decimal
from typing import TYPE_CHECKING, Any, TypedDict

if TYPE_CHECKING:
    from ._core import Pattern

Bounds = tuple[int, int, int, int]


@dataclass(frozen=True)
class Match:
    """One copy: the needle advanced by `phase`, turned by `symmetry`, with its top left at x, y."""

    x: int
    y: int
    symmetry: str
    phase: int


@dataclass(frozen=True)
class Object:
    """A still life, oscillator or ship with its top left at x, y. It moves dx, dy in a period.

    Ships of one kind and direction follow the same path if they have the same `lane`, as many
    generations apart as their `timing`s. `pattern` has its cells, in place.
    """

    apgcode: str
    name: str | None
    x: int
    y: int
    period: int
    dx: int
    dy: int
    lane: int | None
    timing: int | None
    pattern: "Pattern"


@dataclass(frozen=True)
class Sample:
    """One row of a series. `bounds` is (x, y, width, height), or None if no cell lives.

    With `background_alive`, as under B0, the row is about the dead cells.
    """

    generation: int
    population: int
    bounds: Bounds | None
    background_alive: bool = False


class RuleWithFile(str):
    """The name of a rule, which carries the text of the rule file that it stands for."""

    file: str


def rule_with_file(name: str, file: str) -> RuleWithFile:
    rule = RuleWithFile(name)
    rule.file = file
    return rule


class CensusEntry(TypedDict):
    """One kind of object, and how many of it there are."""

    apgcode: str
    name: str | None
    count: int


class Stream(TypedDict):
    """One object that a gun or a puffer makes in each period, as an `Object` at `generation`."""

    apgcode: str
    name: str | None
    x: int
    y: int
    period: int
    dx: int
    dy: int
    lane: int | None
    timing: int | None
    generation: int


class Emitted(Stream):
    """The `count` streams of one kind of object, with the fields of the first."""

    count: int
    streams: list[Stream]


@dataclass(frozen=True, repr=False)
class Analysis:
    """What becomes of a pattern. The fields are the keys of `lifejump analyze --json`.

    Those that do not apply are None, and every number is a number.
    """

    fate: str
    proven: bool
    population: int
    lifespan: int | None = None
    period: int | None = None
    dx: int | None = None
    dy: int | None = None
    speed: str | None = None
    min_population: int | None = None
    max_population: int | None = None
    heat: float | None = None
    bbox: dict[str, int] | None = None
    growth: dict[str, int] | None = None
    census: list[CensusEntry] | None = None
    emits: list[Emitted] | None = None
    searched: dict[str, Any] | None = None
    background: str | None = None
    rotor: int | None = None
    stator: int | None = None
    volatility: float | None = None
    strict_volatility: float | None = None
    mod: int | None = None
    symmetry: str | None = None
    min_rule: str | None = None
    max_rule: str | None = None

    def __repr__(self) -> str:
        known = (f"{key}={value!r}" for key, value in vars(self).items() if value is not None)
        return f"Analysis({', '.join(known)})"


def analysis_from_json(text: str) -> Analysis:
    def with_integers(entries: dict[str, Any]) -> dict[str, Any]:
        texts = {key: value for key, value in entries.items() if isinstance(value, str)}
        # `int` alone refuses a text of more than 4,300 digits.
        return entries | {k: int(Decimal(v)) for k, v in texts.items() if v.lstrip("-").isdigit()}

    verdict = json.loads(text, object_hook=with_integers)
    return Analysis(**{it.name: verdict[it.name] for it in fields(Analysis) if it.name in verdict})
