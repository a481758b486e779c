"""Conway's Game of Life at enormous generations, exactly.

>>> import lifejump as lj
>>> lj.Pattern("r-pentomino").advance(10**100).population
116
"""

from ._core import Pattern, Universe, __version__, load
from ._errors import (
    Error,
    FileError,
    InputError,
    MemoryLimitError,
    MissingFileError,
    TimeLimitError,
)
from ._results import Analysis, CensusEntry, Emitted, Match, Object, Sample, Stream

__all__ = [
    "Analysis",
    "CensusEntry",
    "Emitted",
    "Error",
    "FileError",
    "InputError",
    "Match",
    "MemoryLimitError",
    "MissingFileError",
    "Object",
    "Pattern",
    "Sample",
    "Stream",
    "TimeLimitError",
    "Universe",
    "__version__",
    "load",
]
