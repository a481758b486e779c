//! The pattern as arrays, text, files and pictures.

use std::path::PathBuf;

use lifejump::format::{Format, WriteOptions};
use lifejump::render::ImageFormat;
use lifejump::{BigInt, BigUint, Rect, fs};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};

use super::{Object, Pattern};
use crate::arrays::{self};
use crate::errors::{Result, refusal};
use crate::files::{self};
use crate::job::{Job, Memory};
use crate::pictures;
use crate::values::{self, brief};
use crate::view::Server;

#[pymethods]
#[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
impl Pattern {
    /// The (x, y) of the live cells, in no useful order, as an int64 array of shape (n, 2). With `states` it is (n, 3).
    #[pyo3(signature = (*, states = false))]
    fn cells<'py>(&self, py: Python<'py>, states: bool) -> Result<Object<'py>> {
        let columns = 2 + usize::from(states);
        let bytes =
            Job::new(py).run(|turn| arrays::coordinates(&self.0.pattern, columns, &turn.limits))?;
        Ok(arrays::table(py, &bytes, "int64", (bytes.len() / size_of::<i64>() / columns, columns))?)
    }

    /// The states as a uint8 array, [y, x]: of (x, y, width, height), or else of a finite grid, or of the bounds.
    #[pyo3(signature = (rect = None))]
    fn to_array<'py>(&self, py: Python<'py>, rect: Option<[BigInt; 4]>) -> Result<Object<'py>> {
        let rect = rect
            .map(values::rect)
            .transpose()?
            .or_else(|| self.0.metadata.grid.rect())
            .or_else(|| self.0.pattern.bounds());
        let rect = rect.unwrap_or(Rect::new(0, 0, 0, 0));
        let mut job = Job::new(py);
        // The states are held twice for a moment.
        job.memory /= 2;
        let mut states = job.run(|turn| Ok(self.copy(turn)?.pattern.to_array(&rect)?))?;
        if self.background_alive() {
            states.iter_mut().for_each(|state| *state ^= 1);
        }
        let side = |side: &BigUint| {
            isize::try_from(side)
                .map(isize::unsigned_abs)
                .map_err(|_| refusal("no array has so long a side"))
        };
        Ok(arrays::table(py, &states, "uint8", (side(&rect.height)?, side(&rect.width)?))?)
    }

    /// The text of a file in a format such as "rle", "mc" or "cells". See `save`.
    #[pyo3(signature = (format = "rle", *, cells_only = false))]
    fn to_text(&self, py: Python<'_>, format: &str, cells_only: bool) -> Result<String> {
        let format = WriteOptions::from(files::parse_format(format)?).cells_only(cells_only);
        let (text, warnings) =
            Job::new(py).run(|turn| files::text(&self.0, format, &turn.limits))?;
        files::warn(py, warnings).map(|()| text)
    }

    /// Saves the pattern. The format follows the extension unless it is given, and .gz compresses.
    ///
    /// A format that would lose the states, the rule or the grid is refused, unless `cells_only`. A
    /// save that fails or is stopped midway leaves the file as it was.
    ///
    /// .png, .svg and .gif are images, and take the keywords of `show`. A GIF has 60 `frames` by default.
    #[pyo3(signature = (path, format = None, *, cells_only = false, memory = None, timeout = None, **options))]
    fn save(
        &self,
        py: Python<'_>,
        path: PathBuf,
        format: Option<&str>,
        cells_only: bool,
        memory: Option<Memory>,
        timeout: Option<f64>,
        options: Option<Bound<'_, PyDict>>,
    ) -> Result<()> {
        let (mut job, options) =
            (Job::limited(py, memory, timeout, None)?, options.unwrap_or_else(|| PyDict::new(py)));
        if let Some(format) = pictures::format_of(format, &path) {
            let film = pictures::film(format, &options)?;
            return job.run_once(|turn| {
                let file = fs::Destination::from(path).limits(turn.limits.clone());
                file.write_with(|out| pictures::write(&film, out, self.universe(turn)?))
            });
        }
        if let Some(keyword) = options.keys().into_iter().next() {
            return Err(refusal(format!("{keyword}= is for an image: .png, .svg or .gif")));
        }
        let format = format.map(files::parse_format).transpose()?;
        let warnings = job.run_once(|turn| {
            let file = fs::Destination::from(path).limits(turn.limits.clone());
            Ok(fs::Output::new(file, format)?
                .cells_only(cells_only)
                .write(&self.0.pattern, &self.0.metadata)?)
        })?;
        files::warn(py, warnings)
    }

    /// An `Image` of the cells in `rect`, or of them all, which a notebook displays.
    ///
    /// `scale` is the pixels along a cell, such as 8 or 1/8, and `grid` draws lines between the cells. The other
    /// options of `lifejump render` are keywords too: `size`, `theme`, `frames`, `step`, `labels`, `columns`, and
    /// `delay` in seconds. `format` is "png", "svg" or "gif".
    #[pyo3(signature = (rect = None, scale = None, grid = false, *, format = "png", memory = None, timeout = None, **options))]
    fn show<'py>(
        &self,
        py: Python<'py>,
        rect: Option<Object<'py>>,
        scale: Option<Object<'py>>,
        grid: bool,
        format: &str,
        memory: Option<Memory>,
        timeout: Option<f64>,
        options: Option<Bound<'py, PyDict>>,
    ) -> Result<Object<'py>> {
        let options = options.unwrap_or_else(|| PyDict::new(py));
        options.set_item("rect", rect)?;
        options.set_item("scale", scale)?;
        options.set_item("grid", grid)?;
        let kind = ImageFormat::from_extension(format)
            .ok_or_else(|| refusal("format is 'png', 'svg' or 'gif'"))?;
        let data = self.image(
            Job::limited(py, memory, timeout, None)?,
            py,
            &pictures::film(kind, &options)?,
        )?;
        Ok(py.import("lifejump._images")?.call_method1("Image", (format.to_lowercase(), data))?)
    }

    /// Opens the pattern in the viewer of `lifejump view`, and gives the `Viewer`. A notebook shows it inline.
    ///
    /// Elsewhere it prints the address and starts a `browser`, and a script then waits (`block`) until Ctrl-C.
    /// `memory` and `threads` are for the whole viewer.
    #[pyo3(signature = (*, port = 0, browser = None, block = None, play = false, memory = None, threads = None))]
    fn view<'py>(
        &self,
        py: Python<'py>,
        port: u16,
        browser: Option<bool>,
        block: Option<bool>,
        play: bool,
        memory: Option<Memory>,
        threads: Option<BigInt>,
    ) -> Result<Object<'py>> {
        let server =
            Server::start(self, &Job::limited(py, memory, None, threads)?, py, port, play)?;
        Ok(py.import("lifejump._viewer")?.call_method1("start", (server, browser, block))?)
    }

    fn _repr_png_<'py>(&self, py: Python<'py>) -> Result<Option<Bound<'py, PyBytes>>> {
        let film = py.detach(|| pictures::thumbnail(&self.0));
        film.map(|film| self.image(Job::new(py), py, &film)).transpose()
    }

    fn __str__(&self, py: Python<'_>) -> Result<String> {
        Ok(py.detach(|| pictures::rows(&self.0))?.unwrap_or_else(|| self.__repr__(py)))
    }

    fn __repr__(&self, py: Python<'_>) -> String {
        let (cells, generation) =
            (brief(&py.detach(|| self.0.pattern.population())), brief(&self.0.metadata.generation));
        let grid = self.grid().map(|grid| format!(":{grid}")).unwrap_or_default();
        let (rule, dead) =
            (&self.0.metadata.rule, if self.background_alive() { "dead " } else { "" });
        format!("<Pattern of {cells} {dead}cells at generation {generation} under {rule}{grid}>")
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Result<(Object<'py>, (String, bool, bool))> {
        let options = WriteOptions::from(Format::Macrocell).cells_only(true);
        let (macrocell, _) =
            Job::new(py).run(|turn| files::text(&self.0, options, &turn.limits))?;
        let arguments = (macrocell, self.0.states_rule, self.0.metadata.dropped_marks);
        Ok((py.import("lifejump._core")?.getattr("_restore")?, arguments))
    }
}
