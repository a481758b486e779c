//! The `format` module.
