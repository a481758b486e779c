"""Pictures, and the keywords that say how they look.

Pickles name `Image` and its fields, so neither is ever renamed.
"""

import base64
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from os import PathLike
from typing import Literal, TypedDict

from ._errors import InputError


class Options(TypedDict, total=False):
    """The keywords of `Pattern.show` that follow `grid`. `Look` describes them."""

    size: tuple[int, int] | None
    theme: Literal["dark", "light"]
    frames: int | None
    step: int
    labels: bool | None
    columns: int | None
    delay: float


class SaveOptions(Options, total=False):
    """The keywords of `Pattern.save` for an image."""

    rect: Sequence[int] | None
    scale: float | Fraction | None
    grid: bool


@dataclass(frozen=True)
class Look:
    """The options of `lifejump render`.

    `scale` is the pixels along a cell, such as 8 or 1/8, and `size` is that of the whole image. A
    GIF plays its `frames`, `step` generations and `delay` seconds apart. Other formats set them
    side by side, in so many `columns`.
    """

    rect: Sequence[int] | None = None
    scale: float | Fraction | None = None
    grid: bool = False
    size: tuple[int, int] | None = None
    theme: str = "dark"
    frames: int | None = None
    step: int = 1
    labels: bool | None = None
    columns: int | None = None
    delay: float = 0.08

    def __post_init__(self) -> None:
        if self.scale is not None and not 0 < self.scale < 2**31:
            raise InputError("scale is the pixels along a cell, such as 8 or 1/8")
        if self.scale is not None and self.size is not None:
            raise InputError("give scale= or size=, not both")
        if not all(0 < it < 2**31 for it in (*(self.size or ()), self.columns or 1)):
            raise InputError("size= and columns= take numbers from 1 to 2**31")

    @property
    def ratio(self) -> tuple[int, int] | None:
        """Pixels to cells, of which one is 1."""
        if self.scale is None:
            return None
        return (round(self.scale), 1) if self.scale >= 1 else (1, round(1 / Fraction(self.scale)))


@dataclass(frozen=True)
class Image:
    """The bytes of a "png", "svg" or "gif" file. A notebook displays it."""

    format: str
    data: bytes = field(repr=False)

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the bytes as they are."""
        with open(path, "wb") as file:
            file.write(self.data)

    def _repr_png_(self) -> bytes | None:
        return self.data if self.format == "png" else None

    def _repr_svg_(self) -> str | None:
        return self.data.decode() if self.format == "svg" else None

    def _repr_html_(self) -> str | None:
        if self.format != "gif":
            return None
        return f'<img src="data:image/gif;base64,{base64.b64encode(self.data).decode()}">'
