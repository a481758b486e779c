"""Conway's Game of Life at enormous generations, exactly.

>>> import lifejump as lj
>>> lj.Pattern("r-pentomino").advance(10**100).population
116
"""

from ._census import Census, Sampled, Unresolved, census
from ._core import Pattern, Universe, __version__, load
from ._errors import (
    Error,
    FileError,
    InputError,
    MemoryLimitError,
    MissingFileError,
    TimeLimitError,
)
from ._images import Image
from ._results import Analysis, CensusEntry, Emitted, Match, Object, Sample, Stream
from ._viewer import Viewer

__all__ = [
    "Analysis",
    "Census",
    "CensusEntry",
    "Emitted",
    "Error",
    "FileError",
    "Image",
    "InputError",
    "Match",
    "MemoryLimitError",
    "MissingFileError",
    "Object",
    "Pattern",
    "Sample",
    "Sampled",
    "Stream",
    "TimeLimitError",
    "Universe",
    "Unresolved",
    "Viewer",
    "__version__",
    "census",
    "load",
]
