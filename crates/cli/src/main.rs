//! The `equibag` command: arguments in, words, tables and pages out. The statistics are all in the
//! library crates.

mod args;
mod assess;
mod failure;
mod influence;
mod input;
mod model;
mod output;
mod predict;
mod report;
mod resample;
mod run;
mod study;
mod wording;

use std::process::ExitCode;

use clap::Parser;

/// glibc gives large freed blocks back to the system, and faulting them in again takes up to a fifth
/// of a run. Freeing one block first makes it keep those of that size or less: see `mallopt(3)`.
fn reuse_freed_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(31 << 20)));
}

fn main() -> ExitCode {
    reuse_freed_memory();
    match run::run(args::Arguments::parse()) {
        Ok(()) | Err(failure::Failure::ClosedPipe) => ExitCode::SUCCESS,
        Err(failure::Failure::Refusal(message)) => {
            output::terminal::error(&message);
            ExitCode::FAILURE
        }
        Err(failure::Failure::WrongCall(message)) => {
            output::terminal::error(&message);
            ExitCode::from(2)
        }
    }
}
