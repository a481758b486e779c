//! The `universe` module.
