//! The server of `view`: whom it refuses, and what it does with bad input. `tests/browser` has the page.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use nix::sys::signal::Signal;
use serde_json::{Value, json};
use tungstenite::WebSocket;

use crate::harness::{Running, Scratch, TIMEOUT};

pub struct Viewer {
    pub running: Running,
    scratch: Scratch,
    host: String,
    token: String,
}

pub struct Tab(WebSocket<TcpStream>, u64);

impl Viewer {
    pub fn start(words: &str) -> Self {
        let scratch = Scratch::new();
        let mut running = scratch.spawn(&format!("view {words} --no-open"));
        let mut address = String::new();
        BufReader::new(running.child().stdout.as_mut().unwrap()).read_line(&mut address).unwrap();
        let ["http:", "", host, token, "\n"] = address.split('/').collect::<Vec<_>>()[..] else {
            panic!("{address}");
        };
        Self { running, scratch, host: host.into(), token: token.into() }
    }

    fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(&self.host).unwrap();
        stream.set_read_timeout(Some(TIMEOUT)).unwrap();
        stream
    }

    pub fn tab(&self, name: &str) -> Tab {
        let address = format!("ws://{}/{}/socket/{name}", self.host, self.token);
        let (mut socket, _) = tungstenite::client(address, self.connect()).unwrap();
        assert!(socket.read().unwrap().to_text().unwrap().contains("hello"));
        Tab(socket, 0)
    }

    /// The whole response. In `head`, HOST and TOKEN stand for the right ones.
    fn request(&self, head: &str, body: &str) -> String {
        let head =
            head.replace("HOST", &self.host).replace("TOKEN", &self.token).replace('\n', "\r\n");
        let mut stream = self.connect();
        write!(stream, "{head}\r\nConnection: close\r\n\r\n{body}").unwrap();
        let mut response = Vec::new();
        stream.read_to_end(&mut response).unwrap();
        String::from_utf8_lossy(&response).into()
    }

    fn get(&self, path: &str) -> String {
        self.request(&format!("GET /TOKEN/{path} HTTP/1.1\nHost: HOST"), "")
    }

    fn upload(&self, name: &str, length: usize, body: &str) -> String {
        let intent = json!({"do": "open", "name": name, "is_forced": false}).to_string();
        let intent = BASE64_STANDARD.encode(intent);
        self.request(&format!("POST /TOKEN/upload HTTP/1.1\nHost: HOST\nX-Intent: {intent}\nContent-Length: {length}"), body)
    }
}

impl Tab {
    fn send(&mut self, mut message: Value) -> tungstenite::Message {
        self.1 += 1;
        (message["id"], message["number"]) = (self.1.into(), self.1.into());
        self.0.send(message.to_string().into()).unwrap();
        self.0.read().unwrap()
    }

    fn answer(&mut self, intent: Value) -> Value {
        serde_json::from_slice(&self.send(intent).into_data()).unwrap()
    }

    pub fn order(&mut self, intent: Value) {
        let answer = self.answer(intent);
        assert!(answer["error"].is_null(), "{answer}");
    }

    fn header(&mut self, scale: u32, (columns, rows): (u32, u32)) -> Value {
        // A view that is new is answered at once.
        let corner = json!({"x": format!("-{}", self.1), "y": "0"});
        let view =
            json!({"corner": corner, "scale": scale.to_string(), "columns": columns, "rows": rows});
        let frame = self.send(json!({"ask": "look", "view": view})).into_data();
        let length = u32::from_le_bytes(frame[..4].try_into().unwrap()) as usize;
        serde_json::from_slice(&frame[4..4 + length]).unwrap()
    }

    /// The header of a frame.
    pub fn look(&mut self, scale: u32, size: (u32, u32)) -> Value {
        let header = self.header(scale, size);
        assert!(header["dots"].is_object(), "{}", header["dots_error"]);
        header
    }

    pub fn until_idle(&mut self) -> Value {
        crate::harness::wait_until(|| self.look(1, (8, 8))["busy"].is_null());
        self.look(1, (8, 8))
    }
}

fn dot(x: &str) -> Value {
    json!({"do": "draw", "origin": {"x": x, "y": "0"}, "cells": [[0, 0]], "state": 1, "continues": false})
}

#[test]
fn nothing_is_given_or_changed_without_the_token_or_for_another_site() {
    let viewer = Viewer::start("glider");
    assert!(viewer.host.starts_with("127.0.0.1:") && viewer.token.len() == 32);
    assert_ne!(viewer.token, Viewer::start("glider").token);
    const SOCKET: &str = "\nUpgrade: websocket\nSec-WebSocket-Version: 13\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==";
    let open = BASE64_STANDARD.encode(r#"{"do":"open","name":"a","is_forced":false}"#);
    let upload = format!("\nX-Intent: {open}\nContent-Length: 2");
    for (method, path, more, body) in [
        ("GET", "", "", ""),
        ("GET", "download/rle", "", ""),
        ("GET", "socket/1", SOCKET, ""),
        ("POST", "upload", &upload, "o!"),
    ] {
        for (token, headers) in [
            ("", "Host: HOST"),
            ("/", "Host: HOST"),
            ("/TOKEN0", "Host: HOST"),
            (&format!("/{}", &viewer.token[..31]), "Host: HOST"),
            ("/TOKEN", "Host: example.test"),
            ("/TOKEN", "Host: localhost.example.test"),
            ("/TOKEN", "Host: example.test@localhost"),
            ("/TOKEN", "Accept: */*"),
            ("/TOKEN", "Host: HOST\nOrigin: http://example.test"),
            ("/TOKEN", "Host: HOST\nOrigin: http://127.0.0.1:1"),
            ("/TOKEN", "Host: HOST\nOrigin: null"),
        ] {
            let response =
                viewer.request(&format!("{method} {token}/{path} HTTP/1.1\n{headers}{more}"), body);
            assert!(
                response.starts_with("HTTP/1.1 403") && !response.contains(&viewer.token),
                "{path} {headers}"
            );
        }
    }
    let tunnelled =
        "GET /TOKEN/download/rle HTTP/1.1\nHost: localhost:9000\nOrigin: http://localhost:9000";
    assert!(viewer.request(tunnelled, "").contains("bo$2bo$3o!"));
    let page = viewer.get("");
    assert!(
        page.contains("script-src 'self';")
            && page.contains("default-src 'none'")
            && page.contains("<canvas")
    );
}

#[test]
fn the_address_that_a_browser_is_started_with_works_once() {
    use lifejump::view::{Options, Server};
    let server =
        Server::start(&lifejump::Universe::new(Default::default()), Options::default()).unwrap();
    let (own, launch) = (server.address(), server.launch_address());
    let [_, _, host, once, _] = launch.split('/').collect::<Vec<_>>()[..] else {
        panic!("{launch}")
    };
    let leads_to_the_page = || {
        let (mut stream, mut response) = (TcpStream::connect(host).unwrap(), String::new());
        write!(stream, "GET /{once}/ HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n")
            .unwrap();
        stream.read_to_string(&mut response).unwrap();
        response.contains(own.split('/').nth(3).unwrap())
    };
    assert_eq!([leads_to_the_page(), leads_to_the_page()], [true, false]);
}

#[test]
fn no_request_reaches_a_file_of_the_server() {
    let viewer = Viewer::start("glider");
    viewer.scratch.write("own.rle", "2o$2o!");
    viewer
        .scratch
        .write("Own.rule", "@RULE Own\n@TABLE\nn_states:3\nneighborhood:Moore\nsymmetries:none\n");
    let (mut tab, folder) = (viewer.tab("1"), viewer.scratch.path("").display().to_string());
    for rule in
        ["Own.rule", "Own", "./Own", &format!("{folder}Own"), &format!("{folder}Own.rule:T9,9")]
    {
        assert!(tab.answer(json!({"do": "rule", "rule": rule}))["error"].is_string(), "{rule}");
        let text = format!("x = 1, y = 1, rule = {rule}\no!");
        assert!(viewer.upload("a.rle", text.len(), &text).starts_with("HTTP/1.1 422"), "{rule}");
    }
    assert!(tab.answer(json!({"do": "builtin", "name": "own.rle"}))["error"].is_string());
    for path in ["own.rle", "..%2Fown.rle", "download/own.rle", "thumbnail/own.rle"] {
        assert!(viewer.get(path).starts_with("HTTP/1.1 4"), "{path}");
    }
    assert!(viewer.upload("../made.rle", 2, "o!").starts_with("HTTP/1.1 200"));
    assert_eq!(viewer.scratch.files(), ["Own.rule", "own.rle"]);
}

#[test]
fn bad_input_is_answered_with_its_cause_and_changes_nothing() {
    let viewer = Viewer::start("glider --memory 200MiB");
    let mut tab = viewer.tab("1");
    tab.order(dot("9"));
    let all = json!({"x": "0", "y": "0", "width": "60000", "height": "60000"});
    tab.order(json!({"do": "select", "rect": all}));
    let facts = |it: Value| ["numbers", "undo", "redo"].map(|key| it[key].clone());
    let before = facts(tab.look(1, (8, 8)));
    for (intent, cause) in [
        (json!({"do": "go", "to": "2^"}), "expected a number"),
        (json!({"do": "go", "to": "-1"}), "before the start"),
        (json!({"do": "go", "to": "9^9^9"}), "too large"),
        (json!({"do": "set-step", "step": "0"}), "at least 1"),
        (json!({"do": "rule", "rule": "B9/S"}), "B9/S"),
        (json!({"do": "rule", "rule": "Nonesuch"}), "drop the rule file"),
        (json!({"do": "rule", "rule": "B3/S23:P2,2"}), "outside the grid"),
        (json!({"do": "fill", "density": 0.5, "state": 1}), "out of memory"),
        (json!({"do": "fill", "density": 7, "state": 1}), "density"),
        (json!({"do": "turn", "symmetry": "sideways"}), "sideways"),
        (
            json!({"do": "paste", "middle": {"x": "0", "y": "0"}, "mode": "live"}),
            "nothing has been copied",
        ),
        (
            json!({"do": "draw", "origin": {"x": "0", "y": "0"}, "cells": [[0, 0]], "state": 9, "continues": true}),
            "state 9",
        ),
        (json!({"do": "redo"}), "nothing to redo"),
        (json!({"do": "dance"}), "dance"),
        (json!({"ask": "cell"}), "missing field"),
    ] {
        let answer = tab.answer(intent);
        assert!(answer["error"].as_str().is_some_and(|it| it.contains(cause)), "{cause}: {answer}");
    }
    assert!(
        tab.header(1, (1 << 20, 1 << 20))["dots_error"].as_str().unwrap().contains("too large")
    );
    assert!(viewer.upload("a.rle", 16, "x = 3, y = 1\n3q!").contains("line 2"));
    assert!(viewer.upload("a.rle", 1 << 30, "").contains("at most"));
    assert_eq!(facts(tab.look(1, (8, 8))), before);
}

#[test]
fn an_intent_that_is_sent_again_after_a_dropped_connection_counts_once() {
    let viewer = Viewer::start("empty");
    for _ in 0..2 {
        let mut tab = viewer.tab("same");
        [dot("1"), dot("5"), json!({"do": "undo"})]
            .into_iter()
            .for_each(|intent| tab.order(intent));
    }
    let mut other = viewer.tab("other");
    other.order(json!({"do": "undo"}));
    assert_eq!(other.look(1, (8, 8))["undo"], json!(null));
}

#[test]
fn the_end_of_the_viewer_rescues_what_was_not_downloaded() {
    let mut viewer = Viewer::start("block -g 10^30");
    let mut tab = viewer.tab("1");
    tab.until_idle();
    tab.order(dot("50"));
    assert!(viewer.get("download/mc").starts_with("HTTP/1.1 200"));
    tab.order(json!({"do": "builtin", "name": "glider"}));
    tab.order(dot("10^100"));
    tab.order(json!({"do": "builtin", "name": "acorn"}));
    viewer.running.signal(Signal::SIGINT);
    viewer.running.outcome().expect(130);
    assert_eq!(viewer.scratch.files(), ["view.rescued.mc"]);
    assert_eq!(viewer.scratch.out("population view.rescued.mc"), "6");
}

#[test]
fn a_time_limit_ends_it_with_its_checkpoint_and_a_taken_port_is_named() {
    let scratch = Scratch::new();
    scratch.run("view glider --no-open --timeout 0.3s --checkpoint c.mc").expect(3);
    assert_eq!(scratch.out("diff glider c.mc"), "same");
    let first = Viewer::start("glider");
    let port = first.host.split(':').nth(1).unwrap();
    assert!(
        scratch.refusal(&format!("view --no-open --port {port}")).contains("another with --port")
    );
}
