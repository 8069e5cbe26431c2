//! The centred and scaled columns in which one sample is solved.

use estimator::{Error, Sample, parallel};
use numeric::unit_scale;
use numeric::vector::vectorized;

use super::basis::Basis;

/// Some row must weigh this much, or sums of squares would underflow.
const LEAST_WEIGHT: f64 = 1e-250;

/// The map x → (x - centre) × scale. The scale is a power of two, so it rounds nothing.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Standardizer {
    pub(super) centre: f64,
    pub(super) scale: f64,
}

impl Standardizer {
    const IDENTITY: Self = Self { centre: 0.0, scale: 1.0 };

    /// Looks only at rows with a positive weight: a mean that an absent row had moved would cost the
    /// others their digits. The centre need not be exact, as the intercept takes up the rest.
    pub(super) fn new(values: &[f64], weights: Option<&[f64]>, centred: bool) -> Self {
        let [sum, total, largest] = vectorized(
            #[inline(always)]
            move || sums(values, weights),
        );
        let centre = if centred { sum / total } else { 0.0 };
        Self { centre, scale: unit_scale([largest]) }
    }

    #[inline(always)]
    pub(super) fn apply(self, x: f64) -> f64 {
        (x - self.centre) * self.scale
    }

    #[inline(always)]
    pub(super) fn undo(self, standardized: f64) -> f64 {
        // The reciprocal is exact, and a loop computes it once.
        standardized * self.scale.recip() + self.centre
    }
}

/// Σ w x, Σ w and the largest |x| with a weight.
#[inline(always)]
fn sums(values: &[f64], weights: Option<&[f64]>) -> [f64; 3] {
    const LANES: usize = 32;
    let larger = |a: f64, b: f64| if a > b { a } else { b };
    let [mut sums, mut totals, mut largest] = [[0.0; LANES]; 3];
    let (lines, rest) = values.as_chunks::<LANES>();
    let weights_from = |first: usize| weights.map_or(&[1.0; LANES][..], |all| &all[first..]);
    // A padded last line and halving keep this short, which matters for thousands of short columns.
    let [mut last, mut last_weights] = [[0.0; LANES]; 2];
    last[..rest.len()].copy_from_slice(rest);
    last_weights[..rest.len()].copy_from_slice(&weights_from(lines.len() * LANES)[..rest.len()]);
    for line in 0..=lines.len() {
        let (values, weights) = match lines.get(line) {
            Some(values) => (values, &weights_from(line * LANES)[..LANES]),
            None => (&last, &last_weights[..]),
        };
        for lane in 0..LANES {
            let (x, weight) = (values[lane], weights[lane]);
            sums[lane] += weight * x;
            totals[lane] += weight;
            largest[lane] = larger(if weight > 0.0 { x.abs() } else { 0.0 }, largest[lane]);
        }
    }
    [by_halves(sums, |a, b| a + b), by_halves(totals, |a, b| a + b), by_halves(largest, larger)]
}

#[inline(always)]
fn by_halves<const LANES: usize>(mut lanes: [f64; LANES], join: impl Fn(f64, f64) -> f64) -> f64 {
    for half in (0..LANES.ilog2()).rev().map(|level| 1 << level) {
        (0..half).for_each(|lane| lanes[lane] = join(lanes[lane], lanes[lane + half]));
    }
    lanes[0]
}

/// A [`Standardizer`] for each column of the basis, and for the target. Indicators stay 0 and 1.
#[derive(Debug)]
pub(super) struct Scaling {
    pub(super) columns: Vec<Standardizer>,
    pub(super) target: Standardizer,
}

impl Scaling {
    /// `sample` has the basis's expanded features.
    pub(super) fn new(basis: &Basis, sample: Sample<'_>) -> Result<Self, Error> {
        if sample.present_rows().all(|row| sample.loss_weight(row) < LEAST_WEIGHT) {
            let needs = format!("a weight of {LEAST_WEIGHT:e} or more; multiply all by a constant");
            return Err(Error::Unsuitable { method: "a linear model", needs });
        }
        let terms = basis.terms().iter().zip(sample.features().columns());
        let numeric = terms.filter(|(term, _)| term.first_level.is_none());
        let numeric = numeric.map(|(term, column)| (Some(term.columns.start), column.values()));
        let weights = sample.explicit_loss_weights();
        let all = numeric.chain([(None, sample.target())]).collect();
        let found = parallel::map(all, 50 + sample.rows() / 3, |(j, values)| {
            (j, Standardizer::new(values, weights.as_deref(), basis.has_intercept()))
        });
        let columns = vec![Standardizer::IDENTITY; basis.width()];
        let mut scaling = Self { columns, target: Standardizer::IDENTITY };
        for (j, found) in found {
            *j.map_or(&mut scaling.target, |j| &mut scaling.columns[j]) = found;
        }
        Ok(scaling)
    }
}
