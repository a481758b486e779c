"""The exceptions. Each is also the built-in one that a caller would expect."""


class Error(Exception):
    """Anything that lifejump refuses, or cannot finish."""


class InputError(Error, ValueError):
    """A pattern, a rule or an argument is wrong, or beyond a stated limit."""


class MemoryLimitError(Error, MemoryError):
    """The work or its result does not fit the memory limit."""


class TimeLimitError(Error, TimeoutError):
    """The timeout has passed."""


class FileError(Error, OSError):
    """A file could not be read or written."""


class MissingFileError(FileError, FileNotFoundError):
    """There is no such file or folder."""
