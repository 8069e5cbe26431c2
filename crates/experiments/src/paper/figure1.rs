//! Figure 1 and note 1: a good and a bad leverage point.

use estimator::Error;
use leverage::linear_error_change;
use smoothers::Linear;

use crate::claim::{Claim, Expected};
use crate::estimate::Estimate;
use crate::problems::line::{self, FAR, ORDINARY_ROWS};
use crate::run::Run;

/// On the true line, and far below it.
const ADDED: [(f64, f64); 2] = [(FAR, FAR), (FAR, 0.0)];
const VALIDATION_ROWS: usize = 200;

/// One sample and its three lines.
#[derive(Debug, Clone, PartialEq)]
pub struct Example {
    /// The ordinary rows.
    pub points: Vec<(f64, f64)>,
    /// The good and the bad leverage point.
    pub added: [(f64, f64); 2],
    /// The intercept and slope with neither point, with the good one, and with the bad one.
    pub lines: [[f64; 2]; 3],
}

/// An example, and note 1's measure over many samples.
#[derive(Debug, Clone, PartialEq)]
pub struct Figure1 {
    /// The first sample.
    pub example: Example,
    /// The rise in prediction error when the good point, or the bad one, is left out.
    pub error_changes: [Estimate; 2],
}

/// Fits 1,000 samples with each of the two points.
pub fn run(run: &Run<'_>) -> Result<Figure1, Error> {
    let mut samples = run.replicate(run.size(1000, 100), |seed| {
        let mut rng = seed.rng();
        let points = line::draw(ORDINARY_ROWS, &mut rng);
        let validation = line::dataset(&line::draw(VALIDATION_ROWS, &mut rng), &[])?;
        let fit_with = |added: &[(f64, f64)]| {
            let data = line::dataset(&points, added)?;
            let fit = Linear::least_squares(&data)?.solve(data.sample())?;
            let change = linear_error_change(&fit, &[data.rows() - 1], &validation)?[0];
            let coefficients = fit.model().coefficients();
            Ok::<_, Error>(([coefficients[0], coefficients[1]], change))
        };
        let (neither, good, bad) = (fit_with(&[])?, fit_with(&ADDED[..1])?, fit_with(&ADDED[1..])?);
        Ok((Example { points, added: ADDED, lines: [neither.0, good.0, bad.0] }, [good.1, bad.1]))
    })?;
    let error_changes = [0, 1].map(|point| Estimate::mean(&samples, |sample| sample.1[point]));
    Ok(Figure1 { example: samples.swap_remove(0).0, error_changes })
}

impl Figure1 {
    /// The two points are good and bad in the sense of note 1.
    pub fn claims(&self) -> Vec<Claim> {
        let [good, bad] = self.error_changes;
        let statement =
            |kind| format!("Rise in prediction error when the {kind} point is left out");
        vec![
            Claim::new("fig1-good", statement("good"), Expected::Above(0.0), good),
            Claim::new("fig1-bad", statement("bad"), Expected::Below(0.0), bad),
        ]
    }
}
