//! `cargo xtask reproduce`.

#![allow(clippy::print_stderr, reason = "a command-line program")]

use std::error::Error;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use clap::builder::PossibleValuesParser;
use experiments::{EXPERIMENTS, Report, Run, Section, Seed, Verdict};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const COMMITTED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/reproduction");

/// Reproduce the tables, figures and claims of the paper and the slides
#[derive(Parser)]
#[command(bin_name = "cargo xtask reproduce")]
struct Arguments {
    /// Where the results go [default: target/reproduction, or docs/reproduction with --check]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Fixes every random draw
    #[arg(long, value_name = "S", default_value_t = Seed::default().0)]
    seed: u64,
    /// Run only these experiments, separated by commas
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(EXPERIMENTS.map(|experiment| experiment.name())))]
    only: Vec<String>,
    /// Use a few replications in place of the paper's
    #[arg(long)]
    quick: bool,
    /// Write nothing, and fail if the stored results differ from this run's
    #[arg(long)]
    check: bool,
}

fn main() -> ExitCode {
    match reproduce(&Arguments::parse()) {
        Ok(summary) => {
            // The results are on disk, so a closed pipe loses nothing.
            let _ = writeln!(io::stdout(), "{summary}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn reproduce(arguments: &Arguments) -> Result<String, Box<dyn Error>> {
    let default = if arguments.check { COMMITTED } else { "target/reproduction" };
    let directory = arguments.out.clone().unwrap_or_else(|| default.into());
    let shown = arguments.out.as_deref().unwrap_or("docs/reproduction".as_ref()).display();
    if !arguments.check {
        // Refuse a bad directory before the work, not after it.
        std::fs::create_dir_all(&directory)
            .map_err(|error| format!("{}: {error}", directory.display()))?;
    }

    let run = Run { seed: Seed(arguments.seed), quick: arguments.quick, ..Run::default() };
    let sections = run_all(&arguments.only, run)?;
    let report = Report::new(&sections, &run);
    if !arguments.check {
        report.write(&directory)?;
        return Ok(format!("{}\nSee {}", tally(&sections), directory.join("index.html").display()));
    }
    match report.differences(&directory)?.join(", ").as_str() {
        "" => Ok(format!("The results in {shown} are up to date.")),
        names => Err(format!(
            "this run differs from {shown} in {names}\n\
             To store new results: cargo xtask reproduce --out {shown}"
        )
        .into()),
    }
}

/// Runs the experiments named in `only`, or all, with a progress bar if there is a terminal.
fn run_all(only: &[String], run: Run<'_>) -> Result<Vec<Section>, Box<dyn Error>> {
    let is_chosen = |name: &str| only.is_empty() || only.iter().any(|chosen| chosen == name);
    let chosen: Vec<_> =
        EXPERIMENTS.iter().filter(|experiment| is_chosen(experiment.name())).collect();
    let style = ProgressStyle::with_template("{msg:24} {wide_bar} {pos:>4}/{len:4}")?;
    let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
    let on_replication = |total: usize| {
        bar.set_length(total as u64);
        bar.inc(1);
    };
    let mut sections = Vec::new();
    for (experiment, number) in chosen.iter().zip(1..) {
        bar.set_position(0);
        bar.set_message(format!("{number}/{} {}", chosen.len(), experiment.name()));
        let section = experiment.run(&Run { on_replication: &on_replication, ..run });
        sections.push(section.map_err(|error| format!("{}: {error}", experiment.name()))?);
    }
    Ok(sections)
}

/// How many claims have each verdict, with the names of those that are not reproduced.
fn tally(sections: &[Section]) -> String {
    let line = |verdict: Verdict| {
        let claims =
            sections.iter().flat_map(Section::claims).filter(|claim| claim.verdict() == verdict);
        let ids: Vec<&str> = claims.map(|claim| claim.id.as_str()).collect();
        let named = if verdict == Verdict::Reproduced {
            String::new()
        } else {
            format!(": {}", ids.join(", "))
        };
        (!ids.is_empty()).then(|| format!("{:>3} {}{named}", ids.len(), verdict.name()))
    };
    Verdict::ALL.into_iter().filter_map(line).collect::<Vec<_>>().join("\n")
}
