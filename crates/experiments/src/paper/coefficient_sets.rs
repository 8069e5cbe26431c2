//! Section 4.2: Figure 3 for Breiman's two other sets of coefficients.

use estimator::Error;

use super::figure3::{Figure3, Replication};
use crate::claim::Claim;
use crate::problems::regression;
use crate::run::Run;

/// Each number of non-zero coefficients, with its curves.
#[derive(Debug, Clone, PartialEq)]
pub struct CoefficientSets(pub [(usize, Figure3); 2]);

/// Repeats Figure 3 with clusters of one and of five coefficients.
pub fn run(run: &Run<'_>) -> Result<CoefficientSets, Error> {
    let both = |seed| Ok((Replication::new(1, seed)?, Replication::new(3, seed)?));
    let (narrow, wide): (Vec<_>, Vec<_>) =
        run.replicate(regression::replications(run), both)?.into_iter().unzip();
    Ok(CoefficientSets([(3, Figure3::new(&narrow)), (15, Figure3::new(&wide))]))
}

impl CoefficientSets {
    /// The claims of Figure 3, for each set.
    pub fn claims(&self) -> Vec<Claim> {
        let of_set = |(count, curves): &(usize, Figure3)| {
            curves
                .claims_named(&format!("set{count}"), &format!(" ({count} non-zero coefficients)"))
        };
        self.0.iter().flat_map(of_set).collect()
    }
}
