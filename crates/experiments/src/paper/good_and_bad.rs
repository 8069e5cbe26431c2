//! Sections 4.5 and 6: bagging helps against a bad leverage point, and wastes a good one.

use estimator::Error;
use smoothers::{BaggedLinear, Linear};

use crate::claim::{Claim, Expected};
use crate::estimate::Comparison;
use crate::problems::line::{self, FAR, ORDINARY_ROWS};
use crate::problems::{normal, regression::BAGS};
use crate::run::{Run, balanced};

/// The squared error of the slope of a line with one far row.
#[derive(Debug, Clone, PartialEq)]
pub struct GoodAndBad {
    /// The far row is as accurate as the others.
    pub good: Comparison,
    /// Its noise is ten times as large.
    pub bad: Comparison,
}

/// Fits 2,000 samples with each kind of far row.
pub fn run(run: &Run<'_>) -> Result<GoodAndBad, Error> {
    let errors = run.replicate(run.size(2000, 100), |seed| {
        let mut rng = seed.rng();
        let (points, noise) = (line::draw(ORDINARY_ROWS, &mut rng), normal(&mut rng));
        let resamples = balanced(ORDINARY_ROWS + 1, BAGS, seed)?;
        let errors = |scale: f64| {
            let data = line::dataset(&points, &[(FAR, FAR + scale * noise)])?;
            let fit = Linear::least_squares(&data)?.solve(data.sample())?;
            let models =
                [fit.model().coefficients(), BaggedLinear::new(&fit, &resamples)?.coefficients];
            Ok::<_, Error>(models.map(|model| (model[1] - 1.0).powi(2)))
        };
        Ok((errors(1.0)?, errors(10.0)?))
    })?;
    Ok(GoodAndBad {
        good: Comparison::new(&errors, |errors| errors.0),
        bad: Comparison::new(&errors, |errors| errors.1),
    })
}

impl GoodAndBad {
    /// The sign of bagging's gain in each case.
    pub fn claims(&self) -> Vec<Claim> {
        let statement =
            |kind| format!("Share of the slope's error that bagging removes, {kind} point");
        vec![
            Claim::new("sec4.5-good", statement("good"), Expected::Below(0.0), self.good.gain),
            Claim::new("sec4.5-bad", statement("bad"), Expected::Above(0.0), self.bad.gain),
        ]
    }
}
