//! The `direct` module.
