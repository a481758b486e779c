//! Where an interactive viewer looks: a cell at the middle of the screen, and a zoom in powers of two.

use std::borrow::Borrow;
use std::ops::Range;

use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

use super::raster::Raster;
use super::scene::Scene;
use super::text::{Corners, TextPicture, TextStyle};
use super::viewport::Viewport;
use crate::{Point, Rect, Result, Universe};

/// The closest zoom, and the closest that fitting chooses.
const MAX_ZOOM: i64 = 3;
const MAX_FITTED_ZOOM: i64 = 1;

/// A little beyond the largest pattern there can be.
const MIN_ZOOM: i64 = -(1 << 21);

/// A view of a screen of characters, which follows the pattern until it is moved or zoomed.
///
/// ```
/// use lifejump::Universe;
/// use lifejump::render::{Camera, Scene, TextStyle};
///
/// let scene = Scene::new(Universe::new("3o!".parse()?));
/// let mut camera = Camera::new(TextStyle::Ascii);
/// camera.aim(&scene, (9, 3));
/// camera.nudge(1, 0);
/// let picture = camera.draw(&scene)?;
/// assert_eq!((0..9).map(|x| picture.glyph(x, 1).symbol).collect::<String>(), "..OOO....");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Camera {
    centre: Point,
    style: TextStyle,
    /// Columns and lines of characters.
    screen: (u16, u16),
    zoom: i64,
    framing: Framing,
    /// Whether following may give up showing single cells.
    may_zoom_out: bool,
}

/// What the camera does when it is next aimed.
#[derive(Debug, Clone, PartialEq, Eq)]
enum Framing {
    /// Fit this rectangle, or else the pattern.
    Fit(Option<Rect>),
    /// Fit again if the pattern has left the screen.
    Follow,
    Manual,
}

impl Camera {
    /// A camera that will fit the pattern. If that shows single cells, it follows the pattern only
    /// as far as it still can, so that an escaping glider does not shrink the rest to a few dots.
    pub fn new(style: TextStyle) -> Self {
        let (centre, framing) = (Point::default(), Framing::Fit(None));
        Self { centre, style, screen: (1, 1), zoom: MAX_FITTED_ZOOM, framing, may_zoom_out: false }
    }

    /// The cell at the middle of the screen.
    pub fn centre(&self) -> &Point {
        &self.centre
    }

    /// A cell is 2^zoom dots wide. Below 0, a dot stands for several cells.
    pub fn zoom(&self) -> i64 {
        self.zoom
    }

    /// The characters that it draws with.
    pub fn style(&self) -> TextStyle {
        self.style
    }

    /// Draws with other characters from now on.
    pub fn set_style(&mut self, style: TextStyle) {
        self.style = style;
        self.refit();
    }

    /// Has the next [`Self::aim`] fit `rect`, and stays there.
    pub fn look_at(&mut self, rect: Rect) {
        self.framing = Framing::Fit(Some(rect));
    }

    /// Puts `cell` at the middle of the screen, at the same zoom, and stays there.
    pub fn move_to(&mut self, cell: impl Into<Point>) {
        (self.centre, self.framing) = (cell.into(), Framing::Manual);
    }

    /// Has the next [`Self::aim`] fit the pattern, and follows it however far it spreads.
    pub fn follow(&mut self) {
        (self.framing, self.may_zoom_out) = (Framing::Fit(None), true);
    }

    /// If it is following the pattern, has the next [`Self::aim`] fit afresh, which may zoom in.
    pub fn refit(&mut self) {
        if self.framing == Framing::Follow {
            self.framing = Framing::Fit(None);
        }
    }

    /// Zooms in by powers of two, or out for a negative number.
    pub fn zoom_by(&mut self, doublings: i32) {
        self.zoom = (self.zoom + i64::from(doublings)).clamp(MIN_ZOOM, MAX_ZOOM);
        self.framing = Framing::Manual;
    }

    /// Moves by whole cells when zoomed in, and by dots when zoomed out.
    pub fn nudge(&mut self, across: i32, down: i32) {
        self.move_by((across, down), (1, 1));
    }

    /// Moves by eighths of the screen.
    pub fn pan(&mut self, across: i32, down: i32) {
        let (columns, rows) = self.squares();
        self.move_by((across, down), (columns.div_ceil(8), rows.div_ceil(8)));
    }

    /// Takes in the size of the screen in columns and lines, and fits or follows `scene` on it.
    pub fn aim(&mut self, scene: &Scene<impl Borrow<Universe>>, screen: (u16, u16)) {
        if std::mem::replace(&mut self.screen, screen) != screen {
            self.refit();
        }
        match (self.framing.clone(), scene.extent()) {
            (Framing::Fit(Some(rect)), _) => {
                self.fit(&rect);
                self.framing = Framing::Manual;
            }
            (Framing::Fit(None), extent) => {
                extent.into_iter().for_each(|extent| self.fit(extent));
                self.framing = Framing::Follow;
            }
            (Framing::Follow, Some(extent)) if !self.shows(extent) => {
                // Room to grow keeps the camera from moving on every frame.
                let room = (&extent.width).min(&extent.height) / 8u8;
                let mut fitted = self.clone();
                fitted.fit(&extent.grown(if scene.edges().is_none() { room } else { 0u8.into() }));
                if self.may_zoom_out || fitted.zoom >= 0 || self.zoom < 0 {
                    *self = fitted;
                } else {
                    self.zoom = 0;
                }
            }
            _ => {}
        }
    }

    /// The whole screen, drawn within the [limits](crate::Pattern::limits) of the scene's pattern.
    pub fn draw(&self, scene: &Scene<impl Borrow<Universe>>) -> Result<TextPicture> {
        let ((columns, rows), scale) = (self.squares(), BigUint::from(1u8) << self.shift());
        let viewport = Viewport::new(self.corner(), scale.clone(), columns, rows)?;
        Ok(TextPicture {
            raster: Raster::try_new(scene.pattern(), &viewport)?,
            scale,
            style: self.style,
            zoom: self.magnification(),
            size: (self.screen.0.into(), self.screen.1.into()),
            margin: 0,
            bordered: scene.edges().map(|edges| self.characters_of(edges)),
        })
    }

    /// The columns and the lines of the screen that `rect` touches.
    pub fn locate(&self, rect: &Rect) -> (Range<u16>, Range<u16>) {
        let ((left, top), (right, bottom)) = self.characters_of(rect);
        let (columns, lines) = self.screen;
        let clamp = |at: i64, end: u16| at.clamp(0, end.into()) as u16;
        (
            clamp(left, columns)..clamp(right + 1, columns),
            clamp(top, lines)..clamp(bottom + 1, lines),
        )
    }

    /// The cell that a character shows, unless it shows several.
    pub fn cell_at(&self, column: u16, line: u16) -> Option<Point> {
        let (across, down) = self.style.dots();
        let cells = |at: u16, dots: u32| u32::from(at) * dots / self.magnification();
        let offset = Point::new(cells(column, across), cells(line, down));
        (self.zoom >= down.ilog2().into()).then(|| &self.corner() + &offset)
    }

    /// Moves by `steps` of `stride` squares, across and down.
    fn move_by(&mut self, steps: (i32, i32), stride: (u32, u32)) {
        let cells = |steps: i32, stride: u32| (BigInt::from(steps) * stride) << self.shift();
        self.centre =
            &self.centre + &Point::new(cells(steps.0, stride.0), cells(steps.1, stride.1));
        self.framing = Framing::Manual;
    }

    /// Zooms as close as shows all of `rect` and a border around it.
    fn fit(&mut self, rect: &Rect) {
        self.centre = &rect.corner() + &Point::new(&rect.width >> 1u8, &rect.height >> 1u8);
        // No screen is 2^20 dots wide, so closer zooms need not be tried.
        let closest = 20 - rect.width.bits().max(rect.height.bits()) as i64;
        let limit = if self.style == TextStyle::Ascii { 0 } else { MAX_FITTED_ZOOM };
        for zoom in (closest.min(limit) - 22..=closest.min(limit)).rev() {
            self.zoom = zoom;
            if self.shows(rect) {
                return;
            }
        }
    }

    /// Whether all of `rect` is on the screen, and off its outermost characters.
    fn shows(&self, rect: &Rect) -> bool {
        let ((left, top), (right, bottom)) = self.characters_of(rect);
        let (columns, lines) = (i64::from(self.screen.0), i64::from(self.screen.1));
        left >= 1 && top >= 1 && right < columns - 1 && bottom < lines - 1
    }

    /// The first and last character that `rect` touches. Those far off the screen are clamped.
    fn characters_of(&self, rect: &Rect) -> Corners {
        let (corner, (across, down)) = (self.corner(), self.style.dots());
        let (first, last) =
            (&rect.corner() - &corner, &(&rect.end() - &corner) - &Point::new(1, 1));
        let magnification = i64::from(self.magnification());
        let character = |cells: &BigInt, into_square: i64, dots: u32| {
            let square = (cells >> self.shift()).clamp((-1 << 20).into(), (1 << 20).into());
            (square.to_i64().unwrap_or(0) * magnification + into_square).div_euclid(dots.into())
        };
        (
            (character(&first.x, 0, across), character(&first.y, 0, down)),
            (
                character(&last.x, magnification - 1, across),
                character(&last.y, magnification - 1, down),
            ),
        )
    }

    /// Dots of the screen to the side of a cell, or 1.
    fn magnification(&self) -> u32 {
        1 << self.zoom.max(0)
    }

    /// A dot is 2^shift cells wide.
    fn shift(&self) -> u64 {
        (-self.zoom).max(0) as u64
    }

    /// The screen's size in cells when zoomed in, and in dots when zoomed out.
    fn squares(&self) -> (u32, u32) {
        let (across, down) = self.style.dots();
        let count =
            |length: u16, dots: u32| (u32::from(length) * dots).div_ceil(self.magnification());
        (count(self.screen.0, across), count(self.screen.1, down))
    }

    /// A multiple of the scale, so that the picture does not shimmer as the centre moves.
    fn corner(&self) -> Point {
        let (columns, rows) = self.squares();
        let start =
            |centre: &BigInt, count: u32| ((centre >> self.shift()) - count / 2) << self.shift();
        Point::new(start(&self.centre.x, columns), start(&self.centre.y, rows))
    }
}
