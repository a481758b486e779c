//! A picture of a run: one generation, a sheet of several, or an animation.

use std::io::{self, Write};

use num_bigint::BigUint;

use super::{ImageFormat, ImageOptions, ImageWriter, Scene};
use crate::expression::brief;
use crate::{Error, Rect, Result, Running, Universe};

/// The generations to draw, from the one that a universe is at, and how to draw them.
///
/// ```
/// use lifejump::render::{Film, ImageFormat, ImageOptions};
/// use lifejump::Universe;
///
/// let mut glider = Universe::new("bo$2bo$3o!".parse()?);
/// let mut film = Film::new(ImageOptions::new(ImageFormat::Gif));
/// (film.options.frames, film.step) = (30, 2_u8.into());
/// let mut file = Vec::new();
/// film.write(&mut file, &mut glider)?;
/// assert!(file.starts_with(b"GIF"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Film {
    /// The colours of the states, the border and the room for labels are filled in from the run.
    pub options: ImageOptions,
    /// The generations from one frame to the next; 1 by default.
    pub step: BigUint,
    /// The cells to draw. By default all that live in any frame, or the whole of a finite grid.
    pub rect: Option<Rect>,
    /// Whether the generation is written below each frame. By default it is on a sheet.
    pub labels: Option<bool>,
    /// A width and a height to [fold](crate::Pattern::fold) each frame onto.
    pub fold: Option<(BigUint, BigUint)>,
}

impl Film {
    /// The frames of a GIF, where a front end's user has named no number.
    pub const USUAL_GIF_FRAMES: u32 = 60;

    /// Consecutive generations, as many as `options` has frames.
    pub fn new(options: ImageOptions) -> Self {
        Self { options, step: 1_u8.into(), rect: None, labels: None, fold: None }
    }

    /// Whether there will be labels.
    pub fn has_labels(&self) -> bool {
        self.labels.unwrap_or(self.options.frames > 1 && self.options.format != ImageFormat::Gif)
    }

    /// Fills in the rectangle and the options for `universe`, and gives the size of the image.
    ///
    /// The rectangle around several frames takes a run, as keeping them all could take any amount of
    /// memory. The universe is then taken back.
    ///
    /// # Errors
    /// Those of a run, and of [`ImageOptions::size_for`].
    pub fn prepare(&mut self, universe: &mut Universe) -> Result<(u32, u32)> {
        // This refuses too many frames before any is computed.
        self.options.size_for(self.rect.as_ref().unwrap_or(&Rect::new(0, 0, 1, 1)))?;
        let folded = self.fold.clone().map(|(width, height)| Rect::new(0, 0, width, height));
        let edges = folded.or(universe.grid().rect());
        let rect = match self.rect.take().or(edges.clone()) {
            Some(rect) => rect,
            None => self.extent(universe)?,
        };
        self.options.colours = universe.rule().colours().into();
        self.options.border = edges.as_ref() == Some(&rect);
        let frames = (0..self.options.frames).filter(|_| self.has_labels());
        let lengths = frames.map(|frame| self.label(universe.generation(), frame).len() as u32);
        self.options.label_length = lengths.max().unwrap_or(0);
        self.options.size_for(self.rect.insert(rect))
    }

    /// [Prepares](Self::prepare) and writes the image, and gives the cells along the side of a dot. The
    /// universe is left at the last frame.
    ///
    /// # Errors
    /// Those of `out`. An [`Error`] of the run or of the layout is inside the [`io::Error`].
    pub fn write(&mut self, out: impl Write, universe: &mut Universe) -> io::Result<BigUint> {
        let size = self.prepare(universe)?;
        let (rect, first) = (self.rect.as_ref().expect("prepared"), universe.generation().clone());
        // The image takes its memory at once, so the first scene makes room for that.
        universe.scene(None, size)?;
        let mut image = ImageWriter::with_limits(out, rect, &self.options, &universe.limits())?;
        let scale = image.viewport().scale().clone();
        self.play(universe, size, |frame, scene| {
            image.add_frame(scene.pattern(), &self.label(&first, frame))
        })?;
        image.finish().map(|_| scale)
    }

    /// Calls `each` on every frame, with room to draw it at `size`.
    fn play<E: From<Error>>(
        &self,
        universe: &mut Universe,
        size: (u32, u32),
        mut each: impl FnMut(u32, &Scene<&Universe>) -> Result<(), E>,
    ) -> Result<(), E> {
        let (first, frames) = (universe.generation().clone(), self.options.frames);
        let mut running = Running::new(universe, &first + &self.step * (frames - 1));
        let fold = self.fold.as_ref().map(|(width, height)| (width, height));
        (0..frames).try_for_each(|frame| {
            if frame > 0 {
                running.advance_to(&first + &self.step * frame)?;
            }
            each(frame, &running.universe()?.scene(fold, size)?)
        })
    }

    /// One rectangle around every frame, with a margin.
    fn extent(&self, universe: &mut Universe) -> Result<Rect> {
        universe.make_room();
        let start = (self.options.frames > 1).then(|| universe.try_fork()).transpose()?;
        let mut extent = None;
        self.play(universe, (0, 0), |_, scene| {
            extent = scene.extent_with(extent.take());
            Ok::<_, Error>(())
        })?;
        start.iter().try_for_each(|start| universe.become_like(start))?;
        let extent = extent.unwrap_or(Rect::new(0, 0, 1, 1));
        Ok(extent.grown((&extent.width).max(&extent.height) / 64_u8 + 1_u8))
    }

    /// `gen 12`, or `gen 1.00e100+3` where rounding would make all the labels alike.
    fn label(&self, first: &BigUint, frame: u32) -> String {
        let since = &self.step * frame;
        if frame > 0 && brief(first) == brief(&(first + &self.step)) {
            return format!("gen {}+{}", brief(first), brief(&since));
        }
        format!("gen {}", brief(&(first + since)))
    }
}
