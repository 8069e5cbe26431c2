//! Note 3: two rows can be bad apart and good together.

use estimator::{Error, Learner};
use smoothers::{Linear, LinearOptions};

use crate::claim::{Claim, Expected};
use crate::estimate::Estimate;
use crate::problems::line::{self, FAR, ORDINARY_ROWS};
use crate::run::Run;

const SHIFT: f64 = 10.0;
/// At opposite x, and both above the true line by the same amount.
const PAIR: [(f64, f64); 2] = [(FAR, FAR + SHIFT), (-FAR, -FAR + SHIFT)];

/// The rise in prediction error when the first row, the second, or both are added to a sample.
#[derive(Debug, Clone, PartialEq)]
pub struct Note3(pub [(&'static str, Estimate); 3]);

/// Adds the rows to 1,000 samples, and fits a line through the origin.
pub fn run(run: &Run<'_>) -> Result<Note3, Error> {
    let options = LinearOptions { intercept: false, ..LinearOptions::default() };
    let rises = run.replicate(run.size(1000, 100), |seed| {
        let points = line::draw(ORDINARY_ROWS, &mut seed.rng());
        // x has variance 1, so the prediction error is 1 plus the squared error of the slope.
        let error = |added: &[(f64, f64)]| {
            let data = line::dataset(&points, added)?;
            let slope =
                Linear::new(&data, options.clone())?.fit(data.sample(), seed)?.coefficients()[0];
            Ok::<_, Error>((slope - 1.0).powi(2))
        };
        let without = error(&[])?;
        Ok([error(&PAIR[..1])?, error(&PAIR[1..])?, error(&PAIR)?].map(|with| with - without))
    })?;
    let rise = |case: usize| Estimate::mean(&rises, |rises| rises[case]);
    Ok(Note3([("first", rise(0)), ("second", rise(1)), ("both", rise(2))]))
}

impl Note3 {
    /// Either row raises the error, and the two together lower it.
    pub fn claims(&self) -> Vec<Claim> {
        let [(_, first), (_, second), (_, both)] = self.0;
        let statement = |rows| format!("Rise in prediction error from adding {rows}");
        vec![
            Claim::new("note3-first", statement("the first row"), Expected::Above(0.0), first),
            Claim::new("note3-second", statement("the second row"), Expected::Above(0.0), second),
            Claim::new("note3-both", statement("both rows"), Expected::Below(0.0), both),
        ]
    }
}
