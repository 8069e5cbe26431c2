//! `cargo xtask peers`: times equibag beside R, NumPy and scikit-learn, and prints a Markdown table.

#![allow(clippy::print_stderr, clippy::print_stdout, reason = "a command-line program")]

mod case;
mod catalog;
mod check;
mod compare;
mod folder;
mod machine;
mod ours;
mod report;
mod targets;
mod timing;
mod wide;

use std::env;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};
use clap::Parser;

use crate::case::{Case, Engine};
use crate::compare::Trial;
use crate::report::Report;
use crate::timing::Effort;

/// Time equibag beside R, NumPy and scikit-learn, and check that the answers agree.
///
/// The ratio is the peer's best time over ours. The peers are given their counts. Our time includes
/// drawing them, but for the library in the survey. The exit status is 1 if a run fails or an
/// answer differs; a missed target is only reported.
#[derive(Debug, Parser)]
#[command(bin_name = "cargo xtask peers")]
struct Arguments {
    /// Run the survey of models, shapes and commands, not the workloads with stated targets
    #[arg(long)]
    wide: bool,
    /// Run the workloads whose name contains NAME; may be repeated
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// List the workloads and stop
    #[arg(long)]
    list: bool,
    /// Skip R and Python
    #[arg(long)]
    ours: bool,
    /// Multiply the rows by this, to try the harness quickly
    #[arg(long, default_value_t = 1.0)]
    scale: f64,
    #[arg(long, hide = true, requires = "folder")]
    worker: Option<String>,
    #[arg(long, hide = true)]
    folder: Option<PathBuf>,
}

impl Arguments {
    fn cases(&self) -> Vec<Case> {
        let all = if self.wide { wide::cases() } else { targets::cases() };
        let wanted = |case: &Case| match self.only.as_slice() {
            [] => self.list || !case.opt_in,
            // A costly case is picked by its number of rows, never by a loose match.
            names => names.iter().any(|name| {
                case.name.contains(name)
                    && (!case.opt_in || name.contains(&case.job.recipe.rows.to_string()))
            }),
        };
        let mut cases: Vec<_> =
            all.into_iter().filter(wanted).map(|case| case.scaled(self.scale)).collect();
        for case in cases.iter_mut().filter(|_| self.ours) {
            case.peers
                .retain(|peer| matches!(peer.engine, Engine::OneThread | Engine::ProductRate));
        }
        cases
    }

    /// A costly case gets the time for several runs too, since the first pays for fresh memory.
    fn effort(&self, case: &Case) -> Effort {
        let patience = match (self.wide, case.opt_in) {
            (true, _) => 0.5,
            (false, false) => 3.0,
            (false, true) => 20.0,
        };
        Effort { runs: 300, patience: patience * self.scale.min(1.0) }
    }
}

fn main() -> Result<ExitCode> {
    let arguments = Arguments::parse();
    ensure!(
        arguments.scale > 0.0 && arguments.scale <= 10.0,
        "--scale must be above 0 and at most 10"
    );
    let cases = arguments.cases();
    ensure!(!cases.is_empty(), "no workload matches; --list shows the names");
    if let (Some(name), Some(folder)) = (&arguments.worker, &arguments.folder) {
        let case = cases.iter().find(|case| &case.name == name).context("no such workload")?;
        println!("{}", serde_json::to_string(&ours::run(case, arguments.effort(case), folder)?)?);
        return Ok(ExitCode::SUCCESS);
    }
    if arguments.list {
        cases.iter().for_each(|case| println!("{}", case.name));
        return Ok(ExitCode::SUCCESS);
    }
    if cases.iter().any(|case| case.format.is_some()) {
        let mut build = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
        build.current_dir(env!("CARGO_MANIFEST_DIR"));
        build.args(["build", "--release", "--package", "equibag"]);
        ensure!(build.status()?.success(), "cannot build the command");
    }

    println!("- {}", machine::hardware());
    if !arguments.ours {
        print!("{}", compare::versions()?);
    }
    if arguments.scale != 1.0 {
        println!("- Rows are scaled by {}, so the targets do not apply", arguments.scale);
    }
    let mut report = Report::start();
    for case in &cases {
        match Trial::start(case, arguments.effort(case)) {
            Ok(trial) => {
                let comparisons = case.peers.iter().map(|peer| trial.compare(peer)).collect();
                report.add(case, &trial.ours, comparisons);
            }
            Err(error) => report.fail(case, &format!("{error:#}")),
        }
    }
    Ok(if report.finish() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
