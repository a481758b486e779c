from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from os import PathLike
from typing import Literal, TypeAlias, final

import numpy as np
from numpy.typing import ArrayLike, NDArray
from typing_extensions import Unpack

from ._images import Image, Options, SaveOptions
from ._results import Analysis, Bounds, Match, Object, Sample
from ._viewer import Viewer

_Pair: TypeAlias = Sequence[int]
_Rect: TypeAlias = Sequence[int]
_Memory: TypeAlias = int | str | None
_Progress: TypeAlias = Callable[[int], object] | None

__all__ = ["Pattern", "load", "_restore", "_merge", "_search", "Universe", "_Server", "__version__"]
__version__: str

@final
class Pattern:
    def __new__(
        cls,
        text: str = "empty",
        *,
        rule: str | None = None,
        torus: _Pair | None = None,
        marks: bool | None = None,
        wrap: bool = False,
        lenient: bool = False,
        first: bool = False,
    ) -> Pattern: ...
    @staticmethod
    def from_cells(
        cells: NDArray[np.integer] | Iterable[Sequence[int]],
        *,
        rule: str | None = None,
        torus: _Pair | None = None,
        marks: bool | None = None,
        wrap: bool = False,
    ) -> Pattern: ...
    @staticmethod
    def from_array(
        array: ArrayLike,
        origin: _Pair | None = None,
        *,
        rule: str | None = None,
        torus: _Pair | None = None,
        marks: bool | None = None,
        wrap: bool = False,
    ) -> Pattern: ...
    @property
    def population(self) -> int: ...
    @property
    def differing(self) -> int: ...
    @property
    def population_by_state(self) -> dict[int, int]: ...
    @property
    def generation(self) -> int: ...
    @property
    def rule(self) -> str: ...
    @property
    def states(self) -> int: ...
    @property
    def grid(self) -> str | None: ...
    @property
    def background_alive(self) -> bool: ...
    @property
    def digest(self) -> str: ...
    @property
    def bounds(self) -> Bounds | None: ...
    @property
    def apgcode(self) -> str: ...
    @property
    def period(self) -> int: ...
    @property
    def displacement(self) -> tuple[int, int]: ...
    def advance(
        self,
        generations: int,
        *,
        memory: _Memory = None,
        timeout: float | None = None,
        threads: int | None = None,
        progress: _Progress = None,
    ) -> Pattern: ...
    def population_after(
        self,
        generations: int,
        rect: _Rect | None = None,
        *,
        memory: _Memory = None,
        timeout: float | None = None,
        threads: int | None = None,
    ) -> int: ...
    def window_after(
        self,
        generations: int,
        rect: _Rect,
        *,
        memory: _Memory = None,
        timeout: float | None = None,
        threads: int | None = None,
    ) -> Pattern: ...
    def envelope(
        self,
        generations: int,
        *,
        memory: _Memory = None,
        timeout: float | None = None,
        threads: int | None = None,
        progress: _Progress = None,
    ) -> Pattern: ...
    def when(
        self,
        rect: _Rect,
        generations: int,
        *,
        memory: _Memory = None,
        timeout: float | None = None,
        threads: int | None = None,
        progress: _Progress = None,
    ) -> int | None: ...
    def analyze(
        self,
        generations: int | None = None,
        *,
        period: int | None = None,
        memory: _Memory = None,
        timeout: float | None = None,
        threads: int | None = None,
    ) -> Analysis: ...
    def objects(self, *, memory: _Memory = None, timeout: float | None = None) -> list[Object]: ...
    def shift(self, x: int, y: int) -> Pattern: ...
    def rotate(self, degrees: int, *, cells_only: bool = False) -> Pattern: ...
    def flip(
        self, axis: Literal["x", "y", "diagonal", "antidiagonal"], *, cells_only: bool = False
    ) -> Pattern: ...
    def transform(self, symmetry: str, *, cells_only: bool = False) -> Pattern: ...
    def paste(
        self,
        other: Pattern,
        mode: Literal["live", "copy", "or", "and", "xor"] = "live",
        *,
        cells_only: bool = False,
        wrap: bool = False,
    ) -> Pattern: ...
    def set(self, cells: Mapping[tuple[int, int], int]) -> Pattern: ...
    def with_rule(self, rule: str) -> Pattern: ...
    def with_generation(self, generation: int) -> Pattern: ...
    def without_marks(self) -> Pattern: ...
    def crop(
        self,
        x: _Rect | int | None,
        y: int | None = None,
        width: int | None = None,
        height: int | None = None,
    ) -> Pattern: ...
    def tile(
        self, columns: int, rows: int, pitch: _Pair | None = None, *, wrap: bool = False
    ) -> Pattern: ...
    def find(
        self,
        needle: Pattern,
        *,
        orientations: bool = False,
        phases: bool = False,
        memory: _Memory = None,
        timeout: float | None = None,
    ) -> list[Match]: ...
    def count(
        self,
        needle: Pattern,
        *,
        orientations: bool = False,
        phases: bool = False,
        memory: _Memory = None,
        timeout: float | None = None,
    ) -> int: ...
    def replace(
        self,
        old: Pattern,
        new: Pattern,
        *,
        orientations: bool = False,
        phases: bool = False,
        cells_only: bool = False,
        wrap: bool = False,
        memory: _Memory = None,
        timeout: float | None = None,
    ) -> Pattern: ...
    def components(self) -> list[Pattern]: ...
    def cells(self, *, states: bool = False) -> NDArray[np.int64]: ...
    def to_array(self, rect: _Rect | None = None) -> NDArray[np.uint8]: ...
    def to_text(self, format: str = "rle", *, cells_only: bool = False) -> str: ...
    def save(
        self,
        path: str | PathLike[str],
        format: str | None = None,
        *,
        cells_only: bool = False,
        memory: _Memory = None,
        timeout: float | None = None,
        **options: Unpack[SaveOptions],
    ) -> None: ...
    def show(
        self,
        rect: _Rect | None = None,
        scale: float | Fraction | None = None,
        grid: bool = False,
        *,
        format: Literal["png", "svg", "gif"] = "png",
        memory: _Memory = None,
        timeout: float | None = None,
        **options: Unpack[Options],
    ) -> Image: ...
    def view(
        self,
        *,
        port: int = 0,
        browser: bool | None = None,
        block: bool | None = None,
        play: bool = False,
        memory: _Memory = None,
        threads: int | None = None,
    ) -> Viewer: ...
    def _repr_png_(self) -> bytes | None: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __le__(self, other: Pattern, /) -> bool: ...
    def __lt__(self, other: Pattern, /) -> bool: ...
    def __ge__(self, other: Pattern, /) -> bool: ...
    def __gt__(self, other: Pattern, /) -> bool: ...
    def __hash__(self) -> int: ...
    def __bool__(self) -> bool: ...
    def __getitem__(self, cell: _Pair, /) -> int: ...
    def __contains__(self, cell: _Pair, /) -> bool: ...
    def __or__(self, other: Pattern, /) -> Pattern: ...
    def __and__(self, other: Pattern, /) -> Pattern: ...
    def __sub__(self, other: Pattern, /) -> Pattern: ...
    def __xor__(self, other: Pattern, /) -> Pattern: ...
    def __ror__(self, other: Pattern, /) -> Pattern: ...
    def __rand__(self, other: Pattern, /) -> Pattern: ...
    def __rsub__(self, other: Pattern, /) -> Pattern: ...
    def __rxor__(self, other: Pattern, /) -> Pattern: ...

@final
class Universe:
    def __new__(
        cls, pattern: Pattern, *, memory: _Memory = None, threads: int | None = None
    ) -> Universe: ...
    def advance(
        self, generations: int = 1, *, timeout: float | None = None, progress: _Progress = None
    ) -> None: ...
    def advance_to(
        self, generation: int, *, timeout: float | None = None, progress: _Progress = None
    ) -> None: ...
    def series(self, generations: int, every: int = 1) -> Iterator[Sample]: ...
    @property
    def pattern(self) -> Pattern: ...
    @property
    def population(self) -> int: ...
    @property
    def generation(self) -> int: ...

@final
class _Server:
    @property
    def addresses(self) -> tuple[str, str]: ...
    def is_running(self) -> bool: ...
    def pattern(self) -> Pattern: ...
    def close(self) -> list[str | None]: ...

def load(
    path: str | PathLike[str],
    *,
    rule: str | None = None,
    torus: _Pair | None = None,
    marks: bool | None = None,
    wrap: bool = False,
    lenient: bool = False,
    first: bool = False,
    memory: _Memory = None,
    timeout: float | None = None,
) -> Pattern: ...
def _restore(macrocell: str, states_rule: bool = True, dropped_marks: bool = False) -> Pattern: ...
def _merge(totals: list[str]) -> str: ...
def _search(
    names: tuple[str, int, int, int] | list[str],
    example: str,
    rule: str | None,
    generations: int | None,
    patience: float | None,
    memory: _Memory,
    timeout: float | None,
    threads: int | None,
) -> str: ...
