//! Cutting a text into its patterns.

use lifejump::Limits;
use lifejump::format::split;

const LIST: &str = "#N First!\nx = 3, y = 3, rule = B3/S23\nbo$2bo$\n\n3o!\n\nxs4_33\n  3o!  \n#C Cut short\n\
    x = 9, y = 9\no$\nx = 1, y = 1 o!\nbo$\n2o!\n#C Of nothing\nsoup:4x4:1\no$o\n2o$o\nglider\n#C The end";

fn pieces(bytes: &[u8], limits: &Limits) -> Vec<(u64, String)> {
    let text = |text: Result<_, _>| text.unwrap_or_else(|error| format!("error: {error}"));
    split(bytes, limits).unwrap().map(|listed| (listed.line, text(listed.text))).collect()
}

#[test]
fn a_list_is_cut_alike_however_it_was_saved() {
    let expected = [
        (1, "#N First!\nx = 3, y = 3, rule = B3/S23\nbo$2bo$\n3o!"),
        (7, "xs4_33"),
        (8, "3o!"),
        (9, "#C Cut short\nx = 9, y = 9\no$\n"),
        (12, "x = 1, y = 1 o!"),
        (13, "bo$\n2o!"),
        (16, "soup:4x4:1"),
        (17, "error: these lines have no !, so they may be one RLE or several"),
        (19, "glider"),
    ];
    let utf16 = format!("\u{feff}{LIST}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    std::io::Write::write_all(&mut gzip, LIST.as_bytes()).unwrap();
    let texts = [
        LIST.into(),
        LIST.replace('\n', "\r\n"),
        LIST.replace('\n', "\r"),
        format!("\u{feff}{LIST}\n"),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16, gzip.finish().unwrap()]) {
        assert_eq!(
            pieces(&bytes, &Limits::default()),
            expected.map(|(line, text)| (line, text.into()))
        );
    }
}

#[test]
fn what_is_no_list_ends_it_with_one_error() {
    let endless = format!("x = 1, y = 1\n{}", "o$\n".repeat(9999));
    for (rest, cause) in [
        ("[M2]\n**$\n", "macrocell"),
        ("\0\n3o!", "binary"),
        (&endless, "too large"),
        (&"o".repeat(99_999), "too large"),
    ] {
        let pieces = pieces(format!("o!\n{rest}").as_bytes(), &Limits::new(1 << 20));
        assert!(
            pieces.len() == 2 && pieces[0].1 == "o!" && pieces[1].1.contains(cause),
            "{pieces:?}"
        );
    }
}
