//! `lifejump._core`: the library's public API as Python classes. Doc comments on what Python sees
//! are its docstrings, and `lifejump/_core.pyi` has the types.

mod arrays;
mod errors;
mod files;
mod job;
mod pattern;
mod pictures;
mod search;
mod universe;
mod values;
mod view;

#[pyo3::pymodule]
mod _core {
    #[pymodule_export]
    use crate::pattern::{Pattern, load, restore};
    #[pymodule_export]
    use crate::search::{merge, search};
    #[pymodule_export]
    use crate::universe::Universe;
    #[pymodule_export]
    use crate::view::Server;

    #[pymodule_export]
    #[expect(non_upper_case_globals)]
    const __version__: &str = env!("CARGO_PKG_VERSION");

    /// A fork while another thread was filling one of these would leave the child waiting for ever.
    #[pymodule_init]
    fn fill_statics(module: &pyo3::Bound<'_, pyo3::types::PyModule>) -> pyo3::PyResult<()> {
        let _ = (*crate::job::MEMORY, *crate::job::CORES, &*crate::files::OPTIONS);
        crate::universe::count_forks(module.py())
    }
}
