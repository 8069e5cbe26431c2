//! Figure 6: bagging a smoothing spline with an isolated row and an isolated pair.

use ensemble::Bag;
use estimator::Error;
use smoothers::Smoother;
use statrs::statistics::{Data, Median};

use crate::claim::{Claim, Expected};
use crate::estimate::Estimate;
use crate::problems::curve::{self, BAGS, Curve, MARKED, ROWS};
use crate::run::{Run, balanced};

/// A spline, or a bag of splines, fitted to the data of section 5.1.
#[derive(Debug, Clone, PartialEq)]
pub struct Fit {
    /// The curve, on a fine grid.
    pub curve: Vec<(f64, f64)>,
    /// The fitted value of each row.
    pub fitted: Vec<f64>,
    /// The leverage of each row.
    pub leverage: Vec<f64>,
}

impl Fit {
    pub(super) fn plain(problem: &Curve) -> Result<Self, Error> {
        let (fitted, leverage) = (problem.plain.fitted.clone(), problem.plain.leverage.clone());
        Ok(Self { curve: problem.trace(&problem.spline)?, fitted, leverage })
    }

    pub(super) fn bagged(problem: &Curve, resamples: &resample::Resamples) -> Result<Self, Error> {
        let smooth = problem.spline.bagged(problem.data.sample(), resamples)?;
        let curve = problem.trace(&Bag::new(&problem.spline, resamples))?;
        Ok(Self { curve, fitted: smooth.fitted, leverage: smooth.leverage })
    }
}

/// The two fits, and the share of its leverage that each kind of row keeps.
#[derive(Debug, Clone, PartialEq)]
pub struct Figure6 {
    /// The data.
    pub points: Vec<(f64, f64)>,
    /// The isolated row, then the two rows of the pair.
    pub marked: [usize; 3],
    /// The spline.
    pub plain: Fit,
    /// The first bag.
    pub bagged: Fit,
    /// The share that the isolated row keeps.
    pub single_factor: Estimate,
    /// The share that the pair keeps.
    pub pair_factor: Estimate,
    /// The median share that the other rows keep.
    pub inner_factor: Estimate,
    /// How many bags the shares are averaged over.
    pub replications: usize,
}

/// Draws 20 bags of 1,000 resamples.
pub fn run(run: &Run<'_>) -> Result<Figure6, Error> {
    let (problem, replications) = (Curve::new()?, curve::replications(run));
    let plain = Fit::plain(&problem)?;
    let mut bags =
        run.replicate(replications, |seed| Fit::bagged(&problem, &balanced(ROWS, BAGS, seed)?))?;
    let kept = |bag: &Fit, rows: &[usize]| {
        let total = |fit: &Fit| rows.iter().map(|&row| fit.leverage[row]).sum::<f64>();
        total(bag) / total(&plain)
    };
    let inner = |bag: &Fit| {
        let rows = (0..ROWS).filter(|row| !MARKED.contains(row));
        Data::new(rows.map(|row| kept(bag, &[row])).collect::<Vec<_>>()).median()
    };
    Ok(Figure6 {
        points: problem.points(),
        marked: MARKED,
        single_factor: Estimate::mean(&bags, |bag| kept(bag, &MARKED[..1])),
        pair_factor: Estimate::mean(&bags, |bag| kept(bag, &MARKED[1..])),
        inner_factor: Estimate::mean(&bags, inner),
        bagged: bags.swap_remove(0),
        plain,
        replications,
    })
}

/// A two-digit number that the paper sets beside a single bag, and so is as uncertain as one.
pub(super) fn of_one_bag(value: f64, ours: Estimate, replications: usize) -> Expected {
    Expected::Printed { value, decimals: 2, error: Some(ours.spread(replications)) }
}

impl Figure6 {
    /// The shares that section 5.1 derives.
    pub fn claims(&self) -> Vec<Claim> {
        let claim = |id, statement, value, ours| {
            Claim::new(id, statement, of_one_bag(value, ours, self.replications), ours)
        };
        vec![
            claim(
                "fig6-single-factor",
                "Share of its leverage that the isolated row keeps",
                0.63,
                self.single_factor,
            ),
            claim(
                "fig6-pair-factor",
                "Share of its leverage that the pair keeps",
                0.86,
                self.pair_factor,
            ),
            Claim::new(
                "fig6-inner-factor",
                "Median share that the other rows keep",
                Expected::printed(1.0, 1),
                self.inner_factor,
            ),
        ]
    }
}
