//! Simulated data with the awkward traits of real tables.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;
use estimator::{Column, Dataset, Features};
use rand_distr::StandardNormal;
use resample::Seed;
use resample::rand::RngExt;
use serde::Serialize;

/// Levels of one row each in a singular design. 99% of bootstrap resamples lack one of them.
const RARE_LEVELS: usize = 10;
const GROUP_ROWS: usize = 5;

/// Gaussian features, and a noisy target that is partly linear in them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Recipe {
    /// Rows to fit.
    pub rows: usize,
    /// Features, a factor counting as one.
    pub columns: usize,
    /// If positive, the last feature is a factor with this many levels.
    pub levels: usize,
    /// Whether ten of those levels have a single row.
    pub singular: bool,
    /// Whether numeric features are rounded to quarters.
    pub ties: bool,
    /// Whether rows have precision weights.
    pub weights: bool,
    /// Whether rows are resampled in groups of five.
    pub groups: bool,
    /// Whether the target is cut into three classes.
    pub classes: bool,
}

impl Recipe {
    /// Plain numeric data.
    pub fn new(rows: usize, columns: usize) -> Self {
        Self { rows, columns, ..Self::default() }
    }

    /// The columns of a linear model, with its intercept.
    pub fn width(&self) -> usize {
        1 + self.columns + self.levels.saturating_sub(2)
    }

    /// Each row's group, if rows are grouped.
    pub fn group_labels(&self) -> Option<Vec<u32>> {
        self.groups.then(|| (0..self.rows).map(|row| (row / GROUP_ROWS) as u32).collect())
    }

    /// The rows that `seed` gives.
    ///
    /// # Errors
    ///
    /// If there are no rows.
    pub fn generate(&self, seed: Seed) -> Result<Dataset> {
        let mut rng = seed.rng();
        // Single precision, so that scikit-learn's trees see the same numbers.
        let mut normals =
            || (0..self.rows).map(|_| f64::from(rng.sample::<f32, _>(StandardNormal))).collect();
        let mut target: Vec<f64> = normals();
        let mut columns = Vec::new();
        for index in 1..=self.columns - usize::from(self.levels > 0) {
            let mut values: Vec<f64> = normals();
            for (x, y) in values.iter_mut().zip(&mut target) {
                *x = if self.ties { (4.0 * *x).round() / 4.0 } else { *x };
                *y += 2.0 * *x / index as f64 + if index <= 2 { (2.0 * *x).sin() } else { 0.0 };
            }
            columns.push(Column::numeric(&format!("x{index}"), values)?);
        }
        if self.levels > 0 {
            let codes: Vec<u32> = (0..self.rows).map(|row| self.level(row) as u32).collect();
            target.iter_mut().zip(&codes).for_each(|(y, &code)| *y += f64::from(code).sin());
            columns.push(Column::categorical("factor", &codes, level_names(self.levels))?);
        }
        let target = if self.classes {
            let codes: Vec<u32> =
                target.iter().map(|&y| u32::from(y > -1.0) + u32::from(y > 1.0)).collect();
            Column::categorical("y", &codes, level_names(3))?
        } else {
            Column::numeric("y", target)?
        };
        let data = Dataset::new(Features::new(self.rows, columns)?, target)?;
        if self.weights {
            let weights: Vec<f64> = (0..self.rows).map(|_| rng.random_range(0.5..2.0)).collect();
            return Ok(data.with_weights(weights)?);
        }
        Ok(data)
    }

    /// Writes `data` as a CSV file, with its weights as `w` and its groups as `g`.
    ///
    /// # Errors
    ///
    /// If the file cannot be written.
    pub fn write_csv(&self, data: &Dataset, path: &Path) -> Result<()> {
        let mut columns = data.features().columns().to_vec();
        columns.push(data.target().clone());
        if let Some(weights) = data.weights() {
            columns.push(Column::numeric("w", weights)?);
        }
        if let Some(groups) = self.group_labels() {
            columns
                .push(Column::numeric("g", groups.into_iter().map(f64::from).collect::<Vec<_>>())?);
        }
        let mut file = BufWriter::new(File::create(path)?);
        writeln!(file, "{}", columns.iter().map(Column::name).collect::<Vec<_>>().join(","))?;
        for row in 0..data.rows() {
            for (index, column) in columns.iter().enumerate() {
                let (value, end) =
                    (column.values()[row], if index + 1 < columns.len() { ',' } else { '\n' });
                match column.levels() {
                    Some(levels) => write!(file, "{}{end}", levels[value as usize])?,
                    None => write!(file, "{value}{end}")?,
                }
            }
        }
        Ok(file.flush()?)
    }

    fn level(&self, row: usize) -> usize {
        let rare = if self.singular { RARE_LEVELS } else { 0 };
        if row < rare { self.levels - 1 - row } else { row % (self.levels - rare) }
    }
}

/// Names that sort as their codes do.
fn level_names(levels: usize) -> Vec<String> {
    (0..levels).map(|level| format!("level{level:04}")).collect()
}
