//! The temporary folder through which both sides get the problem and hand back their answers.
//!
//! Vectors are files of little-endian `f64`, matrices are stored by column, and counts are bytes.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result};
use estimator::Dataset;
use workloads::{Answer, Task};

use crate::case::{Case, Engine};

/// Writes the files that the case's peers, or our command, will read.
pub(crate) fn write_problem(case: &Case, folder: &Path) -> Result<()> {
    let job = &case.job;
    let foreign = |engine| matches!(engine, Engine::Python(_) | Engine::R(_));
    let arrays = case.peers.iter().any(|peer| foreign(peer.engine)) && job.task != Task::Read;
    let files = case.format.is_some() || job.task == Task::Read;
    if let Some(groups) = job.recipe.group_labels() {
        write_floats(&folder.join("groups"), groups.into_iter().map(f64::from))?;
    }
    if job.task == Task::Counts || !(arrays || files) {
        return Ok(());
    }
    let (data, new) = (job.data()?, job.new_data()?);
    if files {
        job.recipe.write_csv(&data, &folder.join("data.csv"))?;
        job.new_rows().write_csv(&new, &folder.join("new.csv"))?;
    }
    if arrays {
        write_features(&folder.join("features"), &data)?;
        write_features(&folder.join("new_features"), &new)?;
        write_floats(&folder.join("target"), data.target().values().iter().copied())?;
        write_floats(&folder.join("weights"), data.weights().into_iter().flatten().copied())?;
    }
    if arrays && job.bags > 0 {
        let mut file = BufWriter::new(File::create(folder.join("counts"))?);
        for counts in job.draw()?.iter() {
            file.write_all(counts.as_bytes().context("the peers take whole counts")?)?;
        }
        file.flush()?;
    }
    Ok(())
}

pub(crate) fn write_answer(folder: &Path, answer: Answer) -> Result<()> {
    answer.into_iter().try_for_each(|(name, values)| write_floats(&folder.join(name), values))
}

pub(crate) fn read_answer(folder: &Path) -> Result<Answer> {
    let mut answer = Answer::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let bytes = fs::read(entry.path())?;
        let values = bytes.as_chunks().0.iter().map(|&word| f64::from_le_bytes(word)).collect();
        answer.insert(entry.file_name().to_string_lossy().into_owned(), values);
    }
    Ok(answer)
}

fn write_features(path: &Path, data: &Dataset) -> Result<()> {
    write_floats(path, data.features().columns().iter().flat_map(|column| column.values()).copied())
}

fn write_floats(path: &Path, values: impl IntoIterator<Item = f64>) -> Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    values.into_iter().try_for_each(|value| file.write_all(&value.to_le_bytes()))?;
    Ok(file.flush()?)
}
