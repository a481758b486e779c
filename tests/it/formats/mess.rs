//! What editors, mail, forums and Windows do to a file changes nothing.

use lifejump::Pattern;
use lifejump::format::{self, Format, Metadata, ReadOptions};

use super::support::*;

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[test]
fn every_format_survives_every_mess() {
    let each_line = |text: &str, before: &str, after: &str| -> String {
        text.lines().map(|line| format!("{before}{line}{after}\n")).collect()
    };
    for &sample in SAMPLES {
        let windows = sample.replace('\n', "\r\n");
        for text in [
            windows.clone(),
            sample.replace('\n', "\r"),
            sample.trim_end().to_string(),
            format!("{windows}\x1a"),
            format!("\u{feff}{sample}"),
            format!("\n \n{sample}\n\n"),
            sample.to_uppercase(),
            sample.replace(' ', "\u{a0}"),
            each_line(sample, "    ", ""),
            each_line(sample, "\t", " \t"),
            format!("Look:\n[code]{}[/CODE] Nice!", sample.trim_end()),
            format!("<me> wrote:\n```life\n{sample}```\nand\n```\nmake\n```"),
        ] {
            assert_reads(text, &GLIDER);
        }
        let (head, tail) = sample.split_at(5);
        for bytes in [
            utf16(&format!("\u{feff}{windows}"), u16::to_le_bytes),
            utf16(&format!("\u{feff}{sample}"), u16::to_be_bytes),
            gzip(gzip(&windows)),
            [gzip(head), gzip(tail)].concat(),
        ] {
            assert_reads(bytes, &GLIDER);
        }
        assert_refused(utf16(sample, u16::to_le_bytes), "binary data");
    }
}

#[test]
fn prose_around_a_pattern_is_no_part_of_it() {
    assert_reads("P4 ships, 3 of them!\n\nx = 3, y = 3\nbo$2bo$3o! See [code]this[/code]", &GLIDER);
    assert_reads("Here it is\n#Life 1.06\n4 5", &[(4, 5)]);
    assert_reads("Here it is\n[M2]\n*$\n4 0 0 0 1", &[(0, 1)]);
    assert_reads("#C Use [code] and [/code] tags.\nbo$2bo$3o!", &GLIDER);
    for drawing in ["bo$2bo$3o!", ".O.\n..O\nOOO", "xq4_456"] {
        let document = read(format!("My first glider:\n\n{drawing}\n\nIsn't it nice?"));
        assert_eq!(document.pattern, cells(&GLIDER));
        assert_eq!(document.metadata.comments, ["My first glider:", "Isn't it nice?"]);
    }
}

#[test]
fn comments_are_decoded_and_escaped() {
    let comment = |bytes: &[u8]| read([b"#C ", bytes, b"\no!"].concat()).metadata.comments;
    assert_eq!(comment("voilà ✓".as_bytes()), ["voilà ✓"]);
    assert_eq!(comment(b"caf\xe9 \xa0\x93x\x94"), ["caf\u{fffd} \u{fffd}\u{fffd}x\u{fffd}"]);
    assert_eq!(comment("\x1b[2J\u{9b}\u{202e}".as_bytes()), [r"\u{1b}[2J\u{9b}\u{202e}"]);
}

#[test]
fn a_no_break_space_in_a_comment_comes_back() {
    let mut about = Metadata::default();
    about.name = Some("No.\u{a0}1".into());
    // Enough of them to cross several chunks.
    about.comments = vec!["\u{a0}5\u{a0}km\u{a0}".repeat(100); 200];
    for format in [Format::Rle, Format::Macrocell, Format::Life106, Format::Plaintext] {
        let file = written(&cells(&GLIDER), &about, format);
        assert_eq!(read(file.replace('\n', "\r\n")).metadata, about, "{format}");
        assert_eq!(read(file).metadata, about, "{format}");
    }
}

/// Large inputs arrive in chunks of 64 KiB, which can split anything.
#[test]
fn no_chunk_boundary_matters() {
    let tail =
        "\u{1f642}\r\n#C b\r\nx\u{a0}= 3, y = 3, rule = LifeSuper\r\n.pA$12.\r\n#C c\r\n100A!";
    let expected = read(format!("#C {tail}"));
    for length in (1 << 16) - tail.len() - 4..1 << 16 {
        let text = format!("#C {}{tail}", " ".repeat(length));
        let wide = format!("\u{feff}#C {}{tail}", " ".repeat(length - (1 << 15)));
        for document in [read(text), read(utf16(&wide, u16::to_le_bytes))] {
            assert_eq!(document.pattern, expected.pattern);
            assert_eq!(document.metadata.comments.concat().trim(), "\u{1f642}bc");
        }
    }
}

#[test]
fn a_large_file_reads_the_same_on_two_threads() {
    let soup = Pattern::soup(900, 900, 1, 0.4).unwrap();
    let options = ReadOptions::default().threads(2);
    for format in [Format::Rle, Format::Macrocell] {
        let mut file = Vec::new();
        format::write_gzip(&mut file, &soup, &Metadata::default(), format).unwrap();
        assert_eq!(format::read(&file[..], &options).unwrap().pattern, soup);
        let error = format::read(&file[..file.len() - 2], &options).unwrap_err();
        assert!(error.to_string().contains("truncated gzip"), "{error}");
    }
}
