//! Running the program in a directory of its own, and decoding what it draws.

use std::collections::BTreeSet;
use std::fs;
use std::io::Cursor;
use std::path::PathBuf;
use std::process::{Command, Output};

use lifejump::{Pattern, Universe};

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_lifejump");

/// A glider and two stray cells, for a 10x10 torus.
pub const TORUS: &str = "empty --torus 10x10 --set 3,3 --set 4,3 --set 5,3 --set 5,2 --set 4,1 \
    --set 0,0 --set 1,1";

pub const GUN: &str = "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$\
    2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!";

pub type Cells = BTreeSet<(i64, i64)>;

pub fn cells(pattern: &Pattern) -> Cells {
    pattern.cells().map(|cell| (cell.x.try_into().unwrap(), cell.y.try_into().unwrap())).collect()
}

pub fn evolved(rle: &str, generations: u32) -> Cells {
    let mut universe = Universe::new(rle.parse().unwrap());
    universe.advance(generations).unwrap();
    cells(universe.pattern())
}

pub struct Folder(pub tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn output(&self, words: &str, locale: &str) -> Output {
        let mut command = Command::new(PROGRAM);
        command.args(words.split_whitespace()).env("LC_ALL", locale).current_dir(&self.0);
        command.output().unwrap()
    }

    /// The standard output of a command that must succeed.
    pub fn run(&self, words: &str) -> String {
        let output = self.output(words, "C.UTF-8");
        assert!(output.status.success(), "{words}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// The message of a command that must be refused.
    pub fn refusal(&self, words: &str) -> String {
        let output = self.output(words, "C.UTF-8");
        assert_eq!(output.status.code(), Some(2), "{words}");
        String::from_utf8(output.stderr).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn png(&self, name: &str) -> Image {
        Image::from_png(&fs::read(self.path(name)).unwrap())
    }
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
