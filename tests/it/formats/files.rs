//! The command line's paths: checked first, replaced whole, and never the end of a result.

use super::support::*;
use crate::common::GLIDER as GLIDER_RLE;
use crate::harness::Scratch;

#[test]
fn the_extension_chooses_format_and_compression() {
    let scratch = Scratch::new();
    let files = [
        ("a.CSV", &b"x,y\n"[..]),
        ("a.cells", b".O."),
        ("a.mc", b"[M2]"),
        ("a.rle.gz", b"\x1f\x8b"),
    ];
    for (name, start) in files {
        scratch.ok(&format!("run {GLIDER_RLE} -o {name}"));
        let file = scratch.read(name);
        assert!(file.starts_with(start), "{name}");
        assert_reads(file, &GLIDER);
    }
    assert_eq!(scratch.files(), files.map(|(name, _)| name));
}

#[test]
fn an_error_names_the_file_on_its_first_line() {
    let scratch = Scratch::new();
    scratch.write("cut.rle", "x = 3, y = 3\nbo$2b");
    let message = scratch.refusal("run cut.rle -o out.rle");
    assert_eq!(scratch.files(), ["cut.rle"]);
    assert!(message.lines().next().unwrap().contains("cut.rle: line 2, column 6: truncated RLE"));
}

#[test]
fn a_bad_output_is_refused_before_the_work() {
    let scratch = Scratch::new();
    for (path, cause) in [
        ("none/a.rle", "no directory none"),
        (".", "it is a directory"),
        ("a.rle/", "not the name of a file"),
        ("a.doc", "--format"),
        ("a.png", "only read"),
    ] {
        let message = scratch.refusal(&format!("run acorn --engine=direct -g 10^12 -o {path}"));
        assert!(message.contains(cause), "{path}: {message}");
    }
    assert!(scratch.files().is_empty());
}

#[test]
fn a_result_too_large_for_its_format_is_rescued() {
    let scratch = Scratch::new();
    scratch.write("a.rle", "old");
    for rescued in ["a.rescued.mc", "a.rescued-2.mc"] {
        let message = scratch.refusal("run gosper-gun -g 10^30 -o a.rle");
        assert!(message.contains("as RLE") && message.contains(rescued), "{message}");
        let document = read(scratch.read(rescued));
        assert_eq!(document.metadata.generation, 10u128.pow(30).into());
    }
    assert_eq!(scratch.read("a.rle"), b"old");
    assert_eq!(scratch.files().len(), 3);
}

#[cfg(unix)]
mod unix {
    use std::fs;
    use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};

    use super::*;

    #[test]
    fn a_link_stays_a_link_and_a_file_keeps_its_permissions() {
        let scratch = Scratch::new();
        let [link, real] = ["link.rle", "real"].map(|name| scratch.path(name));
        symlink("real", &link).unwrap();
        scratch.ok("run o! -o link.rle");
        fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
        scratch.ok(&format!("run {GLIDER_RLE} -o link.rle"));
        assert!(link.is_symlink());
        assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
        assert_reads(fs::read(real).unwrap(), &GLIDER);
    }

    #[test]
    fn a_pipe_is_written_directly() {
        let scratch = Scratch::new();
        let output = scratch
            .shell("mkfifo pipe; lifejump run 'bo$2bo$3o!' -o pipe >/dev/null & cat pipe; wait");
        assert_reads(output.out, &GLIDER);
        assert!(scratch.path("pipe").metadata().unwrap().file_type().is_fifo());
    }

    #[test]
    fn a_write_that_fails_half_way_leaves_the_old_file_and_a_rescue() {
        let scratch = Scratch::new();
        scratch.write("a.rle", "old");
        let script = "trap '' XFSZ; ulimit -f 64; lifejump run gosper-gun -g 10^6 -o a.rle";
        assert_eq!(scratch.shell(script).status, Some(2));
        assert_eq!(scratch.files(), ["a.rescued.mc", "a.rle"]);
        assert_eq!(scratch.read("a.rle"), b"old");
        let rescued = read(scratch.read("a.rescued.mc"));
        assert_eq!(rescued.metadata.generation, 1_000_000u32.into());
    }
}
