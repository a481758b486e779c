//! The routes: the page's files, its socket, uploads and downloads. Each starts with the token.

use std::future::IntoFuture;
use std::io;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use axum::Router;
use axum::extract::{Path, Request, State};
use axum::http::StatusCode;
use axum::http::header::{self, HeaderName, HeaderValue};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use tokio::sync::oneshot;

use super::access::Verdict;
use super::{Shared, files, socket};

macro_rules! page {
    ($($name:literal,)*) => { &[$(($name, include_str!(concat!("page/", $name)))),*] };
}

const PAGE: &[(&str, &str)] = page![
    "index.html",
    "style.css",
    "icons.svg",
    "favicon.svg",
    "app.js",
    "camera.js",
    "commands.js",
    "connection.js",
    "dialogs.js",
    "dom.js",
    "files.js",
    "inspector.js",
    "main.js",
    "numbers.js",
    "stage.js",
    "toolbars.js",
    "tools.js",
];

/// Scripts come only from the server's own files, nothing is fetched from elsewhere, and the token is
/// never passed on.
const HEADERS: [(HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
         connect-src 'self'; base-uri 'none'; form-action 'none'",
    ),
    (header::REFERRER_POLICY, "same-origin"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::CACHE_CONTROL, "no-store"),
];

/// Serves on a thread of its own, until the sender is dropped.
pub(super) fn serve(
    listener: std::net::TcpListener,
    shared: Arc<Shared>,
) -> io::Result<(oneshot::Sender<()>, JoinHandle<()>)> {
    // One thread draws frames while another writes a download.
    let runtime = tokio::runtime::Builder::new_current_thread()
        .max_blocking_threads(2)
        .enable_all()
        .build()?;
    listener.set_nonblocking(true)?;
    let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
    let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
    let routes = Router::new()
        .route("/{token}", get(|State(it): State<Arc<Shared>>| async move { to_the_page(&it) }))
        .route("/{token}/", get(|| async { file("index.html") }))
        .route("/{token}/{name}", get(|Path((_, name)): Names| async move { file(&name) }))
        .route("/{token}/socket/{tab}", get(socket::upgrade))
        .route("/{token}/upload", post(files::upload))
        .route("/{token}/download/{kind}", get(files::download))
        .route("/{token}/catalog", get(files::catalog))
        .route("/{token}/thumbnail/{name}", get(files::thumbnail))
        .layer(middleware::from_fn_with_state(shared.clone(), guard))
        .with_state(shared);
    let (quit, is_over) = oneshot::channel();
    let serving = thread::Builder::new().spawn(move || {
        runtime.spawn(axum::serve(listener, routes).into_future());
        let _ = runtime.block_on(is_over);
    })?;
    Ok((quit, serving))
}

/// The token, and the name that follows it.
pub(super) type Names = Path<(String, String)>;

async fn guard(State(shared): State<Arc<Shared>>, request: Request, next: Next) -> Response {
    let mut response = match shared.access.judge(request.uri().path(), request.headers()) {
        Verdict::Allowed => next.run(request).await,
        Verdict::Launching => to_the_page(&shared),
        Verdict::Refused(reason) => (StatusCode::FORBIDDEN, reason).into_response(),
    };
    response.headers_mut().extend(HEADERS.map(|(name, it)| (name, HeaderValue::from_static(it))));
    response
}

fn to_the_page(shared: &Shared) -> Response {
    Redirect::to(&format!("/{}/", shared.access.token())).into_response()
}

fn file(name: &str) -> Response {
    let Some((_, text)) = PAGE.iter().find(|(known, _)| *known == name) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    ([(header::CONTENT_TYPE, kind)], *text).into_response()
}
