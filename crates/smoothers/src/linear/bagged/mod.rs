//! Equation 6 for all resamples from one factorization.
//!
//! In the whitened columns Q of the plain fit, the plain Gram matrix is the identity and a
//! resample's is near it, so inverting it is accurate. A guard sends the other resamples to a plain
//! refit. `docs/methods/linear.md` has the algebra.

mod absent_levels;
mod absorbed;
mod excess;
mod inversion;
mod means;
mod member_values;
mod members;
mod pairs;
mod patterns;
mod pooled;
mod products;
mod solver;
mod tallies;
mod whitened;

use estimator::{Error, Resamples, parallel, validate};

use self::members::Members;
use self::products::Products;
use self::solver::Solver;
use self::tallies::RowTallies;
use self::whitened::Whitened;
use super::fit::LinearFit;
use super::model::LinearModel;
use crate::smoother::{BaggedSmooth, Smooth};

/// A bagged linear model, at the rows of its sample.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct BaggedLinear {
    /// Fitted values, leverages and out-of-bag predictions.
    pub smooth: BaggedSmooth,
    /// The mean of the members' coefficients (equation 2).
    pub coefficients: Vec<f64>,
    /// How many resamples have a lower rank than the whole sample, as when a rare level is absent.
    /// They take the minimum-norm solution; none is skipped or redrawn.
    pub rank_deficient: usize,
    /// With no penalty, how many resamples have fewer distinct rows than the rank plus two. Such a
    /// fit amplifies noise without bound, and ridge is the cure.
    pub saturated: usize,
}

impl BaggedLinear {
    /// Bags `fit`, at a cost of about bags × rows × columns² operations on all cores.
    ///
    /// # Errors
    /// If the resamples are for another number of rows, or one of them leaves no row to fit.
    pub fn new(fit: &LinearFit<'_>, resamples: &Resamples) -> Result<Self, Error> {
        let whitened = Whitened::new(fit, resamples)?;
        let mut tallies = RowTallies::of_all_rows(&whitened);
        let bag = Self::without_rows(&whitened, |members, _| tallies.add(members))?;
        Ok(Self { smooth: tallies.finish(), ..bag })
    }

    /// The same, but the Monte Carlo errors and out-of-bag predictions are `None` except at `rows`.
    /// Only those two need each member's own values, so for a few rows this takes about half as long.
    ///
    /// # Errors
    /// As [`new`](Self::new), or if there is no such row.
    pub fn with_errors_at(
        fit: &LinearFit<'_>,
        resamples: &Resamples,
        rows: &[usize],
    ) -> Result<Self, Error> {
        let whitened = Whitened::new(fit, resamples)?;
        rows.iter().try_for_each(|&row| validate::row(row, resamples.rows()))?;
        let (mut means, mut tallies) = (zeros(resamples), RowTallies::of_rows(&whitened, rows));
        let bag = Self::without_rows(&whitened, |members, products| {
            means::add(&whitened, products, members, &mut means);
            tallies.add(members);
        })?;
        let (mut smooth, tallied) =
            (BaggedSmooth::from_means(means.fitted, means.leverage), tallies.finish());
        for (entry, &row) in rows.iter().enumerate() {
            smooth.leverage_error[row] = tallied.leverage_error[entry];
            smooth.out_of_bag[row] = tallied.out_of_bag[entry];
        }
        Ok(Self { smooth, ..bag })
    }

    /// All but `smooth`, which is left to `visit`.
    fn without_rows(
        whitened: &Whitened<'_>,
        mut visit: impl FnMut(&Members<'_>, &mut Products<'_>),
    ) -> Result<Self, Error> {
        let Whitened { fit, resamples, .. } = whitened;
        let (mut coefficients, mut rank_deficient) = (vec![0.0; fit.model().basis().width()], 0);
        for_each_group(whitened, |members, products| {
            visit(members, products);
            rank_deficient += members.rank_deficient;
            for (share, model) in members.mixture() {
                numeric::vector::add(&mut coefficients, share, &model.coefficients());
            }
        })?;
        let saturated = if fit.is_penalized() { 0 } else { count_saturated(fit, resamples) };
        Ok(Self { smooth: BaggedSmooth::default(), coefficients, rank_deficient, saturated })
    }
}

/// The bag's fitted values and leverages.
pub(super) fn smooth(fit: &LinearFit<'_>, resamples: &Resamples) -> Result<Smooth, Error> {
    let (whitened, mut smooth) = (Whitened::new(fit, resamples)?, zeros(resamples));
    for_each_group(&whitened, |members, products| {
        means::add(&whitened, products, members, &mut smooth);
    })?;
    Ok(smooth)
}

/// The model of each resample.
pub(super) fn members(
    fit: &LinearFit<'_>,
    resamples: &Resamples,
) -> Result<Vec<LinearModel>, Error> {
    let mut models = Vec::with_capacity(resamples.bags());
    for_each_group(&Whitened::new(fit, resamples)?, |members, _| models.extend(members.models()))?;
    Ok(models)
}

/// Solves all members, and hands them to `visit` one group after another.
fn for_each_group(
    whitened: &Whitened<'_>,
    mut visit: impl FnMut(&Members<'_>, &mut Products<'_>),
) -> Result<(), Error> {
    let (solver, mut products) = (Solver::new(whitened), Products::new(whitened));
    for bags in whitened.groups() {
        visit(&solver.solve(bags.clone(), products.grams(bags))?, &mut products);
    }
    Ok(())
}

fn zeros(resamples: &Resamples) -> Smooth {
    Smooth { fitted: vec![0.0; resamples.rows()], leverage: vec![0.0; resamples.rows()] }
}

fn count_saturated(fit: &LinearFit<'_>, resamples: &Resamples) -> usize {
    let (sample, enough) = (fit.sample(), fit.rank() + 2);
    let is_saturated = |counts: resample::Counts<'_>| {
        let present = sample.present_rows().filter(|&row| counts.get(row) > 0.0);
        present.take(enough).count() < enough
    };
    let saturated = parallel::map(resamples.iter().collect(), 4 * enough, is_saturated);
    saturated.into_iter().filter(|&saturated| saturated).count()
}
