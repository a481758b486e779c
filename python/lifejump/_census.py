"""Soup searches.

Pickles name `Census` and its fields. So neither is ever renamed, and a field that is added comes
last and has a default.
"""

import json
import operator
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Literal, TypedDict

from ._core import _merge, _search
from ._errors import InputError
from ._results import CensusEntry


class Sampled(CensusEntry):
    """One kind of object, with up to ten soups that leave it. `sample` is the first of those."""

    sample: str
    samples: list[str]


class Unresolved(TypedDict):
    """A soup that has no census, and why."""

    pattern: str
    reason: str


@dataclass(frozen=True)
class Census:
    """What some soups leave. The fields are the keys of `lifejump analyze --total --json`.

    Censuses add with + and `sum`, in any order, to exactly the census of all their soups.
    `census["glider"]` and `census["xq4_153"]` are the number of that object.
    """

    patterns: int = 0
    rules: list[str] = field(default_factory=list)
    census: list[Sampled] = field(default_factory=list)
    unresolved: list[Unresolved] = field(default_factory=list)
    complete: bool = True

    @property
    def counts(self) -> dict[str, int]:
        """The number of each object by its apgcode, commonest first."""
        return {it["apgcode"]: it["count"] for it in self.census}

    @property
    def samples(self) -> dict[str, list[str]]:
        """For each apgcode, up to ten soups that leave it, as `Pattern` takes them."""
        return {it["apgcode"]: it["samples"] for it in self.census}

    def __getitem__(self, kind: str) -> int:
        if not isinstance(kind, str):
            raise TypeError("give the apgcode or the name of an object")
        return sum(it["count"] for it in self.census if kind in (it["apgcode"], it["name"]))

    def __contains__(self, kind: str) -> bool:
        return self[kind] > 0

    def __add__(self, other: "Census") -> "Census":
        if not isinstance(other, Census):
            return NotImplemented
        return _read(_merge([self.to_json(), other.to_json()]))

    def __radd__(self, zero: Literal[0]) -> "Census":
        return self if zero == 0 else NotImplemented

    def __repr__(self) -> str:
        kinds, open_ = len(self.census), len(self.unresolved)
        return f"<Census of {self.patterns} soups: {kinds} kinds of object, {open_} unresolved>"

    def retry(
        self,
        patience: float = 15,
        *,
        memory: int | str | None = None,
        timeout: float | None = None,
        threads: int | None = None,
    ) -> "Census":
        """The census after a new search of the unresolved soups, with so much work for each."""
        if len(self.rules) > 1:
            raise InputError("a retry needs a census whose patterns are under one rule")
        names, rule = [it["pattern"] for it in self.unresolved], next(iter(self.rules), None)
        again = _search(names, "empty", rule, None, patience, memory, timeout, threads)
        return replace(self, patterns=self.patterns - len(names), unresolved=[]) + _read(again)

    def to_json(self) -> str:
        """The text that `from_json` and `lifejump analyze --merge` read."""
        return json.dumps(asdict(self) | {"without_census": len(self.unresolved)})

    @staticmethod
    def from_json(text: str) -> "Census":
        """Reads what `to_json` or `lifejump analyze --total --json` wrote."""
        return _read(_merge([text]))


def _read(text: str) -> Census:
    total = json.loads(text)
    return Census(**{it.name: total[it.name] for it in fields(Census)})


def census(
    rule: str = "B3/S23",
    symmetry: str = "C1",
    prefix: str = "",
    seeds: Iterable[int] = range(1000),
    *,
    generations: int | None = None,
    patience: float | None = None,
    memory: int | str | None = None,
    timeout: float | None = None,
    threads: int | None = None,
) -> Census:
    """Searches Catagolue's soups: one for `prefix` followed by each of `seeds`.

    Each soup gets about half a second of counted work, or `patience` seconds, or as much as it
    takes to reach `generations`. `memory`, `timeout` and `threads` are for the whole search.
    """
    if ":" in prefix:
        raise InputError("a prefix has no colon")
    before = f"hashsoup:{symmetry}:{prefix}"
    names: tuple[str, int, int, int] | list[str]
    if isinstance(seeds, range):
        if max(abs(seeds.start), abs(seeds.stop), abs(seeds.step)) >= 2**62:
            raise InputError("a range of seeds stays below 2**62")
        names = (before, seeds.start, seeds.step, len(seeds))
    else:
        names = [f"{before}{operator.index(seed)}" for seed in seeds]
    example = f"{before}0"
    return _read(_search(names, example, rule, generations, patience, memory, timeout, threads))
