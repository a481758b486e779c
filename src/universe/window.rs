//! Light cones.
