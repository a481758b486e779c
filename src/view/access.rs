//! Who may use the server.
//!
//! The token keeps out other users of the machine. Another site could still have the user's own browser
//! send a request, by a form or a socket, or by binding its name to the loopback address. The browser
//! then gives that site away in `Origin` or in `Host`.

use std::io;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use axum::http::HeaderMap;
use axum::http::header::{HOST, ORIGIN};
use axum::http::uri::Authority;
use subtle::ConstantTimeEq;

pub(super) struct Access {
    token: String,
    launch_token: String,
    has_launched: AtomicBool,
}

pub(super) enum Verdict {
    Allowed,
    /// It is the first to bring the launch token.
    Launching,
    Refused(&'static str),
}

impl Access {
    pub fn new() -> io::Result<Self> {
        let token = || {
            let mut bytes = [0; 16];
            getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
            Ok::<_, io::Error>(format!("{:032x}", u128::from_le_bytes(bytes)))
        };
        Ok(Self { token: token()?, launch_token: token()?, has_launched: false.into() })
    }

    pub fn token(&self) -> &str {
        &self.token
    }

    pub fn launch_token(&self) -> &str {
        &self.launch_token
    }

    pub fn judge(&self, path: &str, headers: &HeaderMap) -> Verdict {
        let host = headers.get(HOST).and_then(|it| it.to_str().ok()).unwrap_or_default();
        // Any port will do, as a tunnel may have another at its near end.
        let is_local = |host: Authority| ["127.0.0.1", "localhost", "[::1]"].contains(&host.host());
        if host.contains('@') || !host.parse().is_ok_and(is_local) {
            return Verdict::Refused("The viewer answers only at 127.0.0.1 or localhost.");
        }
        if headers.get_all(ORIGIN).iter().any(|origin| *origin != format!("http://{host}")) {
            return Verdict::Refused("The viewer answers only its own page.");
        }
        let given = path.split('/').nth(1).unwrap_or_default().as_bytes();
        let is = |token: &str| bool::from(given.ct_eq(token.as_bytes()));
        if is(&self.token) {
            Verdict::Allowed
        } else if is(&self.launch_token) && !self.has_launched.swap(true, Relaxed) {
            Verdict::Launching
        } else {
            Verdict::Refused("Open the whole address that the viewer printed when it started.")
        }
    }
}
