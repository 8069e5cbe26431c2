//! Least trimmed squares: the fit whose smaller half of squared residuals has the least sum.
//!
//! As in Rousseeuw and Van Driessen's FAST-LTS, exact fits to small subsamples are the starts, and
//! concentration steps (refit the best-fitting half) improve the most promising.

use estimator::{Error, Seed, parallel};
use faer::Mat;
use numeric::matrix::set_product;
use numeric::order_statistic;

use super::whitened::{MOST_RANK_FOR_SUBSAMPLES, Whitened};

const MOST_STEPS: usize = 20;
/// The residuals of this many subsamples stay in cache.
const TOGETHER: usize = 20;

/// How hard a search tries.
#[derive(Debug, Clone, Copy)]
pub(super) struct Effort {
    subsamples: usize,
    /// How many of the subsamples are concentrated.
    promising: usize,
    /// The steps that each gets before the best is chosen.
    steps: usize,
}

impl Effort {
    /// Two quite different fits can have nearly the same trimmed sum, as on hbk, and only
    /// converged ones can be compared.
    pub(super) const THOROUGH: Self = Self { subsamples: 500, promising: 50, steps: MOST_STEPS };
    /// Enough where the fit is only a way into one bulk of rows.
    pub(super) const QUICK: Self = Self { subsamples: 200, promising: 5, steps: 2 };
}

/// A search on one design. What does not depend on the response is done once, so that simulated
/// responses are cheap.
pub(super) struct Search<'a> {
    design: &'a Whitened,
    /// Each subsample, with the matrix that takes its responses to coefficients.
    subsamples: Vec<(Vec<usize>, Mat<f64>)>,
    /// Starts for when subsamples find nothing clean: all rows, and halves chosen by x alone.
    fixed_starts: Vec<Vec<usize>>,
}

/// A fit's residuals, with the half of the rows that it fits best.
struct Candidate {
    residuals: Vec<f64>,
    core: Vec<usize>,
    trimmed_sum: f64,
}

enum Start<'a> {
    Fitted(Candidate),
    Rows(&'a [usize]),
}

impl<'a> Search<'a> {
    /// `remoteness` says how far each row's features lie from their medians.
    pub(super) fn new(design: &'a Whitened, remoteness: &[f64], seed: Seed) -> Result<Self, Error> {
        let mut rng = seed.rng();
        let draw = |_| resample::subsample_rows(&mut rng, design.rows(), design.rank());
        let count =
            if design.rank() <= MOST_RANK_FOR_SUBSAMPLES { Effort::THOROUGH.subsamples } else { 0 };
        let drawn = (0..count).map(draw).collect::<Result<_, _>>()?;
        let subsamples =
            parallel::map(drawn, (design.rank() + 8).pow(3) / 2, |rows: Vec<usize>| {
                let solver = design.solver(&rows);
                (rows, solver)
            });

        let leverage = design.leverages();
        // A large, tight cluster shares its leverage out, and can have the least of all.
        let centrality: Vec<f64> = leverage.iter().map(|h| 1.0 / h).collect();
        let halves = [remoteness, &leverage, &centrality].map(|by| smallest(by, core_size(design)));
        let fixed_starts = halves.into_iter().chain([(0..design.rows()).collect()]).collect();
        Ok(Self { design, subsamples, fixed_starts })
    }

    /// The residuals of the best fit found.
    pub(super) fn run(&self, response: &[f64], effort: Effort) -> Vec<f64> {
        let promising = self.promising(response, effort).into_iter().map(Start::Fitted);
        let starts = promising.chain(self.fixed_starts.iter().map(|rows| Start::Rows(rows)));
        let step_cost = self.design.rows() * (self.design.matrix().ncols() + 16).pow(2) / 50;
        let candidates =
            parallel::map(starts.collect(), effort.steps.min(5) * step_cost, |start| {
                let mut candidate = match start {
                    Start::Fitted(candidate) => candidate,
                    Start::Rows(rows) => self.candidate(self.design.fit(rows, response).residuals),
                };
                self.concentrate(&mut candidate, effort.steps);
                candidate
            });
        let Some(mut best) =
            candidates.into_iter().min_by(|a, b| a.trimmed_sum.total_cmp(&b.trimmed_sum))
        else {
            return response.to_vec();
        };
        self.concentrate(&mut best, MOST_STEPS);
        best.residuals
    }

    /// The subsamples' fits with the least trimmed sums.
    fn promising(&self, response: &[f64], effort: Effort) -> Vec<Candidate> {
        let subsamples = &self.subsamples[..effort.subsamples.min(self.subsamples.len())];
        let mut coefficients = Mat::zeros(self.design.rank(), subsamples.len());
        for (index, (rows, solver)) in subsamples.iter().enumerate() {
            let sum = coefficients.col_as_slice_mut(index);
            for (k, &row) in rows.iter().enumerate() {
                sum.iter_mut()
                    .zip(solver.col_as_slice(k))
                    .for_each(|(sum, s)| *sum += s * response[row]);
            }
        }
        let mut fitted = Mat::zeros(response.len(), TOGETHER);
        let trimmed = (response.len() - core_size(self.design)) as f64;
        let mut best: Vec<Candidate> = Vec::with_capacity(effort.promising + 1);
        let mut cap = 0.0;
        for index in 0..subsamples.len() {
            if index % TOGETHER == 0 {
                let some = coefficients.get(.., index..subsamples.len().min(index + TOGETHER));
                set_product(fitted.subcols_mut(0, some.ncols()), self.design.matrix(), some);
            }
            let residuals = fitted.col_as_slice_mut(index % TOGETHER);
            residuals.iter_mut().zip(response).for_each(|(fitted, y)| *fitted = y - *fitted);
            // For any cap, this is at most the trimmed sum, and it needs no selection.
            if let Some(worst) = best.get(effort.promising - 1)
                && capped_sum_of_squares(residuals, cap) - trimmed * cap >= worst.trimmed_sum
            {
                continue;
            }
            best.push(self.candidate(residuals.to_vec()));
            best.sort_by(|a, b| a.trimmed_sum.total_cmp(&b.trimmed_sum));
            best.truncate(effort.promising);
            let worst = &best[best.len() - 1];
            cap = worst.core.iter().map(|&row| worst.residuals[row].powi(2)).fold(0.0, f64::max);
        }
        best
    }

    fn concentrate(&self, candidate: &mut Candidate, steps: usize) {
        for _ in 0..steps {
            let next =
                self.candidate(self.design.fit(&candidate.core, &candidate.residuals).residuals);
            let has_settled = next.trimmed_sum > 0.999 * candidate.trimmed_sum;
            *candidate = next;
            if has_settled {
                break;
            }
        }
    }

    fn candidate(&self, residuals: Vec<f64>) -> Candidate {
        let core = smallest(&residuals, core_size(self.design));
        let trimmed_sum = core.iter().map(|&row| residuals[row].powi(2)).sum();
        Candidate { residuals, core, trimmed_sum }
    }
}

/// The number of rows kept that tolerates the most bad ones.
pub(super) fn core_size(design: &Whitened) -> usize {
    (design.rows() + design.rank()).div_ceil(2).min(design.rows())
}

/// The `count` rows of least absolute value, in order. Of tied rows, the first are taken.
pub(super) fn smallest(values: &[f64], count: usize) -> Vec<usize> {
    let mut sizes: Vec<f64> = values.iter().map(|value| value.abs()).collect();
    let last = order_statistic(&mut sizes, count - 1);
    let mut ties = sizes[..count].iter().filter(|&&size| size == last).count();
    let (mut rows, mut taken) = (vec![0; count + 1], 0);
    for (row, value) in values.iter().enumerate() {
        // No branch on the data: half of them would be mispredicted.
        let is_tie = (value.abs() == last) & (ties > 0);
        rows[taken] = row;
        taken += usize::from((value.abs() < last) | is_tie);
        ties -= usize::from(is_tie);
    }
    rows.truncate(taken);
    rows
}

fn capped_sum_of_squares(values: &[f64], cap: f64) -> f64 {
    let capped = |x: &f64| if x * x < cap { x * x } else { cap };
    let (groups, rest) = values.as_chunks::<8>();
    let mut sums = [0.0; 8];
    for group in groups {
        sums.iter_mut().zip(group).for_each(|(sum, x)| *sum += capped(x));
    }
    sums.into_iter().chain(rest.iter().map(capped)).sum()
}
