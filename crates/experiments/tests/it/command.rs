//! The `reproduce` command, as a user calls it.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use tempfile::tempdir;

fn reproduce(out: &Path, threads: &str, arguments: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_reproduce"));
    command.env("RAYON_NUM_THREADS", threads).arg("--quick").arg("--out").arg(out);
    command.args(arguments.split(' ')).output().unwrap()
}

fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

#[test]
fn a_run_writes_its_files_and_no_progress_into_a_pipe() {
    let out = tempdir().unwrap();
    let output = reproduce(out.path(), "1", "--only figure-8,table-1");
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    let entries = fs::read_dir(out.path()).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name()).collect();
    names.sort();
    assert_eq!(names, ["claims.json", "figure-8.csv", "figure-8.svg", "index.html", "table-1.csv"]);

    let claims = fs::read_to_string(out.path().join("claims.json")).unwrap();
    let claims: Vec<serde_json::Value> = serde_json::from_str(&claims).unwrap();
    let claim = claims.iter().find(|claim| claim["id"] == "table1-bagged-median-p0.7").unwrap();
    assert_eq!(claim["source"], "1.544");
    assert!(claim["measured"].is_f64() && claim["standard_error"].is_f64());
}

#[test]
fn the_check_ignores_threads_and_other_experiments() {
    let out = tempdir().unwrap();
    assert!(reproduce(out.path(), "1", "--only figure-3,figure-4,figure-6").status.success());
    let output = reproduce(out.path(), "3", "--check --only figure-4,figure-6");
    assert!(output.status.success(), "{output:?}");
}

#[test]
fn the_check_names_what_differs_and_writes_nothing() {
    let out = tempdir().unwrap();
    assert!(reproduce(out.path(), "1", "--only note-3").status.success());
    let other_seed = reproduce(out.path(), "1", "--only note-3 --check --seed 2");
    assert_eq!(other_seed.status.code(), Some(1));
    assert!(stderr(&other_seed).contains("in claims.json, note-3.csv"), "{other_seed:?}");

    fs::remove_file(out.path().join("note-3.csv")).unwrap();
    assert!(stderr(&reproduce(out.path(), "1", "--only note-3 --check")).contains("in note-3.csv"));
    assert!(!out.path().join("note-3.csv").exists());
}

#[test]
fn wrong_calls_are_explained() {
    let out = tempdir().unwrap();
    let unknown = reproduce(out.path(), "1", "--only figure-11");
    assert_eq!(unknown.status.code(), Some(2));
    assert!(stderr(&unknown).contains("figure-10") && stderr(&unknown).contains("stability"));

    let file = out.path().join("taken");
    fs::write(&file, "").unwrap();
    let blocked = reproduce(&file, "1", "--only figure-8");
    assert_eq!(blocked.status.code(), Some(1));
    assert!(stderr(&blocked).contains("taken"));
}
