//! Section 6: bagging lowers the share of contaminated values that the median tolerates.

use estimator::Error;
use resample::Resamples;

use crate::claim::{Claim, Expected};
use crate::estimate::Comparison;
use crate::problems::location::{self, BAGS, ROWS};
use crate::run::{Run, balanced};

const BAG_COUNTS: [usize; 3] = [10, BAGS, 1000];
/// What a contaminated value is replaced by.
const WILD: f64 = 1e12;
/// An estimate beyond this has been carried off: one wild member of a bag is enough.
const BROKEN: f64 = 1e6;

/// For each number of bags, the largest share of wild values that the median withstands.
#[derive(Debug, Clone, PartialEq)]
pub struct Breakdown(pub Vec<(usize, Comparison)>);

/// Makes one value after another of 200 samples wild.
pub fn run(run: &Run<'_>) -> Result<Breakdown, Error> {
    let shares = run.replicate(run.size(200, 10), |seed| {
        let with = |bags| tolerated(location::draw(0.0, seed), &balanced(ROWS, bags, seed)?);
        BAG_COUNTS.into_iter().map(with).collect::<Result<Vec<_>, Error>>()
    })?;
    let row = |(index, bags)| (bags, Comparison::new(&shares, |shares| shares[index]));
    Ok(Breakdown(BAG_COUNTS.into_iter().enumerate().map(row).collect()))
}

/// The share for the plain and for the bagged median.
fn tolerated(mut values: Vec<f64>, resamples: &Resamples) -> Result<[f64; 2], Error> {
    let mut shares = [0.0; 2];
    for wild in 1..=ROWS {
        values[wild - 1] = WILD;
        let holds = location::medians(&location::dataset(&values)?, resamples)?.map(|m| m < BROKEN);
        if holds == [false; 2] {
            break;
        }
        for kind in (0..2).filter(|&kind| holds[kind]) {
            shares[kind] = wild as f64 / ROWS as f64;
        }
    }
    Ok(shares)
}

impl Breakdown {
    /// With the 100 bags of section 3, the bagged median tolerates less than the plain one.
    pub fn claims(&self) -> Vec<Claim> {
        let claim = |(_, share): &(usize, Comparison)| {
            let statement =
                "Share of wild values that the bagged median tolerates, against the median's";
            Claim::new(
                "sec6-breakdown",
                statement,
                Expected::Below(share.plain.value),
                share.bagged,
            )
        };
        self.0.iter().filter(|(bags, _)| *bags == BAGS).map(claim).collect()
    }
}
