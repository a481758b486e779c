//! Files, which come and go only by upload and download. A name from the page is never a path.

use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::extract::{Path, Request, State};
use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};
use tokio::sync::oneshot;

use super::Shared;
use super::http::Names;
use super::inbox::Order;
use super::intents::{Answer, Intent, Refusal, answer_json};
use super::status::Status;
use crate::format::{self, Document, Format, Metadata, escape_control};
use crate::render::{Film, ImageFormat, ImageOptions, Theme};
use crate::{Buffer, Error, Limits, Pattern, Universe, catalog};

/// An upload may have this many bytes, and one part in this many of the memory.
const MOST_TO_UPLOAD: usize = 256 << 20;
const UPLOAD_SHARE: usize = 16;

/// The longest text for the system's clipboard, and the most cells that are written there as RLE.
pub(super) const MOST_TO_COPY: usize = 64 << 20;
pub(super) const MOST_CELLS_AS_RLE: u32 = 4_000_000;

const THUMBNAIL: (u32, u32) = (288, 176);

pub(super) fn upload_limit(shared: &Shared) -> usize {
    MOST_TO_UPLOAD.min(shared.limits.memory_limit() / UPLOAD_SHARE)
}

/// Calls a pattern that has no name after its `file`. What is drawn on the built-in `empty` must not
/// be called that.
pub(super) fn name(metadata: &mut Metadata, cells: &Pattern, file: Option<&str>) {
    if cells.is_empty() && file.is_none() {
        (metadata.name, metadata.comments) = Default::default();
    }
    let file = file.map(|file| file.strip_suffix(".gz").unwrap_or(file));
    let stem = file.map(|file| file.rsplit_once('.').map_or(file, |(stem, _)| stem));
    metadata.name = metadata.name.take().or(stem.map(escape_control));
}

fn json_response(answer: Answer) -> Response {
    let status = if answer.is_ok() { StatusCode::OK } else { StatusCode::UNPROCESSABLE_ENTITY };
    let kind = [(header::CONTENT_TYPE, "application/json")];
    (status, kind, answer_json(answer).to_string()).into_response()
}

/// The body is a file. The header `X-Intent` says what to do with it, as JSON in Base64.
pub(super) async fn upload(State(shared): State<Arc<Shared>>, request: Request) -> Response {
    json_response(receive(&shared, request).await)
}

async fn receive(shared: &Shared, request: Request) -> Answer {
    let (request, body) = request.into_parts();
    let text = |name| request.headers.get(name).and_then(|it| it.to_str().ok()).unwrap_or_default();
    let intent = BASE64_STANDARD.decode(text("x-intent")).map_err(Refusal::new)?;
    let mut intent = serde_json::from_slice(&intent).map_err(Refusal::new)?;
    let most = upload_limit(shared);
    let length = text("content-length").parse().ok().filter(|&length: &usize| length <= most);
    let length =
        length.ok_or_else(|| Refusal::new(format!("an upload may have at most {most} bytes")))?;
    // It is held twice while its parts are joined.
    let mut memory = shared.limits.reserve(2 * length)?;
    let bytes = axum::body::to_bytes(body, length).await.map_err(Refusal::new)?;
    memory.resize(length)?;
    match &mut intent {
        Intent::Open { upload, .. } | Intent::Paste { upload, .. } => *upload = Some(bytes),
        _ => return Err(Refusal::new("that takes no file")),
    }
    let (answer, outcome) = oneshot::channel();
    shared.inbox.post(Order { intent, answer, memory });
    outcome.await.unwrap_or(Err(Error::Cancelled.into()))
}

/// The generation that is shown, as `rle`, `mc` or `png`. A picture is of the selection, if there is one.
pub(super) async fn download(
    State(shared): State<Arc<Shared>>,
    Path((_, kind)): Names,
    uri: Uri,
) -> Response {
    let (status, limits) = (shared.status.borrow().clone(), shared.limits.clone());
    file_response(move || {
        let Status { snapshot, selection, .. } = &*status;
        let cells = snapshot.pattern.copy_within(&limits)?;
        let format = match &*kind {
            "rle" => Format::Rle,
            "mc" => Format::Macrocell,
            "png" => {
                let mut film = film(&uri);
                film.rect.clone_from(selection);
                return picture(film, Document::new(cells, snapshot.metadata.clone()), &limits);
            }
            _ => return Err(Refusal::new("a download is rle, mc or png")),
        };
        let file =
            Buffer::fill(&limits, |out| format::write(out, &cells, &snapshot.metadata, format))?;
        snapshot.unsaved.mark_saved();
        Ok((file, "application/octet-stream"))
    })
    .await
}

pub(super) async fn catalog() -> Response {
    let entry = |it: &catalog::Entry| json!({"name": it.name(), "description": it.description()});
    json_response(Ok(Value::from_iter(catalog::all().iter().map(entry))))
}

pub(super) async fn thumbnail(
    State(shared): State<Arc<Shared>>,
    Path((_, name)): Names,
    uri: Uri,
) -> Response {
    let limits = shared.frame_limits.clone();
    file_response(move || {
        let entry = catalog::find(&name).ok_or_else(|| Refusal::new("there is no such pattern"))?;
        let (mut film, document) = (film(&uri), entry.document());
        // The margin keeps a block from filling the picture.
        film.rect = document
            .pattern
            .bounds()
            .map(|it| it.grown(if it.height < 8_u8.into() { 3 } else { 2 }));
        film.options.size = Some(THUMBNAIL);
        picture(film, document, &limits)
    })
    .await
}

/// A picture in the theme that the query names.
fn film(uri: &Uri) -> Film {
    let mut options = ImageOptions::new(ImageFormat::Png);
    options.theme = if uri.query() == Some("light") { Theme::Light } else { Theme::Dark };
    Film::new(options)
}

/// The bytes and the media type of a file.
type File = (Buffer, &'static str);

fn picture(mut film: Film, mut document: Document, limits: &Limits) -> Result<File, Refusal> {
    document.pattern.set_limits(limits.clone());
    let mut universe = Universe::from_document(document)?;
    Ok((Buffer::fill(limits, |out| film.write(out, &mut universe))?, "image/png"))
}

async fn file_response(make: impl FnOnce() -> Result<File, Refusal> + Send + 'static) -> Response {
    match tokio::task::spawn_blocking(make).await.map_err(Refusal::new).flatten() {
        Ok((file, kind)) => {
            ([(header::CONTENT_TYPE, kind)], Body::from(Bytes::from_owner(file))).into_response()
        }
        Err(refusal) => json_response(Err(refusal)),
    }
}
