//! The command line's paths: checked first, replaced whole, and never the end of a result.

use std::fs;
use std::path::Path;

use assert_cmd::Command;
use tempfile::{TempDir, tempdir};

use super::support::*;

const GLIDER_RLE: &str = "bo$2bo$3o!";

/// The exit status and standard error of `lifejump run` with these arguments.
fn run(directory: &TempDir, arguments: &[&str]) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_lifejump"));
    command.current_dir(directory).env("TMPDIR", directory.path()).arg("run").args(arguments);
    let output = command.timeout(std::time::Duration::from_secs(60)).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
}

fn names_in(directory: impl AsRef<Path>) -> Vec<String> {
    let entries = fs::read_dir(directory).unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn the_extension_chooses_format_and_compression() {
    let directory = tempdir().unwrap();
    let files = [
        ("a.CSV", &b"x,y\n"[..]),
        ("a.cells", b".O."),
        ("a.mc", b"[M2]"),
        ("a.rle.gz", b"\x1f\x8b"),
    ];
    for (name, start) in files {
        assert_eq!(run(&directory, &[GLIDER_RLE, "-o", name]).0, 0);
        let file = fs::read(directory.path().join(name)).unwrap();
        assert!(file.starts_with(start), "{name}");
        assert_reads(file, &GLIDER);
    }
    assert_eq!(names_in(&directory), files.map(|(name, _)| name));
}

#[test]
fn an_error_names_the_file_on_its_first_line() {
    let directory = tempdir().unwrap();
    fs::write(directory.path().join("cut.rle"), "x = 3, y = 3\nbo$2b").unwrap();
    let (status, message) = run(&directory, &["cut.rle", "-o", "out.rle"]);
    assert_eq!((status, names_in(&directory)), (2, vec!["cut.rle".into()]));
    assert!(message.lines().next().unwrap().contains("cut.rle: line 2, column 6: truncated RLE"));
}

#[test]
fn a_bad_output_is_refused_before_the_work() {
    let directory = tempdir().unwrap();
    for (path, cause) in [
        ("none/a.rle", "no directory none"),
        (".", "it is a directory"),
        ("a.rle/", "not the name of a file"),
        ("a.doc", "--format"),
        ("a.png", "only read"),
    ] {
        let (status, message) =
            run(&directory, &["acorn", "--engine=direct", "-g", "10^12", "-o", path]);
        assert!(status == 2 && message.contains(cause), "{path}: {message}");
    }
    assert!(names_in(&directory).is_empty());
}

#[test]
fn a_result_too_large_for_its_format_is_rescued() {
    let directory = tempdir().unwrap();
    fs::write(directory.path().join("a.rle"), "old").unwrap();
    for rescued in ["a.rescued.mc", "a.rescued-2.mc"] {
        let (status, message) = run(&directory, &["gosper-gun", "-g", "10^30", "-o", "a.rle"]);
        assert!(
            status == 2 && message.contains("as RLE") && message.contains(rescued),
            "{message}"
        );
        let document = read(fs::read(directory.path().join(rescued)).unwrap());
        assert_eq!(document.metadata.generation, 10u128.pow(30).into());
    }
    assert_eq!(fs::read(directory.path().join("a.rle")).unwrap(), b"old");
    assert_eq!(names_in(&directory).len(), 3);
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
    use std::process::Command;

    use super::*;

    fn shell(directory: &TempDir, script: &str) -> std::process::Output {
        let mut command = Command::new("sh");
        command.args(["-c", script, env!("CARGO_BIN_EXE_lifejump")]).current_dir(directory);
        command.env("TMPDIR", directory.path()).output().unwrap()
    }

    #[test]
    fn a_link_stays_a_link_and_a_file_keeps_its_permissions() {
        let directory = tempdir().unwrap();
        let [link, real] = ["link.rle", "real"].map(|name| directory.path().join(name));
        symlink("real", &link).unwrap();
        assert_eq!(run(&directory, &["o!", "-o", "link.rle"]).0, 0);
        fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
        assert_eq!(run(&directory, &[GLIDER_RLE, "-o", "link.rle"]).0, 0);
        assert!(link.is_symlink());
        assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
        assert_reads(fs::read(real).unwrap(), &GLIDER);
    }

    #[test]
    fn a_pipe_is_written_directly() {
        let directory = tempdir().unwrap();
        let output = shell(
            &directory,
            "mkfifo pipe; \"$0\" run 'bo$2bo$3o!' -o pipe >/dev/null & cat pipe; wait",
        );
        assert_reads(output.stdout, &GLIDER);
        assert!(directory.path().join("pipe").metadata().unwrap().file_type().is_fifo());
    }

    #[test]
    fn a_write_that_fails_half_way_leaves_the_old_file_and_a_rescue() {
        let directory = tempdir().unwrap();
        fs::write(directory.path().join("a.rle"), "old").unwrap();
        let script = "trap '' XFSZ; ulimit -f 64; \"$0\" run gosper-gun -g 10^6 -o a.rle";
        assert_eq!(shell(&directory, script).status.code(), Some(2));
        assert_eq!(names_in(&directory), ["a.rescued.mc", "a.rle"]);
        assert_eq!(fs::read(directory.path().join("a.rle")).unwrap(), b"old");
        let rescued = read(fs::read(directory.path().join("a.rescued.mc")).unwrap());
        assert_eq!(rescued.metadata.generation, 1_000_000u32.into());
    }
}
