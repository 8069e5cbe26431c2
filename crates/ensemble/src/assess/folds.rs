use estimator::{Dataset, Error};
use resample::rand::seq::SliceRandom;

use super::AssessOptions;
use crate::Resampling;
use crate::resampling::{Stream, group_leaders, unit_rows};

/// Two units are left to resample when one is held out.
const FEWEST_UNITS: usize = 3;
const MOST_REPEATS: usize = 1000;

/// The fold of every row, in each repeat of a cross-validation.
pub(super) struct Folds {
    pub(super) folds: usize,
    repeats: Vec<Vec<u32>>,
}

impl Folds {
    /// Deals rows or whole groups to the folds in turn, one class or stratum after another.
    ///
    /// A group counts toward the class of its first row.
    pub(super) fn draw(
        data: &Dataset,
        resampling: Resampling<'_>,
        strata: Option<&[u32]>,
        options: AssessOptions,
    ) -> Result<Self, Error> {
        let (rows, groups) = (data.rows(), resampling.groups());
        let mut units = unit_rows(rows, groups);
        if units.len() < FEWEST_UNITS {
            let name = if groups.is_some() { "groups" } else { "rows" };
            let needs = format!("at least {FEWEST_UNITS} {name}, but there are {}", units.len());
            return Err(Error::Unsuitable { method: "cross-validation", needs });
        }
        let (folds, repeats) = effort(rows, units.len(), options)?;

        let class = |row: usize| data.target().levels().map(|_| data.target().values()[row] as u32);
        let leaders = groups.map(group_leaders);
        let deal = |repeat: usize| {
            units.shuffle(&mut resampling.seed(Stream::Folds).child(repeat as u64).rng());
            if strata.is_some() || data.target().levels().is_some() {
                units.sort_by_key(|&row| (class(row), strata.map(|strata| strata[row])));
            }
            let mut fold_of = vec![0; rows];
            for (place, &row) in units.iter().enumerate() {
                fold_of[row] = (place % folds) as u32;
            }
            for (row, &leader) in leaders.iter().flatten().enumerate() {
                fold_of[row] = fold_of[leader];
            }
            fold_of
        };
        Ok(Self { folds, repeats: (0..repeats).map(deal).collect() })
    }

    pub(super) fn splits(&self) -> usize {
        self.folds * self.repeats.len()
    }

    /// The training rows and the held-out rows.
    pub(super) fn split(&self, split: usize) -> (Vec<usize>, Vec<usize>) {
        let (fold_of, fold) = (&self.repeats[split / self.folds], (split % self.folds) as u32);
        let mut sides = [fold_of.len(), fold_of.len() / self.folds + 1].map(Vec::with_capacity);
        for (row, &own) in fold_of.iter().enumerate() {
            sides[usize::from(own == fold)].push(row);
        }
        sides.into()
    }
}

/// The folds and repeats. Large folds measure precisely, so fewer of them do.
fn effort(rows: usize, units: usize, options: AssessOptions) -> Result<(usize, usize), Error> {
    let folds = options.folds.unwrap_or(if rows <= 5000 { 10 } else { 5 }).min(units);
    let repeats = options.repeats.unwrap_or(if rows <= 1000 { 3 } else { 1 });
    if folds < 2 {
        let requirement = "at least 2".to_owned();
        return Err(Error::InvalidOption { name: "the number of folds", requirement });
    }
    if !(1..=MOST_REPEATS).contains(&repeats) {
        let requirement = format!("from 1 to {MOST_REPEATS}");
        return Err(Error::InvalidOption { name: "the number of repeats", requirement });
    }
    // With one unit in each fold, every repeat would be the same.
    Ok((folds, if folds == units { 1 } else { repeats }))
}
