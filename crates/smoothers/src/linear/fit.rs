use std::borrow::Cow;
use std::sync::OnceLock;

use estimator::parallel::runs;
use estimator::{Error, Features, Sample, parallel};
use faer::{Mat, MatMut, MatRef};
use numeric::Buffer;
use numeric::matrix::BLOCK_ROWS;

use super::block::Block;
use super::criterion::Criterion;
use super::model::LinearModel;
use super::solution::Solution;
use super::split::SplitWhitening;

/// A linear model with its sample and its factorization.
///
/// With G the basis at the rows and W the loss weights, the factorization is a matrix T for which
/// T Tᵀ inverts GᵀWG + λΩ. Then Q = G T gives the smoother matrix as S = Q QᵀW.
#[derive(Debug)]
pub struct LinearFit<'a> {
    pub(super) criterion: Criterion,
    pub(super) solution: Solution,
    sample: Sample<'a>,
    /// The sample's features with their powers.
    pub(super) expanded: Cow<'a, Features>,
    by_row: OnceLock<[Buffer<f64>; 3]>,
    whole_whitening: OnceLock<Option<Mat<f64>>>,
}

impl<'a> LinearFit<'a> {
    pub(super) fn new(criterion: Criterion, sample: Sample<'a>) -> Result<Self, Error> {
        sample.check_regression("a linear model")?;
        let expanded = criterion.basis.expand(sample.features())?;
        let solution = criterion.solve(sample.with_features(&expanded)?)?;
        let (by_row, whole_whitening) = Default::default();
        Ok(Self { criterion, solution, sample, expanded, by_row, whole_whitening })
    }

    /// The sample that was fitted.
    pub fn sample(&self) -> Sample<'a> {
        self.sample
    }

    /// The fitted model.
    pub fn model(&self) -> &LinearModel {
        &self.solution.model
    }

    /// Whether the criterion has a penalty.
    pub fn is_penalized(&self) -> bool {
        self.criterion.penalty.is_some()
    }

    /// The number of columns, less those that the minimum-norm rule had to settle.
    pub fn rank(&self) -> usize {
        self.criterion.basis.width() - self.solution.deficiency
    }

    /// The fitted value of every row.
    pub fn fitted(&self) -> &[f64] {
        &self.by_row()[0]
    }

    /// The response minus the fitted value, with no digits lost to an offset in the response.
    pub fn residuals(&self) -> &[f64] {
        &self.by_row()[1]
    }

    /// The diagonal of S.
    pub fn leverage(&self) -> &[f64] {
        &self.by_row()[2]
    }

    /// The same criterion fitted to another sample, such as this one less a row.
    ///
    /// # Errors
    /// As [`Linear::solve`](crate::Linear::solve).
    pub fn refit<'b>(&self, sample: Sample<'b>) -> Result<LinearFit<'b>, Error> {
        LinearFit::new(self.criterion.clone(), sample)
    }

    /// The same basis and sample with no penalty.
    ///
    /// # Errors
    /// As [`Linear::solve`](crate::Linear::solve).
    pub fn without_penalty(&self) -> Result<Self, Error> {
        Self::new(Criterion { penalty: None, ..self.criterion.clone() }, self.sample)
    }

    /// How large a residual the rounding of the data and of the fit could cause by itself.
    pub fn rounding(&self) -> f64 {
        // Every standardized column is below 2 in size before it is centred, and so is the target.
        let terms: f64 = self.model().standardized.iter().map(|b| b.abs()).sum();
        8.0 * f64::EPSILON * (1.0 + terms) / self.model().scaling.target.scale
    }

    /// The rows of Q for any `features`. For least squares, the squared length of a row is the
    /// variance of the prediction there, in units of the noise.
    ///
    /// # Errors
    /// If the features differ in kind from the sample's.
    pub fn whiten(&self, features: &Features) -> Result<Mat<f64>, Error> {
        let expanded = self.criterion.basis.expand(features)?;
        let whitening = self.whole_whitening();
        let mut whitened = Mat::zeros(features.rows(), whitening.ncols());
        let (mut blocks, mut rest) = (Vec::new(), whitened.as_mut());
        for rows in runs(0..features.rows(), BLOCK_ROWS) {
            let block;
            (block, rest) = rest.split_at_row_mut(rows.len());
            blocks.push((rows, block));
        }
        parallel::map(blocks, self.block_cost(whitening.ncols()), |(rows, block)| {
            self.model().multiply(&expanded, rows.into(), whitening, block, &mut Block::new());
        });
        Ok(whitened)
    }

    /// Writes Q at some `rows` of the sample, on the calling thread. `out` may have any layout.
    ///
    /// # Errors
    /// If there is no such row, or `out` has another shape than those rows of Q.
    pub fn whiten_rows(&self, rows: &[usize], out: MatMut<'_, f64>) -> Result<(), Error> {
        self.model().write_products(&self.expanded, rows, self.whole_whitening(), out)
    }

    /// Q with the levels of a large factor kept apart. That takes an intercept, a factor of more than
    /// 12 levels, a row for each other column, and no penalty but ridge.
    pub fn split_whitening(&self) -> Option<SplitWhitening<'_>> {
        let (solution, split) = (&self.solution, self.solution.split.as_ref()?);
        Some(SplitWhitening { solution, split, features: &self.expanded })
    }

    /// T, with a row for each coefficient. A change δ in the response of row i moves the
    /// coefficients by δ wᵢ T qᵢ.
    pub fn whitening(&self) -> Mat<f64> {
        let mut whitening = self.whole_whitening().to_owned();
        for k in 0..whitening.ncols() {
            let column = whitening.col_as_slice_mut(k);
            column.copy_from_slice(&self.model().unstandardize(column, 1.0));
        }
        whitening
    }

    fn whole_whitening(&self) -> MatRef<'_, f64> {
        let whole = self.whole_whitening.get_or_init(|| self.solution.whitening_with_levels());
        whole.as_ref().unwrap_or(&self.solution.whitening).as_ref()
    }

    /// The nanoseconds that a block takes for this many `columns` of Q.
    fn block_cost(&self, columns: usize) -> usize {
        BLOCK_ROWS * (self.criterion.basis.dense_width() + 4) * (columns + 16) / 16
    }

    fn by_row(&self) -> &[Buffer<f64>; 3] {
        // Computed outside the lock: a rayon worker that waited inside it could wait on itself.
        self.by_row.get().unwrap_or_else(|| {
            let computed = self.compute_by_row();
            self.by_row.get_or_init(|| computed)
        })
    }

    fn compute_by_row(&self) -> [Buffer<f64>; 3] {
        let (rows, target) = (self.sample.rows(), self.model().scaling.target);
        let mut all = [(); 3].map(|()| Buffer::zeros(rows));
        let length = BLOCK_ROWS * (rows / (8 * BLOCK_ROWS)).clamp(1, 16);
        let [fitted, residuals, leverage] = all.each_mut().map(|one| one.chunks_mut(length));
        let spans = runs(0..rows, length).zip(fitted).zip(residuals).zip(leverage).collect();
        let cost = self.block_cost(self.solution.whitening.ncols()) * length / BLOCK_ROWS;
        parallel::map(spans, cost, |(((span, fitted), residuals), leverage)| {
            let mut work = (Mat::new(), Block::new());
            for rows in runs(span.clone(), BLOCK_ROWS) {
                let own = rows.start - span.start..rows.end - span.start;
                let norms = self.solution.quadratic_forms(&self.expanded, rows.clone(), &mut work);
                let weights = self.sample.loss_weights_at(rows.clone());
                for (leverage, (weight, norm)) in
                    leverage[own.clone()].iter_mut().zip(weights.into_iter().zip(norms))
                {
                    *leverage = if weight > 0.0 { (weight * norm).min(1.0) } else { 0.0 };
                }
                let standardized = self.model().evaluate(&self.expanded, rows.clone());
                let outputs = fitted[own.clone()].iter_mut().zip(&mut residuals[own]);
                for ((fitted, residual), (value, y)) in
                    outputs.zip(standardized.into_iter().zip(&self.sample.target()[rows]))
                {
                    *fitted = target.undo(value);
                    *residual = (y - target.centre) - value * target.scale.recip();
                }
            }
        });
        all
    }
}
