//! Building a tree from rows.
