//! Table 1: the variance of the average, the median and the bagged median.

use estimator::{Error, Learner};
use learners::Mean;

use crate::claim::{Claim, Expected};
use crate::estimate::{Comparison, Estimate};
use crate::problems::location::{self, BAGS, ROWS};
use crate::run::{Run, balanced};

/// Each contamination, and the paper's three variances with their standard errors.
const PRINTED: [(f64, [(f64, f64); 3]); 5] = [
    (0.0, [(0.050, 0.002), (0.069, 0.003), (0.061, 0.003)]),
    (0.05, [(0.321, 0.020), (0.077, 0.003), (0.068, 0.003)]),
    (0.2, [(1.062, 0.050), (0.109, 0.005), (0.102, 0.005)]),
    (0.7, [(3.565, 0.148), (1.121, 0.084), (1.544, 0.091)]),
    (1.0, [(5.020, 0.216), (6.933, 0.296), (6.143, 0.261)]),
];

/// The variances at one contamination.
#[derive(Debug, Clone, PartialEq)]
pub struct Row {
    /// The chance P that a value comes from the wide component.
    pub contamination: f64,
    /// The variance of the average.
    pub average: Estimate,
    /// The variance of the median.
    pub median: Comparison,
}

/// The rows of the table.
#[derive(Debug, Clone, PartialEq)]
pub struct Table1(pub Vec<Row>);

/// Draws 1,000 samples of 20 values at each contamination.
pub fn run(run: &Run<'_>) -> Result<Table1, Error> {
    // The true centre is zero and all three estimates are unbiased, so a square is a variance.
    let squares = run.replicate(run.size(1000, 100), |seed| {
        let resamples = balanced(ROWS, BAGS, seed)?;
        let at = |&(contamination, _): &(f64, _)| {
            let data = location::dataset(&location::draw(contamination, seed))?;
            let average = Mean::new(&data)?.fit(data.sample(), seed)?.value();
            Ok((average.powi(2), location::medians(&data, &resamples)?.map(|m| m.powi(2))))
        };
        PRINTED.iter().map(at).collect::<Result<Vec<_>, Error>>()
    })?;
    let row = |(index, &(contamination, _)): (usize, &(f64, _))| Row {
        contamination,
        average: Estimate::mean(&squares, |squares| squares[index].0),
        median: Comparison::new(&squares, |squares| squares[index].1),
    };
    Ok(Table1(PRINTED.iter().enumerate().map(row).collect()))
}

impl Table1 {
    /// At each contamination, the three variances and whether bagging helps.
    pub fn claims(&self) -> Vec<Claim> {
        let mut claims = Vec::new();
        for (row, (p, printed)) in self.0.iter().zip(PRINTED) {
            let names = ["average", "median", "bagged median"];
            let ours = [row.average, row.median.plain, row.median.bagged];
            for ((name, ours), (value, error)) in names.into_iter().zip(ours).zip(printed) {
                claims.push(Claim::new(
                    format!("table1-{}-p{p}", name.replace(' ', "-")),
                    format!("Variance of the {name} at P = {p}"),
                    Expected::Printed { value, decimals: 3, error: Some(error) },
                    ours,
                ));
            }
            let helps = printed[2].0 < printed[1].0;
            claims.push(Claim::new(
                format!("table1-gain-p{p}"),
                format!("Share of the median's variance that bagging removes at P = {p}"),
                if helps { Expected::Above(0.0) } else { Expected::Below(0.0) },
                row.median.gain,
            ));
        }
        claims
    }
}
