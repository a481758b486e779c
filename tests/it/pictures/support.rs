//! Decoding what the program draws.

use std::collections::BTreeSet;
use std::io::Cursor;

use lifejump::{Pattern, Universe};

/// A glider and two stray cells, for a 10x10 torus.
pub const TORUS: &str = "empty --torus 10x10 --set 3,3 --set 4,3 --set 5,3 --set 5,2 --set 4,1 \
    --set 0,0 --set 1,1";

pub type Cells = BTreeSet<(i64, i64)>;

pub fn cells(pattern: &Pattern) -> Cells {
    pattern.cells().map(|cell| (cell.x.try_into().unwrap(), cell.y.try_into().unwrap())).collect()
}

pub fn evolved(rle: &str, generations: u32) -> Cells {
    let mut universe = Universe::new(rle.parse().unwrap());
    universe.advance(generations).unwrap();
    cells(universe.pattern())
}

#[derive(PartialEq)]
pub struct Image {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<[u8; 3]>,
}

impl Image {
    pub fn from_png(bytes: &[u8]) -> Self {
        let mut decoder = png::Decoder::new(Cursor::new(bytes));
        decoder.set_transformations(png::Transformations::EXPAND);
        let mut reader = decoder.read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let info = reader.next_frame(&mut bytes).unwrap();
        assert_eq!(info.color_type, png::ColorType::Rgb);
        let pixels = bytes.as_chunks().0.to_vec();
        Self { width: info.width as usize, height: info.height as usize, pixels }
    }

    pub fn at(&self, x: usize, y: usize) -> [u8; 3] {
        self.pixels[y * self.width + x]
    }

    pub fn brightness(&self, x: usize, y: usize) -> u32 {
        self.at(x, y).map(u32::from).iter().sum::<u32>() / 3
    }

    /// The bright squares of side `zoom` in a table that starts at `corner`. Each must be all of
    /// one colour.
    pub fn squares(&self, corner: (usize, usize), size: (usize, usize), zoom: usize) -> Cells {
        let mut bright = Cells::new();
        for (column, row) in (0..size.0).flat_map(|x| (0..size.1).map(move |y| (x, y))) {
            let (x, y) = (corner.0 + column * zoom, corner.1 + row * zoom);
            let mut square =
                (0..zoom * zoom).map(|index| self.at(x + index % zoom, y + index / zoom));
            assert!(square.all(|pixel| pixel == self.at(x, y)), "({column},{row}) is not crisp");
            if self.brightness(x, y) > 128 {
                bright.insert((column as i64, row as i64));
            }
        }
        bright
    }
}
