//! The `kernel` module.
