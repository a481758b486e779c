//! One page's WebSocket: its intents go to the player, and it gets answers and frames.
//!
//! A page asks for a frame with a numbered *look*, and gets exactly one for each number. The frame is held
//! back until there is something new, and meanwhile the page may change its view under the same number.
//! So a slow link drops frames, and builds no queue.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::extract::{Path, State};
use axum::response::Response;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

use super::frame::{self, View};
use super::http::Names;
use super::inbox::Order;
use super::intents::{Answer, Intent, Place, Refusal, answer_json};
use super::status::Status;
use super::{Shared, files};
use crate::expression::evaluate;
use crate::render::Exposure;
use crate::{Error, Point};

/// Room for a view whose three numbers are as long as numbers get.
const MAX_MESSAGE: usize = 2 << 20;
/// What a byte of a message may take once it is parsed, and what an order takes besides.
const BYTES_PER_BYTE: usize = 32;
const BYTES_PER_ORDER: usize = 1024;

/// How often a page hears of work that is under way.
const TICK: Duration = Duration::from_millis(200);

/// What is answered from the snapshot, without the player.
#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "kebab-case")]
enum Question {
    Look(Look),
    /// The state of a cell.
    Cell {
        at: Place,
    },
    /// A live cell near this one.
    Near {
        at: Place,
    },
    /// The values of some expressions.
    Evaluate {
        texts: Vec<String>,
    },
}

#[derive(Deserialize)]
struct Look {
    number: u64,
    view: View,
    /// Whether it wants the generation of its last frame again, which it has had to move to see.
    #[serde(default)]
    again: bool,
}

/// What a page has been sent.
struct Sent {
    number: u64,
    view: View,
    status: Arc<Status>,
    was_unsaved: bool,
}

struct Connection {
    shared: Arc<Shared>,
    tab: String,
    answers: mpsc::UnboundedSender<Value>,
    look: Option<Look>,
    sent: Option<Sent>,
    exposure: Exposure,
}

pub(super) async fn upgrade(
    State(shared): State<Arc<Shared>>,
    Path((_, tab)): Names,
    request: WebSocketUpgrade,
) -> Response {
    let request = request.max_message_size(MAX_MESSAGE).max_frame_size(MAX_MESSAGE);
    request.read_buffer_size(1 << 14).write_buffer_size(0).on_upgrade(async |socket| {
        // An error means that the page has gone. It comes back by itself.
        let _ = converse(socket, shared, tab).await;
    })
}

async fn converse(
    mut socket: WebSocket,
    shared: Arc<Shared>,
    tab: String,
) -> Result<(), axum::Error> {
    let (mut changes, (answers, mut answered)) = (shared.status.clone(), mpsc::unbounded_channel());
    let hello =
        json!({"hello": {"rect": shared.first_rect, "most_bytes": files::upload_limit(&shared)}});
    socket.send(hello.to_string().into()).await?;
    let mut connection =
        Connection { shared, tab, answers, look: None, sent: None, exposure: Exposure::default() };
    loop {
        let is_waiting = connection.look.is_some();
        let mut is_tick = false;
        tokio::select! {
            biased;
            Some(answer) = answered.recv() => socket.send(answer.to_string().into()).await?,
            message = socket.recv() => match message.transpose()? {
                Some(Message::Text(text)) => connection.receive(&text),
                Some(_) => {}
                None => return Ok(()),
            },
            Ok(()) = changes.changed(), if is_waiting => {}
            () = tokio::time::sleep(TICK), if is_waiting => is_tick = true,
        }
        if let Some(frame) = connection.frame(is_tick).await {
            socket.send(frame.into()).await?;
        }
    }
}

impl Connection {
    fn receive(&mut self, text: &str) {
        let message: Value = serde_json::from_str(text).unwrap_or_default();
        let (id, answers) = (message["id"].as_u64(), self.answers.clone());
        let answer = move |answer: Answer| {
            let mut json = answer_json(answer);
            json["id"] = id.into();
            // The page may have gone, and the intent still counts.
            let _ = answers.send(json);
        };
        if message.get("ask").is_some() {
            let question = Question::deserialize(message).map_err(Refusal::new);
            return question
                .and_then(|it| self.answer(it))
                .transpose()
                .into_iter()
                .for_each(answer);
        }
        let order = Intent::deserialize(&message).map_err(Refusal::new).and_then(|intent| {
            let bytes = BYTES_PER_ORDER + text.len() * BYTES_PER_BYTE;
            Ok((intent, self.shared.frame_limits.reserve(bytes)?))
        });
        match order {
            Ok(_) if id.is_some_and(|id| !self.shared.inbox.is_new(&self.tab, id)) => {
                answer(Ok(Value::Null))
            }
            Ok((intent, memory)) => {
                let (sender, outcome) = oneshot::channel();
                self.shared.inbox.post(Order { intent, answer: sender, memory });
                tokio::spawn(async move {
                    answer(outcome.await.unwrap_or(Err(Error::Cancelled.into())))
                });
            }
            Err(refusal) => answer(Err(refusal)),
        }
    }

    /// A look has no answer but its frame.
    fn answer(&mut self, question: Question) -> Result<Option<Value>, Refusal> {
        let snapshot = self.shared.status.borrow().snapshot.clone();
        Ok(Some(match question {
            Question::Look(look) => {
                if self.sent.as_ref().is_none_or(|sent| sent.number < look.number) {
                    self.look = Some(look);
                }
                return Ok(None);
            }
            Question::Cell { at } => snapshot.pattern.state(at).into(),
            Question::Near { at } => json!(snapshot.pattern.cell_near(&Point::from(at))),
            Question::Evaluate { texts } => {
                let values =
                    texts.iter().take(4).map(|text| evaluate(text).map(|it| it.to_string()));
                values.collect::<Result<Value, _>>().map_err(Refusal::new)?
            }
        }))
    }

    /// The frame for the look that is waiting, if there is anything new to show.
    async fn frame(&mut self, is_tick: bool) -> Option<Vec<u8>> {
        let (look, sent) = (self.look.as_ref()?, self.sent.as_ref());
        let latest = self.shared.status.borrow().clone();
        let status = sent.filter(|_| look.again).map_or(latest, |sent| sent.status.clone());
        let found = |status: &Status| status.found.as_ref().map(Arc::as_ptr);
        let has_dots = sent.is_some_and(|it| {
            it.view == look.view
                && it.status.snapshot.serial == status.snapshot.serial
                && found(&it.status) == found(&status)
        });
        let was_unsaved = status.snapshot.unsaved.any();
        let has_status = sent
            .is_some_and(|it| Arc::ptr_eq(&it.status, &status) && it.was_unsaved == was_unsaved);
        if has_dots && has_status && !(is_tick && status.busy.is_some()) && !look.again {
            return None;
        }

        let Look { number, view, .. } = self.look.take()?;
        let mut header = status.to_json();
        let (limits, about) = (&self.shared.limits, &status.snapshot.about);
        header["memory"] =
            json!([limits.memory_limit() - limits.memory_available(), limits.memory_limit()]);
        if sent.is_none_or(|it| !Arc::ptr_eq(&it.status.snapshot.about, about)) {
            header["about"] = (**about).clone();
        }
        // The player makes the next generation while this one is drawn.
        self.shared.inbox.mark_shown(status.snapshot.serial);
        self.sent = Some(Sent { number, view: view.clone(), status: status.clone(), was_unsaved });
        if has_dots {
            return Some(frame::encode(&header, &[]));
        }

        let _alone = self.shared.drawing.lock().await;
        let (limits, mut exposure) =
            (self.shared.frame_limits.clone(), std::mem::take(&mut self.exposure));
        let draw = move || {
            if !status.playback.is_playing {
                exposure = Exposure::default();
            }
            let frame = match frame::dots(&status, &view, &mut exposure, &limits) {
                Ok((keys, dots)) => {
                    header["dots"] = keys;
                    frame::encode(&header, dots.as_ref())
                }
                Err(Refusal(cause)) => {
                    header["dots_error"] = cause.into();
                    frame::encode(&header, &[])
                }
            };
            (frame, exposure)
        };
        let frame;
        (frame, self.exposure) = tokio::task::spawn_blocking(draw).await.ok()?;
        Some(frame)
    }
}
