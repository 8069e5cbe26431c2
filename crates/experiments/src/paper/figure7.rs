//! Figure 7: the distribution over resamples of the leverage of the three isolated rows.

use estimator::{Error, Seed};
use smoothers::Smoother;

use super::figure6::of_one_bag;
use crate::claim::{Claim, Expected};
use crate::estimate::Estimate;
use crate::problems::curve::{self, BAGS, Curve, MARKED, ROWS};
use crate::run::{Run, balanced};

/// Four distributions, and their steps.
#[derive(Debug, Clone, PartialEq)]
pub struct Figure7 {
    /// The ascending leverages in the first bag of rows 1, 2 and 3, and of the sum of 2 and 3.
    pub leverages: [Vec<f64>; 4],
    /// The share of resamples in which row 1 has no leverage.
    pub single_step: Estimate,
    /// The share of resamples in which the pair has none.
    pub pair_step: Estimate,
    /// The mean leverage of row 1 in the other resamples.
    pub when_present: Estimate,
    /// How many bags the three are averaged over.
    pub replications: usize,
}

/// Smooths every resample of the bags of Figure 6.
pub fn run(run: &Run<'_>) -> Result<Figure7, Error> {
    let (problem, replications) = (Curve::new()?, curve::replications(run));
    let mut bags = run.replicate(replications, |seed| leverages(&problem, seed))?;
    let step = |series: usize| {
        Estimate::pooled(&bags, |bag| {
            bag[series].iter().map(|&leverage| f64::from(leverage == 0.0))
        })
    };
    Ok(Figure7 {
        single_step: step(0),
        pair_step: step(3),
        when_present: Estimate::pooled(&bags, |bag| bag[0].iter().copied().filter(|&h| h > 0.0)),
        leverages: bags.swap_remove(0),
        replications,
    })
}

fn leverages(problem: &Curve, seed: Seed) -> Result<[Vec<f64>; 4], Error> {
    let mut series: [Vec<f64>; 4] = Default::default();
    for counts in balanced(ROWS, BAGS, seed)?.iter() {
        let smooth = problem.spline.smooth(problem.data.sample().with_counts(&counts.to_vec())?)?;
        let [one, two, three] = MARKED.map(|row| smooth.leverage[row]);
        series.iter_mut().zip([one, two, three, two + three]).for_each(|(all, new)| all.push(new));
    }
    series.iter_mut().for_each(|all| all.sort_by(f64::total_cmp));
    Ok(series)
}

impl Figure7 {
    /// The steps at zero, and the second step of row 1.
    pub fn claims(&self) -> Vec<Claim> {
        let step = |id, rows, value, ours| {
            let statement = format!("Share of resamples in which {rows} has no leverage");
            Claim::new(id, statement, of_one_bag(value, ours, self.replications), ours)
        };
        vec![
            step("fig7-single-step", "the isolated row", 0.37, self.single_step),
            step("fig7-pair-step", "the pair", 0.14, self.pair_step),
            Claim::new(
                "fig7-present",
                "Leverage of the isolated row when it is present, about its plain 0.97",
                Expected::printed(1.0, 1),
                self.when_present,
            ),
        ]
    }
}
