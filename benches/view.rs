//! How quickly the viewer answers, as a page of 1920x1080 pixels sees it over the loopback address.
//!
//! `cargo bench --bench view -- FILE...` zooms from the whole of each pattern down to its cells, at rest
//! and during a jump. Each time is from the request for a frame to its last byte.

use std::net::TcpStream;
use std::time::{Duration, Instant};

use lifejump::format::ReadOptions;
use lifejump::view::{Options, Server};
use lifejump::{BigInt, BigUint, Engine, Limits, Pattern, Point, Settings, Universe, fs};
use serde_json::{Value, json};
use tungstenite::stream::MaybeTlsStream;
use tungstenite::{Message, WebSocket};

const SCREEN: (u32, u32) = (1920, 1080);

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

struct Page {
    socket: WebSocket<MaybeTlsStream<TcpStream>>,
    sent: u64,
    _server: Server,
}

impl Page {
    fn open(word: &str) -> Result<(Self, Pattern)> {
        let limits = Limits::new(fs::default_memory_limit());
        let document = fs::open(word, &ReadOptions::default().limits(limits.clone()))?;
        // Under `auto` a ship's period is soon found, and the jump would end.
        let universe = Universe::from_document(document)?
            .with_settings(Settings::new().engine(Engine::Hashlife).limits(limits));
        let server = Server::start(&universe, Options::default())?;
        let (mut socket, _) =
            tungstenite::connect(server.address().replace("http", "ws") + "socket/0")?;
        socket.read()?;
        Ok((Self { socket, sent: 0, _server: server }, universe.into_pattern()))
    }

    /// Sends a message, and gives the time until its answer or its frame.
    fn ask(&mut self, mut message: Value) -> Result<(Duration, Message)> {
        self.sent += 1;
        (message["id"], message["number"]) = (self.sent.into(), self.sent.into());
        let started = Instant::now();
        self.socket.send(message.to_string().into())?;
        let answer = self.socket.read()?;
        Ok((started.elapsed(), answer))
    }

    /// Looks at the dots around `middle`, and gives the time with the frame's header.
    fn look(
        &mut self,
        middle: &Point,
        scale: &BigUint,
        (columns, rows): (u32, u32),
    ) -> Result<(Duration, Value)> {
        let half = |dots: u32| BigInt::from(scale * (dots / 2));
        let corner = middle - &Point::new(half(columns), half(rows));
        let view =
            json!({"corner": corner, "scale": scale.to_string(), "columns": columns, "rows": rows});
        let (time, frame) = self.ask(json!({"ask": "look", "view": view}))?;
        let frame = frame.into_data();
        let length = u32::from_le_bytes(frame[..4].try_into()?) as usize;
        let header: Value = serde_json::from_slice(&frame[4..4 + length])?;
        if !header["dots_error"].is_null() {
            return Err(format!("a frame has no dots: {}", header["dots_error"]).into());
        }
        Ok((time, header))
    }

    /// The median and the longest time of a frame, in a pan at each zoom. Also whether a jump went on all along.
    fn tour(&mut self, pattern: &Pattern) -> Result<(String, bool)> {
        let bounds = pattern.bounds().ok_or("the pattern has no cells")?;
        let middle = &bounds.corner() + &Point::new(&bounds.width / 2_u8, &bounds.height / 2_u8);
        let middle = pattern.cell_near(&middle).unwrap_or_default();
        let widest = (bounds.width.max(bounds.height) / SCREEN.1).bits();
        let scales =
            (0..=widest).flat_map(|bits| [2_u8, 3].map(|it| (BigUint::from(it) << bits) >> 1_u8));
        let (mut times, mut was_busy) = (Vec::new(), true);
        for scale in scales.skip(1) {
            for pan in 0..4_u32 {
                let (time, header) =
                    self.look(&(&middle + &Point::new(&scale * (pan * 50), 0)), &scale, SCREEN)?;
                times.push(time.as_secs_f64() * 1000.0);
                was_busy &= !header["busy"].is_null();
            }
        }
        times.sort_by(f64::total_cmp);
        Ok((format!("{:.0} / {:.0}", times[times.len() / 2], times[times.len() - 1]), was_busy))
    }
}

fn main() -> Result<()> {
    println!(
        "| pattern | a frame at rest, ms: median / longest | during a jump | Stop, ms |\n|---|--:|--:|--:|"
    );
    for word in std::env::args().skip(1).filter(|word| !word.starts_with("--")) {
        let (mut page, pattern) = Page::open(&word)?;
        let (at_rest, _) = page.tour(&pattern)?;
        page.ask(json!({"do": "go", "to": "+10^100"}))?;
        std::thread::sleep(Duration::from_millis(500));
        let (jumping, was_busy) = page.tour(&pattern)?;
        let jumping = if was_busy { jumping } else { "it ended too soon".into() };
        let stop = page.ask(json!({"do": "stop"}))?.0.as_millis();
        println!("| {word} | {at_rest} | {jumping} | {stop} |");
    }

    let (mut page, _) = Page::open("gosper-gun")?;
    page.ask(json!({"do": "play"}))?;
    let (started, mut frames) = (Instant::now(), 0);
    while started.elapsed() < Duration::from_secs(1) {
        let (_, header) =
            page.look(&Point::default(), &1_u8.into(), (SCREEN.0 / 8, SCREEN.1 / 8))?;
        frames += u32::from(!header["dots"].is_null());
    }
    println!(
        "\nThe Gosper gun plays {frames} frames a second, for a page that takes no time to draw them."
    );
    Ok(())
}
