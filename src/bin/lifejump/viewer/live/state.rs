//! Everything that the viewer knows between two pictures.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use lifejump::render::{Raster, TextStyle, Viewport};
use lifejump::{Error, Rect};
use num_traits::One;

use super::Options;
use super::camera::Camera;
use super::player::Player;
use super::worker::Snapshot;
use crate::session::Reason;
use crate::viewer::Look;

/// What the keys mean at present.
pub enum Mode {
    Viewing,
    Help,
    Typing(Question, String),
    ConfirmReplace(PathBuf),
}

#[derive(Clone, Copy)]
pub enum Question {
    Generation,
    FileName,
}

/// What the camera does by itself.
pub enum Framing {
    /// Fit this rectangle, or else the pattern, as soon as the size of the screen is known.
    Fit(Option<Rect>),
    /// Fit again whenever the pattern leaves the screen.
    Follow,
    Manual,
}

pub struct State {
    pub snapshot: Arc<Snapshot>,
    pub player: Player,
    pub camera: Camera,
    pub framing: Framing,
    /// Whether following may give up showing single cells.
    pub may_zoom_out: bool,
    pub look: Look,
    pub mode: Mode,
    /// Shown in place of the help line, until the next key.
    pub message: Option<String>,
    pub frames_left: Option<u32>,
    /// The dots of the snapshot, and the cells that they cover.
    drawn: Option<(Viewport, Raster)>,
}

impl State {
    pub fn new(first: Snapshot, player: Player, options: &Options) -> Self {
        Self {
            snapshot: Arc::new(first),
            player,
            camera: Camera::new(options.look.style.text().unwrap_or(TextStyle::Ascii)),
            framing: Framing::Fit(options.rect.clone()),
            may_zoom_out: false,
            look: options.look,
            mode: Mode::Viewing,
            message: None,
            frames_left: options.frames.map(|frames| frames - 1),
            drawn: None,
        }
    }

    pub fn job_done(&mut self, outcome: Result<()>, snapshot: Snapshot) {
        self.player.job_done();
        // Earlier usually means smaller, and following only ever zooms out.
        if snapshot.scene.generation < self.snapshot.scene.generation {
            self.refit();
        }
        (self.snapshot, self.drawn) = (Arc::new(snapshot), None);
        match outcome {
            Ok(()) => self.frames_left = self.frames_left.map(|left| left.saturating_sub(1)),
            Err(error) if error.downcast_ref() == Some(&Error::Cancelled) => {}
            Err(error) => {
                self.player.stop();
                let reason = error.downcast_ref().and_then(Reason::of);
                self.message = Some(reason.map_or(format!("{error:#}"), |why| why.to_string()));
            }
        }
    }

    /// Fits afresh, unless the user has moved the camera.
    pub fn refit(&mut self) {
        if matches!(self.framing, Framing::Follow) {
            self.framing = Framing::Fit(None);
        }
    }

    /// Points the camera for a picture of `screen` characters.
    pub fn aim(&mut self, screen: (u16, u16)) {
        if screen != self.camera.screen {
            self.refit();
        }
        self.camera.screen = screen;
        match (&self.framing, &self.snapshot.extent) {
            (Framing::Fit(Some(rect)), _) => {
                self.camera.fit(rect);
                self.framing = Framing::Manual;
            }
            (Framing::Fit(None), extent) => {
                extent.iter().for_each(|extent| self.camera.fit(extent));
                self.framing = Framing::Follow;
            }
            // Room to grow keeps the camera from moving on every frame.
            (Framing::Follow, Some(extent)) if !self.camera.shows(extent) => {
                let room = (&extent.width).min(&extent.height) / 8u8;
                let grows = self.snapshot.scene.edges.is_none();
                let mut fitted = self.camera.clone();
                fitted.fit(&extent.grown(if grows { room } else { 0u8.into() }));
                // Unasked, an escaping glider must not shrink the rest to a few dots.
                if self.may_zoom_out || fitted.scale().is_one() || !self.camera.scale().is_one() {
                    self.camera = fitted;
                } else {
                    self.camera.widen();
                }
            }
            _ => {}
        }
    }

    /// The dots that the camera sees, worked out again only after a change.
    pub fn raster(&mut self) -> lifejump::Result<Raster> {
        let viewport = self.camera.viewport()?;
        self.drawn.take_if(|(drawn, _)| *drawn != viewport);
        let pattern = &self.snapshot.scene.pattern;
        let draw = || (viewport.clone(), Raster::new(pattern, &viewport));
        Ok(self.drawn.get_or_insert_with(draw).1.clone())
    }
}
