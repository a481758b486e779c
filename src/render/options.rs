//! The format, size and colours of an image.

use std::time::Duration;

use num_bigint::BigUint;

/// The kind of an image file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ImageFormat {
    /// Pixels. Several frames make a sheet.
    Png,
    /// Shapes. Several frames make a sheet.
    Svg,
    /// Pixels. Several frames make a looping animation.
    Gif,
}

impl ImageFormat {
    /// The format that a file extension such as `png` names, in either case.
    pub fn from_extension(extension: &str) -> Option<Self> {
        match extension.to_ascii_lowercase().as_str() {
            "png" => Some(Self::Png),
            "svg" => Some(Self::Svg),
            "gif" => Some(Self::Gif),
            _ => None,
        }
    }
}

/// The choices for an [`ImageWriter`](super::ImageWriter). Start from [`ImageOptions::new`].
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ImageOptions {
    /// The kind of file.
    pub format: ImageFormat,
    /// Width and height of the whole image, in pixels. By default they suit the cells shown.
    pub size: Option<(u32, u32)>,
    /// Pixels to cells along a side, such as (8, 1) or (1, 8), if the size is to follow from that. One
    /// of the two must be 1. Above 64 cells the [scale](super::Viewport::new) is rounded up.
    pub scale: Option<(u32, BigUint)>,
    /// The number of frames; 1 by default.
    pub frames: u32,
    /// The frames in one row of a sheet. By default it suits their number and the size.
    pub columns: Option<u32>,
    /// How long a GIF shows each frame, in whole hundredths of a second and at least two.
    pub delay: Duration,
    /// The colours.
    pub theme: Theme,
    /// Those of the states from 0 up, as [`Rule::colours`](crate::Rule::colours) gives them. If there
    /// are any, the theme colours only what is around the cells.
    pub colours: Vec<[u8; 3]>,
    /// Lines between cells, where cells are at least four pixels wide.
    pub grid_lines: bool,
    /// A line around each frame, as for a finite grid. The frames of a sheet always have one.
    pub border: bool,
    /// The number of characters to leave room for below each frame; 0, the default, for no labels.
    pub label_length: u32,
}

impl ImageOptions {
    /// One dark, unlabelled frame.
    pub fn new(format: ImageFormat) -> Self {
        Self {
            format,
            size: None,
            scale: None,
            frames: 1,
            columns: None,
            delay: Duration::from_millis(100),
            theme: Theme::default(),
            colours: Vec::new(),
            grid_lines: false,
            border: false,
            label_length: 0,
        }
    }
}

/// The colours of an image.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Theme {
    /// Bright cells on near black.
    #[default]
    Dark,
    /// Dark cells on white.
    Light,
}
