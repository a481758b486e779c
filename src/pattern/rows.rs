//! Reading a tree row by row.
