//! The `rule` module.
