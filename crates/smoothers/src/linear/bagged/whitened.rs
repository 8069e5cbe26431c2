//! The plain fit's Q and residuals, which every resample shares.

use std::ops::Range;

use estimator::parallel::even_runs;
use estimator::{Error, Resamples, Sample};
use faer::{ColRef, Mat, MatMut};
use numeric::Buffer;
use numeric::matrix::{BLOCK_ROWS, set_trapezoid_product};
use numeric::vector::vectorized;
use resample::Counts;

use crate::linear::fit::LinearFit;
use crate::linear::solution::Solution;

const GROUP_BYTES: usize = 24 << 20;

pub(super) struct Whitened<'a> {
    pub(super) fit: &'a LinearFit<'a>,
    pub(super) resamples: &'a Resamples,
    /// The fit's sample, with the basis's expanded features.
    pub(super) sample: Sample<'a>,
    /// Takes the standardized basis and target to Q and the residual.
    pub(super) map: Mat<f64>,
}

/// A share of the work: some rows, for some members.
pub(super) struct Task {
    pub(super) rows: Range<usize>,
    pub(super) bags: Range<usize>,
}

impl Task {
    /// One for each of `spans` with each of `members`.
    pub(super) fn grid(
        spans: impl Iterator<Item = Range<usize>>,
        members: impl Iterator<Item = Range<usize>> + Clone,
    ) -> Vec<Self> {
        let of_span =
            |rows: Range<usize>| members.clone().map(move |bags| Self { rows: rows.clone(), bags });
        spans.flat_map(of_span).collect()
    }
}

impl<'a> Whitened<'a> {
    pub(super) fn new(fit: &'a LinearFit<'a>, resamples: &'a Resamples) -> Result<Self, Error> {
        let sample = fit.sample().with_features(&fit.expanded)?;
        sample.check_resamples(resamples)?;
        let mut map = fit.solution.whitening.clone();
        let (columns, rank) = map.shape();
        map.push_col((-ColRef::from_slice(&fit.model().standardized)).as_ref());
        map.resize_with(columns + 1, rank + 1, |_, k| f64::from(k == rank));
        Ok(Self { fit, resamples, sample, map })
    }

    pub(super) fn rank(&self) -> usize {
        self.map.ncols() - 1
    }

    /// All members, in groups that bound the memory. A refit holds a matrix as large as the map.
    pub(super) fn groups(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let most = GROUP_BYTES / (8 * self.map.nrows() * self.map.ncols());
        even_runs(0..self.resamples.bags(), most.clamp(8, 4096))
    }

    /// One member's share of the bag.
    pub(super) fn share(&self) -> f64 {
        1.0 / self.resamples.bags() as f64
    }

    /// Room for this many `columns` of a block.
    pub(super) fn block_buffer(&self, columns: usize) -> Buffer<f64> {
        Buffer::zeros(BLOCK_ROWS.min(self.sample.rows()) * columns)
    }

    /// Writes Q and then the residual at `rows`, each row times the root of its loss weight.
    pub(super) fn write(&self, rows: Range<usize>, out: MatMut<'_, f64>, work: &mut Mat<f64>) {
        let (model, weights) = (self.fit.model(), self.sample.loss_weights_at(rows.clone()));
        model.scaling.fill_weighted(&model.basis, self.sample, rows.into(), weights, work);
        set_trapezoid_product(out, work.as_ref(), self.map.as_ref());
    }

    /// The counts of each of `bags`.
    #[inline(always)]
    pub(super) fn counts(&self, bags: &Range<usize>) -> impl Iterator<Item = Counts<'a>> + use<'a> {
        let resamples = self.resamples;
        bags.clone().filter_map(|bag| resamples.get(bag))
    }

    /// Writes the counts at `rows` of one of `bags` after another.
    pub(super) fn write_counts(&self, bags: &Range<usize>, rows: &Range<usize>, out: &mut [f64]) {
        vectorized(
            #[inline(always)]
            || {
                for (counts, out) in self.counts(bags).zip(out.chunks_exact_mut(rows.len())) {
                    counts.copy_block_to(rows.start, out);
                }
            },
        );
    }

    /// The leverages at `rows` of member `bag`, which was solved by a `refit`.
    pub(super) fn refit_leverages(
        &self,
        bag: usize,
        refit: &Solution,
        rows: Range<usize>,
    ) -> Vec<f64> {
        let mut counts = vec![0.0; rows.len()];
        self.write_counts(&(bag..bag + 1), &rows, &mut counts);
        let forms = refit.quadratic_forms(
            self.sample.features(),
            rows.clone(),
            &mut [Mat::new(), Mat::new()],
        );
        // An absent row's form may be anything, infinity included.
        let weigh = |weight: f64, form: f64| if weight > 0.0 { weight * form } else { 0.0 };
        let weights = rows.zip(counts).map(|(row, count)| count * self.sample.loss_weight(row));
        weights.zip(forms).map(|(weight, form)| weigh(weight, form)).collect()
    }
}
