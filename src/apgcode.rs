//! Naming small objects.
