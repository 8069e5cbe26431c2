//! A model's leverages beside its bag's.

use ensemble::Bag;
use estimator::{Dataset, Error, Learner, Resamples, Seed};
use smoothers::{BaggedSmooth, Smoother};

use crate::generalized::{GeneralizedLeverage, generalized_leverage};

/// Plain and bagged leverage. Each field has one entry per analysed row.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct Influence {
    /// The analysed rows, counted from 0.
    pub rows: Vec<usize>,
    /// The prediction of the model fitted to all rows.
    pub fitted: Vec<f64>,
    /// Sᵢᵢ for a smoother, and otherwise [`generalized_leverage`].
    pub leverage: Vec<Option<f64>>,
    /// The prediction when the row is left out. `None` for a smoother's row of leverage 1.
    pub leave_one_out: Vec<Option<f64>>,
    /// The prediction of the bag.
    pub bagged_fitted: Vec<f64>,
    /// The leverage in the bag.
    pub bagged_leverage: Vec<Option<f64>>,
    /// Its Monte Carlo standard error, under the scheme that drew the resamples.
    pub bagged_leverage_error: Vec<Option<f64>>,
    /// The mean prediction of the members that lack the row, if any do.
    pub out_of_bag: Vec<Option<f64>>,
}

impl Influence {
    /// The diagonals of S and of the bag's S, for every row.
    ///
    /// # Errors
    /// If the resamples are for another number of rows, or a fit fails.
    pub fn of_smoother(
        smoother: &impl Smoother,
        data: &Dataset,
        resamples: &Resamples,
    ) -> Result<Self, Error> {
        let plain = smoother.smooth(data.sample())?;
        let bagged = smoother.bagged(data.sample(), resamples)?;
        Ok(Self::from_diagonals(data, &plain.fitted, &plain.leverage, bagged))
    }

    /// The same from fits that are already at hand.
    pub fn from_diagonals(
        data: &Dataset,
        fitted: &[f64],
        leverage: &[f64],
        bagged: BaggedSmooth,
    ) -> Self {
        let equation_7 = |((y, fitted), leverage): ((&f64, &f64), &f64)| {
            (1.0 - leverage > 1e-10).then(|| y - (y - fitted) / (1.0 - leverage))
        };
        Self {
            rows: (0..fitted.len()).collect(),
            fitted: fitted.to_vec(),
            leverage: leverage.iter().copied().map(Some).collect(),
            leave_one_out: data
                .target()
                .values()
                .iter()
                .zip(fitted)
                .zip(leverage)
                .map(equation_7)
                .collect(),
            bagged_fitted: bagged.fitted,
            bagged_leverage: bagged.leverage.into_iter().map(Some).collect(),
            bagged_leverage_error: bagged.leverage_error,
            out_of_bag: bagged.out_of_bag,
        }
    }

    /// Appendix B for any regression learner and for its bag, at `rows`.
    ///
    /// `on_member` is called twice for each resample, as the work goes on.
    ///
    /// # Errors
    /// As [`generalized_leverage`], or if the resamples are for another number of rows.
    pub fn of_learner(
        learner: &impl Learner,
        data: &Dataset,
        resamples: &Resamples,
        rows: &[usize],
        seed: Seed,
        on_member: &(dyn Fn() + Sync),
    ) -> Result<Self, Error> {
        data.sample().check_resamples(resamples)?;
        let plain = generalized_leverage(learner, data.sample(), rows, seed)?;
        let bag = Bag::new(learner, resamples).with_progress(on_member);
        let bagged = generalized_leverage(&bag, data.sample(), rows, seed)?;
        let each = |all: &[GeneralizedLeverage], field: fn(&GeneralizedLeverage) -> Option<f64>| {
            all.iter().map(field).collect()
        };
        Ok(Self {
            rows: rows.to_vec(),
            fitted: plain.iter().map(|row| row.fitted).collect(),
            leverage: each(&plain, |row| row.leverage),
            leave_one_out: each(&plain, |row| Some(row.leave_one_out)),
            bagged_fitted: bagged.iter().map(|row| row.fitted).collect(),
            bagged_leverage: each(&bagged, |row| row.leverage),
            bagged_leverage_error: each(&bagged, |row| row.leverage_error),
            out_of_bag: each(&bagged, |row| row.out_of_bag),
        })
    }

    /// Keeps only these entries, in this order. Those that do not exist are skipped.
    #[must_use]
    pub fn select(&self, entries: &[usize]) -> Self {
        fn pick<T: Copy>(values: &[T], entries: &[usize]) -> Vec<T> {
            entries.iter().filter_map(|&entry| values.get(entry).copied()).collect()
        }
        Self {
            rows: pick(&self.rows, entries),
            fitted: pick(&self.fitted, entries),
            leverage: pick(&self.leverage, entries),
            leave_one_out: pick(&self.leave_one_out, entries),
            bagged_fitted: pick(&self.bagged_fitted, entries),
            bagged_leverage: pick(&self.bagged_leverage, entries),
            bagged_leverage_error: pick(&self.bagged_leverage_error, entries),
            out_of_bag: pick(&self.out_of_bag, entries),
        }
    }

    /// Up to `count` entries that matter most, by falling leverage: half of them have the most
    /// leverage, and the others move their own fitted value furthest.
    pub fn most_influential(&self, count: usize) -> Vec<usize> {
        let leverage = |entry: usize| self.leverage.get(entry).copied().flatten().unwrap_or(0.0);
        let pull = |entry: usize| {
            let left_out = self.leave_one_out.get(entry).copied().flatten();
            left_out.map_or(0.0, |left_out| (self.fitted[entry] - left_out).abs())
        };
        // Leverages that are equal but for rounding leave the choice to the pull.
        let by_leverage = |a: &usize, b: &usize| {
            let coarse = |entry: &usize| leverage(*entry) as f32;
            coarse(b)
                .total_cmp(&coarse(a))
                .then_with(|| pull(*b).total_cmp(&pull(*a)))
                .then(a.cmp(b))
        };
        let mut entries: Vec<usize> = (0..self.fitted.len()).collect();
        if count < entries.len() {
            let half = count.div_ceil(2);
            entries.select_nth_unstable_by(half, by_leverage);
            entries[half..].select_nth_unstable_by(count - half, |a, b| {
                pull(*b).total_cmp(&pull(*a)).then(a.cmp(b))
            });
            entries.truncate(count);
        }
        entries.sort_unstable_by(by_leverage);
        entries
    }

    /// What bagging does to the leverages as a whole. `None` if no row has both.
    pub fn equalization(&self) -> Option<Equalization> {
        let both = self.leverage.iter().zip(&self.bagged_leverage);
        let (plain, bagged): (Vec<f64>, Vec<f64>) = both.filter_map(|(p, b)| p.zip(*b)).unzip();
        Some(Equalization {
            plain: LeverageSummary::of(&plain)?,
            bagged: LeverageSummary::of(&bagged)?,
        })
    }

    /// The share of their total leverage that these entries keep in the bag: about 0.63 for an
    /// isolated row, 0.86 for a pair and 1 for a large cluster. `None` if they have none.
    pub fn share_kept(&self, entries: &[usize]) -> Option<f64> {
        let total = |all: &[Option<f64>]| {
            entries.iter().map(|&entry| *all.get(entry)?).sum::<Option<f64>>()
        };
        let plain = total(&self.leverage).filter(|&total| total > 0.0)?;
        Some(total(&self.bagged_leverage)? / plain)
    }
}

/// The leverages before and after bagging.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Equalization {
    /// Of the model fitted to all rows.
    pub plain: LeverageSummary,
    /// Of the bag.
    pub bagged: LeverageSummary,
}

/// A set of leverages in three numbers.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct LeverageSummary {
    /// Their sum: the degrees of freedom, if every row was analysed.
    pub df: f64,
    /// Their standard deviation, with divisor n. Zero if they differ only by rounding.
    pub spread: f64,
    /// The largest.
    pub largest: f64,
}

impl LeverageSummary {
    fn of(leverages: &[f64]) -> Option<Self> {
        let largest = leverages.iter().copied().reduce(f64::max)?;
        let (df, rows) = (leverages.iter().sum::<f64>(), leverages.len() as f64);
        let spread = (leverages.iter().map(|h| (h - df / rows).powi(2)).sum::<f64>() / rows).sqrt();
        Some(Self { df, spread: if spread > 1e-9 * largest.abs() { spread } else { 0.0 }, largest })
    }
}
