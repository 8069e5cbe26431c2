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

fn main() -> ExitCode {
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
