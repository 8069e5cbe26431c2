//! The plain fit's Q and residuals, which every resample shares.

use std::ops::Range;

use estimator::parallel::even_runs;
use estimator::{Error, Resamples, Sample};
use faer::{ColRef, Mat, MatMut, MatRef};
use numeric::Buffer;
use numeric::matrix::BLOCK_ROWS;
use numeric::vector::vectorized;
use resample::Counts;

use crate::linear::block::Block;
use crate::linear::factor::Factor;
use crate::linear::fit::LinearFit;
use crate::linear::solution::{Solution, Split};

const GROUP_BYTES: usize = 24 << 20;

pub(super) struct Whitened<'a> {
    pub(super) fit: &'a LinearFit<'a>,
    pub(super) resamples: &'a Resamples,
    /// The fit's sample, with the basis's expanded features.
    pub(super) sample: Sample<'a>,
    /// Takes the standardized basis and target to Q and the residual. With a `split`, Q
    /// has only the columns that are orthogonal to the absorbed factor.
    pub(super) map: Mat<f64>,
    pub(super) factors: Option<Vec<Factor<'a>>>,
    pub(super) split: Option<&'a Split>,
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
        let factors = Factor::all(&fit.solution, sample);
        let (mut map, split) = (fit.solution.whitening.clone(), fit.solution.split.as_ref());
        let (columns, rank) = map.shape();
        map.push_col((-ColRef::from_slice(&fit.model().standardized)).as_ref());
        map.resize_with(columns + 1, rank + 1, |_, k| f64::from(k == rank));
        Ok(Self { fit, resamples, sample, map, factors, split })
    }

    /// The columns of Q. An absorbed factor has none.
    pub(super) fn rank(&self) -> usize {
        self.map.ncols() - 1
    }

    /// The part of `map` that takes the standardized basis to Q.
    pub(super) fn whitening(&self) -> MatRef<'_, f64> {
        self.map.get(..self.map.nrows() - 1, ..self.rank())
    }

    /// Roughly the nanoseconds that one member spends on an absorbed factor.
    pub(super) fn level_cost(&self) -> usize {
        let cells = self.sample.rows() + self.map.nrows() * self.rank();
        self.split.map_or(0, |_| cells * (self.rank() + 8) / 8)
    }

    /// All members, in groups that bound the memory. A refit holds a whitening of its own, and
    /// with a split every member holds its levels' sums and forms.
    pub(super) fn groups(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let (columns, rank) = self.fit.solution.whitening.shape();
        let of_levels = self.split.map_or(0, |split| split.levels.len() * (rank + 24));
        let most = GROUP_BYTES / (8 * ((columns + 1) * (rank + 1) + of_levels));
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
    pub(super) fn write(&self, rows: Range<usize>, out: MatMut<'_, f64>, work: &mut Block) {
        let (model, weights) = (self.fit.model(), self.sample.loss_weights_at(rows.clone()));
        work.fill_weighted(&model.basis, &model.scaling, self.sample, rows.into(), weights);
        work.multiply(self.map.as_ref(), out);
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
            &mut (Mat::new(), Block::new()),
        );
        // An absent row's form may be anything, infinity included.
        let weigh =
            |weight: f64, form: f64| if weight > 0.0 { (weight * form).min(1.0) } else { 0.0 };
        let weights = rows.zip(counts).map(|(row, count)| count * self.sample.loss_weight(row));
        weights.zip(forms).map(|(weight, form)| weigh(weight, form)).collect()
    }
}
