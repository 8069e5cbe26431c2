//! Our side of a case. It runs in a process of its own, so that its peak memory is its own.

use std::env;
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use serde::Deserialize;
use wait4::Wait4;
use workloads::{Answer, Job, Model, Task};

use crate::case::Case;
use crate::folder::write_answer;
use crate::timing::{Effort, Timing};

pub(crate) fn run(case: &Case, effort: Effort, folder: &Path) -> Result<Timing> {
    let job = &case.job;
    let (seconds, peak_bytes, answer) = match case.format {
        None => {
            // Fresh data for each run, because a data set keeps its sorted orders.
            let (seconds, output) =
                effort.best(|| job.prepare(folder), |input| job.solve(input))?;
            (seconds, own_peak_bytes(), output.into_answer())
        }
        Some(format) => {
            // Discarding the last run's output is no part of this one.
            let discard = || Ok(fs::remove_file(folder.join("output")).is_ok());
            let (seconds, peak) = effort.best(discard, |_| command(job, format, folder))?;
            if format != "json" {
                command(job, "json", folder)?;
            }
            (seconds, Some(peak), parse(job, &fs::read(folder.join("output"))?)?)
        }
    };
    write_answer(&folder.join("answer"), answer)?;
    Ok(Timing { seconds, peak_bytes, ..Timing::default() })
}

/// Known on Linux only. A parent's `wait4` would not do: it reports at least the parent's own peak.
fn own_peak_bytes() -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(1024 * line.split_whitespace().next()?.parse::<u64>().ok()?)
}

/// Runs `equibag`, and returns its peak memory.
fn command(job: &Job, format: &str, folder: &Path) -> Result<u64> {
    let program = env::current_exe()?.with_file_name(format!("equibag{}", env::consts::EXE_SUFFIX));
    let mut command = Command::new(program);
    command.current_dir(folder).args([&job.task_name(), "data.csv", "--target", "y"]);
    command.args([
        "--model",
        &job.model_name(),
        "--bags",
        &job.bags.to_string(),
        "--format",
        format,
    ]);
    let tuning = match job.model {
        Model::Ridge | Model::Spline => Some(format!("--lambda={}", job.lambda)),
        Model::Kernel | Model::LocalLinear => Some(format!("--bandwidth={}", job.bandwidth)),
        Model::Forward | Model::Backward | Model::Stepwise => Some(format!("--size={}", job.size)),
        Model::Tree => Some(format!("--min-leaf={}", job.min_leaf)),
        Model::Knn => Some(format!("--neighbors={}", job.neighbors)),
        _ => None,
    };
    command.args(tuning);
    command.args(job.recipe.weights.then_some("--weights=w"));
    command.args(job.recipe.groups.then_some("--groups=g"));
    command.args((job.task == Task::Predict).then_some("--new=new.csv"));
    let notes = folder.join("notes");
    command.stdout(File::create(folder.join("output"))?).stderr(File::create(&notes)?);
    let finished = command.spawn()?.wait4()?;
    ensure!(finished.status.success(), "equibag failed: {}", fs::read_to_string(notes)?);
    Ok(finished.rusage.maxrss)
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Report {
    rows: Vec<serde_json::Value>,
    plain_error: f64,
    bagged_error: f64,
}

/// A peer's answer may hold any of these.
const COLUMNS: [&str; 11] = [
    "response",
    "fitted",
    "leverage",
    "bagged_fitted",
    "bagged_leverage",
    "oob_prediction",
    "studentized",
    "cooks_distance",
    "dffits",
    "prediction",
    "bagged_prediction",
];

fn parse(job: &Job, json: &[u8]) -> Result<Answer> {
    let report: Report = serde_json::from_slice(json)?;
    if job.task == Task::Assess {
        return Ok([("errors".to_owned(), vec![report.plain_error, report.bagged_error])].into());
    }
    let column = |name: &str| {
        let cells = report.rows.iter().map(|row| row[name].as_f64().unwrap_or(f64::NAN));
        (name.to_owned(), cells.collect())
    };
    Ok(COLUMNS.map(column).into())
}
