//! The scales of a data set, and the score by which its smoothing is chosen.

use estimator::{Dataset, Error};

use super::Points;
use crate::tuning::gcv;

/// A data set with its ties pooled and its response and weights free of units.
#[derive(Debug)]
pub(crate) struct Profile {
    /// The distinct x. Weights have mean 1, and responses lie between -1 and 1.
    pub(crate) knots: Points,
    /// What a weight of 1 in `knots` is in the data.
    pub(crate) weight_unit: f64,
    /// The range of x.
    pub(crate) span: f64,
    /// The part of the residual sum of squares that no curve can remove.
    pure_error: f64,
    /// The number of rows that are not copies.
    independent_rows: f64,
}

impl Profile {
    pub(crate) fn new(data: &Dataset, method: &'static str) -> Result<Self, Error> {
        let sample = data.sample();
        let feature = Points::feature(sample, method)?;
        let largest_weight = (0..data.rows()).map(|row| sample.weight(row)).fold(0.0, f64::max);
        let mut points = Points::new(sample, feature, |row| sample.weight(row) / largest_weight);

        let responses = || sample.present_rows().map(|row| sample.target()[row]);
        let low = responses().fold(f64::INFINITY, f64::min);
        let high = responses().fold(f64::NEG_INFINITY, f64::max);
        let middle = low.midpoint(high);
        let spread = (high - middle).max(f64::MIN_POSITIVE);
        points.y.iter_mut().for_each(|y| *y = (*y - middle) / spread);

        let mut knots = points.pooled(|_| 1.0);
        let span = knots.x[knots.len() - 1] - knots.x[0];
        if !span.is_finite() {
            return Err(Error::Overflow { what: "the range of the feature" });
        }
        let mean_weight = knots.weight.iter().sum::<f64>() / knots.len() as f64;
        knots.weight.iter_mut().for_each(|weight| *weight /= mean_weight);

        let (within_ties, independent_rows) = compare_ties(&points, &knots);
        // Counting rounding as error keeps it from choosing among curves that all fit exactly.
        let rounding = 1e-13 + (4.0 * f64::EPSILON * middle.abs() / spread).min(1.0);
        Ok(Self {
            pure_error: within_ties / mean_weight + rounding * rounding * knots.len() as f64,
            knots,
            weight_unit: largest_weight * mean_weight,
            span,
            independent_rows: independent_rows as f64,
        })
    }

    /// The gap between neighbouring knots that this share of the gaps is below; 1 with no gaps.
    pub(crate) fn gap_quantile(&self, share: f64) -> f64 {
        let mut gaps: Vec<f64> = self.knots.x.windows(2).map(|pair| pair[1] - pair[0]).collect();
        if gaps.is_empty() {
            return 1.0;
        }
        let rank = (share * (gaps.len() - 1) as f64) as usize;
        *gaps.select_nth_unstable_by(rank, f64::total_cmp).1
    }

    /// Generalized cross-validation, from the fitted value and the leverage of each knot.
    ///
    /// Near interpolation the score is decided by the closest few pairs of rows, and by chance often
    /// dips. So a fit may not spend much more than half of the rows.
    pub(crate) fn score(&self, fit: impl Iterator<Item = (f64, f64)>) -> f64 {
        let (mut squares, mut spent) = (self.pure_error, 0.0);
        for ((fitted, leverage), (y, weight)) in
            fit.zip(self.knots.y.iter().zip(&self.knots.weight))
        {
            squares += weight * (y - fitted) * (y - fitted);
            spent += leverage;
        }
        if spent > 1.0 + self.independent_rows / 2.0 {
            return f64::INFINITY;
        }
        gcv(squares, spent, self.independent_rows)
    }
}

/// The sum of squares about the knots' means, and the number of rows that are not copies.
///
/// A copy predicts its original perfectly, which would reward interpolation. Equal responses also
/// arise by chance, so the rows at one x count as k copies only if each response recurs a multiple
/// of k times.
fn compare_ties(points: &Points, knots: &Points) -> (f64, usize) {
    let (mut squares, mut independent_rows) = (0.0, 0);
    let mut present = (0..points.len()).filter(|&index| points.weight[index] > 0.0).peekable();
    let mut responses = Vec::new();
    for (&x, &mean) in knots.x.iter().zip(&knots.y) {
        responses.clear();
        while let Some(index) = present.next_if(|&index| points.x[index] == x) {
            squares += points.weight[index] * (points.y[index] - mean).powi(2);
            responses.push(points.y[index]);
        }
        responses.sort_unstable_by(f64::total_cmp);
        let recurrences = responses.chunk_by(|a, b| a == b).map(<[f64]>::len);
        independent_rows += responses.len() / recurrences.fold(0, greatest_common_divisor);
    }
    (squares, independent_rows)
}

fn greatest_common_divisor(a: usize, b: usize) -> usize {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}
