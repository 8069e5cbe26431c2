//! Opening the files that the flags name.

use std::io;
use std::path::Path;

use resample::Resamples;
use table::{ReadOptions, ResampleFile, Source, Table};

use crate::args::{DataArgs, RowRange};
use crate::failure::{Failure, Result};

pub(crate) fn is_standard_input(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub(crate) fn table(
    path: &Path,
    options: &ReadOptions,
) -> std::result::Result<Table, table::Error> {
    if is_standard_input(path) {
        Table::from_reader(io::stdin().lock(), options)
    } else {
        Table::read(path, options)
    }
}

/// Reads the file of `--new` or `--validation`, and names that flag in any refusal.
pub(crate) fn second_table<T>(
    flag: &str,
    path: &Path,
    data: &DataArgs,
    align: impl FnOnce(&Table) -> std::result::Result<T, table::Error>,
) -> Result<T> {
    if is_standard_input(path) && is_standard_input(&data.file) {
        return Err(Failure::WrongCall(format!("FILE and {flag} cannot both be standard input")));
    }
    let aligned = table(path, &data.read_options()).and_then(|table| align(&table));
    aligned.map_err(|error| Failure::Refusal(format!("{flag}: {error}")))
}

/// The user's own resamples, less the rows that were dropped.
pub(crate) fn resamples(path: &Path, source: &Source) -> Result<Resamples> {
    let refusal = |cause: &dyn std::fmt::Display| Failure::Refusal(format!("--resamples: {cause}"));
    let file = ResampleFile::read(path).map_err(|error| refusal(&error))?;
    if file.width != source.total_rows() {
        let (counts, rows) = (file.width, source.total_rows());
        return Err(refusal(&format!(
            "each line has {counts} counts, but the data has {rows} rows"
        )));
    }
    let all = Resamples::from_counts(file.width, file.values).map_err(|error| refusal(&error))?;
    if source.dropped.is_empty() {
        return Ok(all);
    }
    let kept: Vec<usize> = source.rows.iter().map(|row| row - 1).collect();
    all.select_rows(&kept).map_err(|error| refusal(&error))
}

/// The indices in the data set of the rows that `--rows` names; all of them if it names none.
pub(crate) fn chosen_rows(ranges: &[RowRange], source: &Source) -> Result<Vec<usize>> {
    if ranges.is_empty() {
        return Ok((0..source.rows.len()).collect());
    }
    let mut is_chosen = vec![false; source.rows.len()];
    for &RowRange { first, last } in ranges {
        if last > source.total_rows() {
            let rows = source.total_rows();
            return Err(Failure::Refusal(format!("--rows: there is no row {last} among {rows}")));
        }
        let indices = source.rows.partition_point(|&row| row < first)
            ..source.rows.partition_point(|&row| row <= last);
        if let Some(dropped) = source.dropped.iter().find(|d| indices.is_empty() && d.row == first)
        {
            return Err(Failure::Refusal(format!(
                "--rows: row {first} was dropped: {}",
                dropped.reason
            )));
        }
        is_chosen[indices].fill(true);
    }
    Ok((0..is_chosen.len()).filter(|&index| is_chosen[index]).collect())
}
