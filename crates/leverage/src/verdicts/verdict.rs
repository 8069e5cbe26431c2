use std::fmt;

use estimator::Sample;

use super::misfit::{self, Misfit};

/// What kind of row this is: is its x unusual, and does its response fit the others?
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Verdict {
    /// Neither is unusual, or the model is too poor to tell.
    Ordinary,
    /// An unusual x, with a response that the other rows do not contradict.
    GoodLeverage,
    /// An unusual x with a wrong response. It drags the fit.
    BadLeverage,
    /// A wrong response at an ordinary x.
    Outlier,
}

impl Verdict {
    /// Whether the response is wrong.
    pub fn is_bad(self) -> bool {
        matches!(self, Self::BadLeverage | Self::Outlier)
    }

    /// `ordinary`, `good-leverage`, `bad-leverage` or `outlier`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ordinary => "ordinary",
            Self::GoodLeverage => "good-leverage",
            Self::BadLeverage => "bad-leverage",
            Self::Outlier => "outlier",
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// How wrong responses were looked for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// Least trimmed squares, which sees clusters of bad rows.
    LeastTrimmedSquares,
    /// Deleting the worst row, again and again, where there are too few rows per coefficient for
    /// more. Bad rows that agree with each other can hide.
    OneAtATime,
    /// Each row's leave-one-out residual. Bad rows that agree with each other can hide, and one can
    /// make its neighbors look bad.
    LeaveOneOut,
}

/// A [`Verdict`] for every row, with the evidence.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Verdicts {
    /// The verdict of each row.
    pub rows: Vec<Verdict>,
    /// How far each response lies from what the sound rows predict, in standard errors. `None` where
    /// they predict nothing, as for the only row of a level.
    pub scores: Vec<Option<f64>>,
    /// Each row's leverage among the sound rows, which bad ones cannot mask.
    pub leverage: Vec<Option<f64>>,
    /// A row is bad if its score is beyond this. `None` if there are too few rows to tell.
    pub score_cut: Option<f64>,
    /// A row's x is unusual if its leverage is above this: three times the mean, or halfway from the
    /// mean to 1 if that is less.
    pub leverage_cut: f64,
    /// How the scores were found.
    pub method: Method,
    /// Ways in which the model fails even the sound rows. If there are any, only rows that stand
    /// far apart from all the rest are called bad.
    pub misfits: Vec<Misfit>,
    /// The rows that would have been called bad but for `misfits`, in order. Nothing vouches for
    /// their responses either, so they are never [`Verdict::GoodLeverage`].
    pub excused: Vec<usize>,
}

/// What a [`Method`] found, before the model itself is questioned.
pub(super) struct Scored {
    pub(super) scores: Vec<Option<f64>>,
    pub(super) score_cut: Option<f64>,
    /// The predictions that the scores are measured from.
    pub(super) fitted: Vec<f64>,
    pub(super) method: Method,
    pub(super) misfits: Vec<Misfit>,
}

impl Scored {
    pub(super) fn is_bad(&self, row: usize) -> bool {
        self.scores[row].zip(self.score_cut).is_some_and(|(score, cut)| score.abs() > cut)
    }

    /// Raises the cut if the suspects are only the tail of a poor model. Gives the rows that spares.
    pub(super) fn question_model(&mut self, sample: Sample<'_>) -> Vec<usize> {
        let mut suspects: Vec<usize> =
            (0..self.scores.len()).filter(|&row| self.is_bad(row)).collect();
        let Some(cut) = self.score_cut.filter(|_| !suspects.is_empty()) else { return suspects };
        self.misfits.extend(misfit::diagnose(sample, &self.fitted, &self.scores, cut));
        if !self.misfits.is_empty() {
            self.score_cut = Some(misfit::cut_at_gap(&self.scores, cut));
        }
        suspects.retain(|&row| !self.is_bad(row));
        suspects
    }

    pub(super) fn into_verdicts(
        self,
        leverage: Vec<Option<f64>>,
        mean: f64,
        excused: Vec<usize>,
    ) -> Verdicts {
        let leverage_cut = leverage_cut(mean);
        let verdict = |row: usize| match (leverage[row] > Some(leverage_cut), self.is_bad(row)) {
            (false, false) => Verdict::Ordinary,
            (true, false) => Verdict::GoodLeverage,
            (true, true) => Verdict::BadLeverage,
            (false, true) => Verdict::Outlier,
        };
        let mut rows: Vec<Verdict> = (0..leverage.len()).map(verdict).collect();
        excused.iter().for_each(|&row| rows[row] = Verdict::Ordinary);
        let Self { scores, score_cut, method, misfits, .. } = self;
        Verdicts { rows, scores, leverage, score_cut, leverage_cut, method, misfits, excused }
    }
}

pub(super) fn leverage_cut(mean: f64) -> f64 {
    // The margin keeps rounding from judging rows that sit on the cut.
    (3.0 * mean).min(mean.midpoint(1.0)).max(mean) * (1.0 + 1e-9)
}

impl Verdicts {
    /// Whether every bad row lies so far beyond the sound ones that no skewed or unequal noise is
    /// likely to explain it. A small sample can hide such noise from [`misfits`](Self::misfits).
    pub fn bad_rows_stand_apart(&self) -> bool {
        let sizes = |is_bad: bool| {
            let rows =
                self.rows.iter().zip(&self.scores).filter(move |(row, _)| row.is_bad() == is_bad);
            rows.filter_map(|(_, score)| score.map(f64::abs))
        };
        let largest_sound = sizes(false).fold(0.0, f64::max);
        sizes(true).all(|size| size > misfit::APART * largest_sound)
    }

    /// The rows whose response is wrong, in order.
    pub fn bad_rows(&self) -> Vec<usize> {
        (0..self.rows.len()).filter(|&row| self.rows[row].is_bad()).collect()
    }
}
