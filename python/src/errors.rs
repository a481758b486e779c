//! The library's errors as the exceptions of `lifejump/_errors.py`.

use std::fmt::Display;
use std::io;

use lifejump::format::{ReadError, WriteError};
use lifejump::fs::{LoadError, SaveError};
use lifejump::{Error, Remedy};
use pyo3::{PyErr, import_exception};

import_exception!(lifejump._errors, InputError);
import_exception!(lifejump._errors, MemoryLimitError);
import_exception!(lifejump._errors, TimeLimitError);
import_exception!(lifejump._errors, FileError);
import_exception!(lifejump._errors, MissingFileError);

/// An exception. It can be made without the GIL.
pub struct Failure(PyErr);

pub type Result<T> = std::result::Result<T, Failure>;

/// A message of the library's, naming Python's keywords in place of its own options.
pub fn with_keywords(message: impl Display) -> String {
    Remedy::reword(&message.to_string(), |remedy| match remedy {
        Remedy::Lenient => "lenient=True",
        Remedy::First => "first=True",
        Remedy::Each => "a Pattern for each",
        Remedy::Marks => "marks=True",
        Remedy::NoMarks => "marks=False or without_marks()",
        Remedy::CellsOnly => "cells_only=True",
        Remedy::Wrap => "wrap=True",
        Remedy::Paste => "paste()",
        Remedy::Rule => "rule=",
        Remedy::RuleFolder => "the variable LIFEJUMP_RULES",
    })
}

pub fn refusal(cause: impl Display) -> Failure {
    Failure(InputError::new_err(with_keywords(cause)))
}

fn of_cells(cause: &Error, message: String) -> Failure {
    match cause {
        Error::OutOfMemory { .. } => Failure(MemoryLimitError::new_err(message + "; see memory=")),
        Error::TimedOut => Failure(TimeLimitError::new_err(message + "; see timeout=")),
        _ => refusal(message),
    }
}

fn of_file(cause: &io::Error, message: String) -> Failure {
    if let Some(cause) = cause.get_ref().and_then(|inner| inner.downcast_ref()) {
        return of_cells(cause, message);
    }
    Failure(match (cause.kind(), cause.raw_os_error()) {
        (io::ErrorKind::NotFound, Some(number)) => MissingFileError::new_err((number, message)),
        (_, Some(number)) => FileError::new_err((number, message)),
        (_, None) => FileError::new_err(message),
    })
}

fn of_reading(cause: &ReadError, message: String) -> Failure {
    match cause {
        ReadError::Io(cause) => of_file(cause, message),
        ReadError::Pattern(cause) => of_cells(cause, message),
        _ => refusal(message),
    }
}

fn of_writing(cause: &WriteError, message: String) -> Failure {
    match cause {
        WriteError::Io(cause) => of_file(cause, message),
        WriteError::Pattern(cause) => of_cells(cause, message),
        _ => refusal(message),
    }
}

fn of_loading(error: &LoadError, message: String) -> Failure {
    match error {
        LoadError::Read { cause, .. } => of_reading(cause, message),
        LoadError::Soup { cause, .. } => of_cells(cause, message),
        LoadError::NotFound { .. } => refusal(format!("{message} (lifejump.load reads a file)")),
        _ => refusal(message),
    }
}

fn of_saving(error: &SaveError, message: String) -> Failure {
    match error {
        SaveError::Write { cause, .. } | SaveError::Rescue { cause, .. } => {
            of_writing(cause, message)
        }
        SaveError::UnknownFormat { .. } => refusal(message + " .png .svg .gif, or give format="),
        _ => refusal(message),
    }
}

macro_rules! failures {
    ($($error:ty => $convert:ident),*) => {$(
        impl From<$error> for Failure {
            fn from(error: $error) -> Self {
                $convert(&error, error.to_string())
            }
        }
    )*};
}

failures!(Error => of_cells, io::Error => of_file, ReadError => of_reading, WriteError => of_writing);
failures!(LoadError => of_loading, SaveError => of_saving);

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Failure> for PyErr {
    fn from(Failure(error): Failure) -> Self {
        error
    }
}
