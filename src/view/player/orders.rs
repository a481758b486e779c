//! What the player does for each intent.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

use super::Player;
use crate::analysis::{self, Analyzer};
use crate::editor::{Edit, Editor};
use crate::expression::{evaluate, shorten};
use crate::format::{self, Document, Format, Metadata, ReadOptions};
use crate::view::chart::Chart;
use crate::view::files;
use crate::view::intents::{Answer, Intent, Refusal, Upload, for_the_page};
use crate::view::status::{Playback, Snapshot};
use crate::{BigInt, BigUint, Buffer, Combination, Needle, Point, Rect, Result, Universe, catalog};

/// That of an analysis.
const PATIENCE: Duration = Duration::from_secs(10);

impl Player {
    pub(super) fn obey(&mut self, intent: Intent) -> Answer {
        if intent.may_need_room() {
            self.editor.make_room();
        }
        let (snapshot, playback) = (self.status.snapshot.clone(), &mut self.status.playback);
        match intent {
            Intent::Play => playback.is_playing = true,
            Intent::Stop => self.halt(),
            Intent::Step { is_whole, is_back } => {
                let by = BigInt::from(if is_whole { playback.step.clone() } else { 1_u8.into() });
                self.go_by(if is_back { -by } else { by });
            }
            Intent::Go { to } => self.go(to.trim())?,
            Intent::Reset => self.go_to(self.editor.start().clone()),
            Intent::Faster => playback.faster(),
            Intent::Slower => {
                playback.slower();
                // The step under way may be the one that is too long.
                self.goal.take_if(|_| self.status.busy.is_none());
            }
            Intent::SetStep { step } => {
                let step = evaluate(&step).map_err(Refusal::new)?.try_into().ok();
                let step = step.filter(|step| *step > BigUint::ZERO);
                playback.step = step.ok_or_else(|| Refusal::new("a step is at least 1"))?;
                (playback.delay, playback.speeds_up) = (Duration::ZERO, false);
                self.goal.take_if(|_| self.status.busy.is_none());
            }
            Intent::SpeedUp { is_on } => playback.speeds_up = is_on,

            Intent::Draw { origin, cells, state, continues } => {
                let origin = Point::from(origin);
                let digits = (origin.x.bits() + origin.y.bits()) as usize / 8;
                let _memory = self.limits.reserve(cells.len() * (size_of::<Point>() + digits))?;
                let state = state ^ u8::from(self.editor.background_alive());
                // A stroke may stray past the edge of a grid.
                let is_inside = |it: &Point| snapshot.metadata.grid.locate(it).as_ref() == Some(it);
                let cells = cells.into_iter().map(|it| &origin + &it.into()).filter(is_inside);
                let cells = Vec::from_iter(cells.map(|cell| (cell, state)));
                if !cells.is_empty() {
                    return self.edit(&Edit::Draw { cells, continues });
                }
            }
            Intent::Select { rect } => self.editor.select(rect.map(Rect::from)),
            Intent::SelectAll => self.editor.select(snapshot.bounds.clone()),
            Intent::Shrink => {
                let bounds = self.editor.selected()?.pattern.bounds();
                self.editor.select(Some(
                    bounds.ok_or_else(|| Refusal::new("the selection has no cells"))?,
                ));
            }
            Intent::Clear => return self.edit(&Edit::Clear),
            Intent::ClearOutside => return self.edit(&Edit::ClearOutside),
            Intent::Fill { density, state } => {
                let seed = getrandom::u64().map_err(Refusal::new)?;
                return self.edit(&Edit::Fill { density, seed, state });
            }
            Intent::Move { by } => return self.edit(&Edit::Move(by.into())),
            Intent::Turn { symmetry } => return self.edit(&Edit::Turn(symmetry.parse()?)),
            Intent::Copy => return self.copy(),
            Intent::Cut => {
                return self.copy().and_then(|text| self.edit(&Edit::Clear).and(Ok(text)));
            }
            Intent::Paste { middle, mode, upload } => {
                return self.paste(middle.into(), &mode, upload);
            }
            Intent::Rule { rule } => {
                let mut spec =
                    format::rule_without_path(&rule, &self.reading_beside(&snapshot.metadata))?;
                spec.grid.get_or_insert_default();
                return self.edit(&Edit::Rule(spec));
            }
            Intent::Undo => return self.retrace(Editor::undo),
            Intent::Redo => return self.retrace(Editor::redo),

            Intent::Analyze => return self.analyze(),
            Intent::Find => self.find()?,
            Intent::ForgetFound => self.status.found = None,
            Intent::Builtin { name } => {
                let entry =
                    catalog::find(&name).ok_or_else(|| Refusal::new("there is no such pattern"))?;
                return self.open(entry.document(), None);
            }
            Intent::Open { name, is_forced, upload } => {
                let bytes = upload.unwrap_or_default();
                if self.reading.offer_rule_file(&name, &bytes)? {
                    return Ok(json!({"is_rule": true}));
                }
                let mut reading = self.reading.clone();
                if is_forced {
                    reading = reading.lenient(true).first(true);
                }
                return self.open(format::read(&bytes[..], &reading)?, Some(&name));
            }
        }
        Ok(Value::Null)
    }

    fn go(&mut self, text: &str) -> Result<(), Refusal> {
        let value = evaluate(text.strip_prefix('+').unwrap_or(text)).map_err(Refusal::new)?;
        let from = if text.starts_with(['+', '-']) {
            self.editor.generation().clone()
        } else {
            BigUint::ZERO
        };
        let goal = BigUint::try_from(value + BigInt::from(from)).ok();
        let start = self.editor.start();
        let goal = goal.filter(|goal| goal >= start).ok_or_else(|| {
            Refusal::new(format!(
                "that is before the start, which is generation {}",
                shorten(start)
            ))
        })?;
        self.go_to(goal);
        Ok(())
    }

    fn go_to(&mut self, goal: BigUint) {
        self.halt();
        self.jump_to(goal);
    }

    /// Keys that are pressed quickly add up, though the first has not arrived.
    fn go_by(&mut self, generations: BigInt) {
        let under_way = self.goal.clone().filter(|_| self.status.busy.is_some());
        let from = under_way.unwrap_or_else(|| self.status.snapshot.metadata.generation.clone());
        let goal = BigUint::try_from(generations + BigInt::from(from)).unwrap_or_default();
        self.go_to(goal.max(self.editor.start().clone()));
    }

    /// An edit ends a jump, but playing goes on.
    fn edit(&mut self, edit: &Edit) -> Answer {
        self.end_jump();
        let warnings = self.editor.edit(edit)?;
        self.is_stale = true;
        Ok(with_warnings(warnings))
    }

    fn retrace(&mut self, how: fn(&mut Editor) -> Result<&'static str>) -> Answer {
        self.halt();
        if how(&mut self.editor)? == Editor::OPENING {
            self.count_opening();
        }
        self.is_stale = true;
        Ok(Value::Null)
    }

    fn open(&mut self, mut document: Document, file: Option<&str>) -> Answer {
        files::name(&mut document.metadata, &document.pattern, file);
        self.halt();
        self.editor.open(&document)?;
        self.status.playback = Playback {
            is_playing: false,
            speeds_up: false,
            step: 1_u8.into(),
            ..self.status.playback
        };
        self.count_opening();
        self.is_stale = true;
        Ok(with_warnings(document.warnings))
    }

    /// Another pattern has taken this one's place, so the chart begins again.
    fn count_opening(&mut self) {
        self.chart = Chart::default();
        self.status.openings += 1;
    }

    /// The selection as text: RLE, or macrocell if it is too large for that.
    fn copy(&mut self) -> Answer {
        let Document { pattern, metadata, .. } = self.editor.copy()?;
        let is_small = pattern.population() < files::MOST_CELLS_AS_RLE.into();
        let limits = self.limits.part(files::MOST_TO_COPY);
        let write = |format: Format| {
            Buffer::fill(&limits, |out| format::write(out, &pattern, &metadata, format))
        };
        let rle = is_small.then(|| write(Format::Rle).ok()).flatten();
        // Without a text the cells are still on the editor's own clipboard.
        let text = rle.or_else(|| write(Format::Macrocell).ok());
        Ok(json!({"text": text.as_ref().map(|it| String::from_utf8_lossy(it.as_ref()))}))
    }

    fn paste(&mut self, middle: Point, mode: &str, upload: Option<Upload>) -> Answer {
        let how = match mode {
            "copy" => Combination::Copy,
            "xor" => Combination::SymmetricDifference,
            _ => Combination::Paste,
        };
        let snapshot = self.status.snapshot.clone();
        let (rule, mut warnings) = (&snapshot.metadata.rule, Vec::new());
        let cells = match upload {
            None => self
                .editor
                .clipboard()
                .ok_or_else(|| Refusal::new("nothing has been copied"))?
                .try_clone()?,
            Some(bytes) => {
                let mut piece = format::read(&bytes[..], &self.reading_beside(&snapshot.metadata))?;
                let is_other = piece.states_rule && !rule.includes(&piece.metadata.rule);
                let is_blank = snapshot.pattern.is_empty() && snapshot.metadata.grid.is_plane();
                // A text with a rule or a name of its own is a whole pattern, if there is none yet.
                let has_more =
                    is_other || !piece.metadata.grid.is_plane() || piece.metadata.name.is_some();
                if is_blank && has_more {
                    return self.open(piece, None);
                }
                warnings.append(&mut piece.warnings);
                let own = &piece.metadata.rule;
                warnings.extend(is_other.then(|| {
                    format!("the pasted cells were under {own}, and are now under {rule}")
                }));
                piece.pattern
            }
        };
        let Rect { width, height, .. } = cells.bounds().unwrap_or(Rect::new(0, 0, 0, 0));
        let corner = &middle - &Point::new(width / 2_u8, height / 2_u8);
        self.edit(&Edit::Paste { cells: cells.into(), corner, how })?;
        Ok(with_warnings(warnings))
    }

    /// How to read a text that goes with this pattern, whose rule may have come in its file.
    fn reading_beside(&self, Metadata { rule, .. }: &Metadata) -> ReadOptions {
        let reading = self.reading.clone().default_rule(rule.clone());
        rule.to_table().into_iter().fold(reading, ReadOptions::rule_file)
    }

    /// What the selection is by itself, or else what becomes of the whole pattern.
    fn analyze(&mut self) -> Answer {
        let is_whole = self.editor.selection().is_none();
        let document = if is_whole { self.editor.to_document() } else { self.editor.selected() }?;
        let universe = Universe::from_document(document)?.with_settings(self.settings.clone());
        let verdict = Analyzer::new().patience(Some(PATIENCE)).analyze(&universe)?;
        let is_periodic =
            verdict.period.is_some() && verdict.lifespan.as_ref() == Some(universe.generation());
        let code = is_periodic.then(|| analysis::apgcode(&universe.into_document()).ok()).flatten();
        Ok(json!({"is_whole": is_whole, "apgcode": code, "analysis": verdict}))
    }

    /// Finds the copies of the selection, in every orientation, and in every phase if it has a period.
    fn find(&mut self) -> Result<()> {
        self.halt();
        let object = self.editor.selected()?;
        self.publish();
        let needle = || Needle::new(&object.pattern).map(Needle::in_any_orientation);
        let needle = needle()?.in_any_phase(&object.metadata.rule).or_else(|_| needle())?;
        let Snapshot { pattern, metadata, .. } = &*self.status.snapshot;
        let matches = pattern.copy_within(&self.limits)?.find(&needle, &metadata.grid)?;
        let cells = matches.cells(&metadata.grid)?.copy_within(&self.limits.unstoppable())?;
        self.status.found = Some(Arc::new((cells, matches.count())));
        Ok(())
    }
}

fn with_warnings(warnings: Vec<String>) -> Value {
    json!({"warnings": Vec::from_iter(warnings.into_iter().map(for_the_page))})
}
