//! The `topology` module.
