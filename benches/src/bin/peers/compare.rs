//! Runs both sides of a case, one after the other.

use std::path::Path;
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde_json::json;
use workloads::{Answer, Task};

use crate::case::{Case, Engine, Peer};
use crate::timing::{Effort, Timing};
use crate::{check, folder, machine};

/// Up to this many rows, starting the process is most of what a command does, so both sides pay.
const START_UP_ROWS: usize = 100;

/// A peer's result.
#[derive(Debug)]
pub(crate) struct Comparison {
    pub(crate) seconds: f64,
    pub(crate) notes: Vec<String>,
    /// The gap between the answers and the most that is allowed, if the peer has an answer.
    pub(crate) gap: Option<(f64, f64)>,
}

/// A case whose problem is written and whose own side has run.
pub(crate) struct Trial<'a> {
    case: &'a Case,
    effort: Effort,
    folder: tempfile::TempDir,
    answer: Answer,
    pub(crate) ours: Timing,
}

impl<'a> Trial<'a> {
    pub(crate) fn start(case: &'a Case, effort: Effort) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        folder::write_problem(case, folder.path())?;
        let (ours, answer) = finish(&mut worker(case, folder.path())?, folder.path())?;
        Ok(Self { case, effort, folder, answer, ours })
    }

    pub(crate) fn compare(&self, peer: &Peer) -> Result<Comparison> {
        let (job, folder) = (&self.case.job, self.folder.path());
        let rows = job.recipe.rows;
        let mut command = match peer.engine {
            Engine::Python(name) => script("python3", "run.py", Some((name, folder))),
            Engine::R(name) => script("Rscript", "run.R", Some((name, folder))),
            Engine::OneThread => {
                let mut command = worker(self.case, folder)?;
                command.env("RAYON_NUM_THREADS", "1");
                command
            }
            Engine::ProductRate => {
                let (rate, width) = (machine::product_rate(self.effort)?, job.recipe.width());
                let seconds = (2 * job.bags * rows * width * (width + 1)) as f64 / rate;
                return Ok(Comparison {
                    seconds,
                    notes: vec![format!("{:.0} GFLOP/s", rate / 1e9)],
                    gap: None,
                });
            }
        };
        let part = peer.part.map_or(rows, |part| part.min(rows));
        let mut description = json!(job);
        description["format"] = json!(self.case.format);
        description["part"] = json!(part);
        description["forked"] = json!(peer.forked);
        description["runs"] = json!(self.effort.runs);
        description["patience"] = json!(self.effort.patience);
        fs::write(folder.join("job.json"), description.to_string())?;

        let start = Instant::now();
        let (Timing { mut seconds, spent, setting, .. }, answer) = finish(&mut command, folder)?;
        let mut notes = Vec::from_iter((!setting.is_empty()).then_some(setting));
        if self.case.format.is_some() {
            notes.push("read by pandas".to_owned());
            if rows <= START_UP_ROWS {
                seconds += start.elapsed().as_secs_f64() - spent;
                notes.push("with start-up".to_owned());
            }
        }
        notes.extend((part < rows).then(|| format!("from {part} of {rows} rows")));
        // A peer that has no leverages gives a few fitted values.
        let partial =
            part < rows || (job.task == Task::Influence && !answer.contains_key("bagged_leverage"));
        let gap = check::gap(peer.check, job, &self.answer, &answer, partial)?;
        Ok(Comparison { seconds, notes, gap: Some(gap) })
    }
}

/// The versions of the peers, one line per language.
pub(crate) fn versions() -> Result<String> {
    let python = output(&mut script("python3", "run.py", None))?;
    Ok(format!("- {python}- {}", output(&mut script("Rscript", "run.R", None))?))
}

/// This program, told to run our side of `case` alone.
fn worker(case: &Case, folder: &Path) -> Result<Command> {
    let mut command = Command::new(env::current_exe()?);
    command.args(env::args_os().skip(1)).args(["--worker", &case.name]).arg("--folder").arg(folder);
    Ok(command)
}

fn script(interpreter: &str, file: &str, method: Option<(&str, &Path)>) -> Command {
    let mut command = Command::new(interpreter);
    command.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("peers").join(file));
    if let Some((name, folder)) = method {
        command.arg(name).arg(folder);
    }
    command
}

fn finish(command: &mut Command, folder: &Path) -> Result<(Timing, Answer)> {
    let answer = folder.join("answer");
    if answer.exists() {
        fs::remove_dir_all(&answer)?;
    }
    fs::create_dir(&answer)?;
    let timing = serde_json::from_str(&output(command)?)?;
    Ok((timing, folder::read_answer(&answer)?))
}

pub(crate) fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot start {program}"))?;
    ensure!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}
