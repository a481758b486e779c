//! Checking a jump.
