//! Where the viewer looks: a cell at the middle of the screen, and a zoom in powers of two.

use lifejump::render::{TextStyle, Viewport};
use lifejump::{BigInt, BigUint, Point, Rect, Result};
use num_traits::ToPrimitive;

/// The closest zoom, and the closest that fitting chooses.
const MAX_ZOOM: i64 = 3;
const MAX_FITTED_ZOOM: i64 = 1;

/// A little beyond the largest pattern there can be.
const MIN_ZOOM: i64 = -(1 << 21);

#[derive(Clone)]
pub struct Camera {
    /// The cell under the cursor.
    pub centre: Point,
    pub style: TextStyle,
    /// Columns and lines of characters.
    pub screen: (u16, u16),
    /// A cell is 2^zoom dots wide.
    zoom: i64,
}

impl Camera {
    pub fn new(style: TextStyle) -> Self {
        Self { centre: Point::default(), style, screen: (1, 1), zoom: MAX_FITTED_ZOOM }
    }

    /// Dots of the screen to the side of a cell, or 1.
    pub fn magnification(&self) -> u32 {
        1 << self.zoom.max(0)
    }

    /// Cells to the side of a dot, or 1.
    pub fn scale(&self) -> BigUint {
        BigUint::from(1u8) << self.shift()
    }

    /// `2:1` zoomed in, `1:64` or `1:2^300` zoomed out.
    pub fn ratio(&self) -> String {
        match self.shift() {
            ..=16 => format!("{}:{}", self.magnification(), self.scale()),
            shift => format!("1:2^{shift}"),
        }
    }

    pub fn viewport(&self) -> Result<Viewport> {
        let (columns, rows) = self.squares();
        Viewport::new(self.corner(), self.scale(), columns, rows)
    }

    pub fn zoom_by(&mut self, doublings: i64) {
        self.zoom = (self.zoom + doublings).clamp(MIN_ZOOM, MAX_ZOOM);
    }

    /// Zooms out as far as still shows single cells.
    pub fn widen(&mut self) {
        self.zoom = self.zoom.min(0);
    }

    /// Moves by whole cells when zoomed in, and by dots when zoomed out.
    pub fn nudge(&mut self, across: i64, down: i64) {
        let shift = self.shift();
        self.centre.x += BigInt::from(across) << shift;
        self.centre.y += BigInt::from(down) << shift;
    }

    /// Moves by eighths of the screen.
    pub fn pan(&mut self, across: i64, down: i64) {
        let (columns, rows) = self.squares();
        self.nudge(across * i64::from(columns.div_ceil(8)), down * i64::from(rows.div_ceil(8)));
    }

    /// Zooms as close as shows all of `rect` and a border around it.
    pub fn fit(&mut self, rect: &Rect) {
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
    pub fn shows(&self, rect: &Rect) -> bool {
        let ((left, top), (right, bottom)) = self.characters_of(rect);
        let (columns, lines) = (i64::from(self.screen.0), i64::from(self.screen.1));
        left >= 1 && top >= 1 && right < columns - 1 && bottom < lines - 1
    }

    /// The first and last character that `rect` touches. Those far off the screen are drawn in.
    pub fn characters_of(&self, rect: &Rect) -> ((i64, i64), (i64, i64)) {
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

    /// The cell that a character shows, unless it shows several.
    pub fn cell_at(&self, column: u16, line: u16) -> Option<Point> {
        let (across, down) = self.style.dots();
        let cells = |at: u16, dots: u32| u32::from(at) * dots / self.magnification();
        let offset = Point::new(cells(column, across), cells(line, down));
        (self.zoom >= down.ilog2().into()).then(|| &self.corner() + &offset)
    }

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
