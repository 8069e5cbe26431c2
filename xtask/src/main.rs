//! `cargo xtask`: builds a task's program in release mode and hands it the remaining arguments.
//!
//! This package links nothing from the workspace, so it starts at once in any profile.

#![allow(clippy::print_stderr, clippy::print_stdout, reason = "a command-line program")]

use std::env;
use std::process::{Command, ExitCode};

/// A binary called `name` in `package`.
struct Task {
    name: &'static str,
    package: &'static str,
    summary: &'static str,
}

const TASKS: [Task; 2] = [
    Task {
        name: "reproduce",
        package: "equibag-experiments",
        summary: "Reproduce the tables, figures and claims of the paper and the slides",
    },
    Task {
        name: "peers",
        package: "equibag-benches",
        summary: "Time equibag beside R, NumPy and scikit-learn",
    },
];

fn usage() -> String {
    let tasks = TASKS.map(|task| format!("  {:<10} {}\n", task.name, task.summary)).concat();
    format!("Usage: cargo xtask <TASK> [--help]\n\nTasks:\n{tasks}")
}

fn main() -> ExitCode {
    let mut arguments = env::args_os().skip(1);
    let name = arguments.next().unwrap_or_default();
    if name == "--help" || name == "-h" {
        print!("{}", usage());
        return ExitCode::SUCCESS;
    }
    let Some(task) = TASKS.iter().find(|task| name == task.name) else {
        eprint!("{}", usage());
        return ExitCode::from(2);
    };
    let status = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
        .args(["run", "--release", "--package", task.package, "--bin", task.name, "--"])
        .args(arguments)
        .status();
    match status {
        Ok(status) => ExitCode::from(status.code().and_then(|c| c.try_into().ok()).unwrap_or(1)),
        Err(error) => {
            eprintln!("error: cannot start cargo: {error}");
            ExitCode::FAILURE
        }
    }
}
