//! Figure 9: a bag owes its effect to the rows that are absent, not to those that repeat.

use estimator::{Error, Seed};
use resample::{Plan, Scheme};
use statrs::statistics::Statistics;

use super::figure6::Fit;
use crate::claim::{Claim, Expected};
use crate::estimate::{Estimate, mean_squared_distance};
use crate::problems::curve::{self, BAGS, Curve, MARKED, ROWS};
use crate::run::{Run, balanced};

/// A bag with other case weights than the bootstrap's.
#[derive(Debug, Clone, PartialEq)]
pub struct Variant {
    /// The fit of the first bag.
    pub fit: Fit,
    /// The distance of the fitted values from the bootstrap bag's, as a share of that distance plus
    /// the one from the plain fit's: 0 at the bootstrap bag, and 1 at the plain fit.
    pub position: Estimate,
}

/// The paper's two variants, and subsampling.
#[derive(Debug, Clone, PartialEq)]
pub struct Figure9 {
    /// The data.
    pub points: Vec<(f64, f64)>,
    /// The isolated row, then the two rows of the pair.
    pub marked: [usize; 3],
    /// The spline.
    pub plain: Fit,
    /// w′: the absent rows share a count of 1.
    pub restored: Variant,
    /// w″: every row that is present counts once.
    pub presence: Variant,
    /// 63% of the rows, drawn without replacement.
    pub subsample: Variant,
    /// The share of resamples whose w″ is within 1 of w in the maximum norm.
    pub within_one: Estimate,
}

struct Replication {
    bootstrap: Fit,
    variants: [Fit; 3],
    within_one: f64,
}

impl Replication {
    fn new(problem: &Curve, seed: Seed) -> Result<Self, Error> {
        let counts = balanced(ROWS, BAGS, seed)?;
        let presence = counts.presence_only()?;
        let plan = Plan {
            scheme: Scheme::BalancedSubsample,
            bags: BAGS,
            seed: seed.child(1),
            ..Plan::default()
        };
        let norms = counts.iter().zip(presence.iter()).map(|(counts, presence)| {
            counts.iter().zip(presence.iter()).map(|(count, present)| count - present).abs_max()
        });
        Ok(Self {
            bootstrap: Fit::bagged(problem, &counts)?,
            variants: [
                Fit::bagged(problem, &counts.with_absent_restored()?)?,
                Fit::bagged(problem, &presence)?,
                Fit::bagged(problem, &plan.draw(ROWS)?)?,
            ],
            within_one: norms.map(|norm| f64::from(norm <= 1.0)).mean(),
        })
    }
}

/// Transforms the bags of Figure 6.
pub fn run(run: &Run<'_>) -> Result<Figure9, Error> {
    let problem = Curve::new()?;
    let plain = Fit::plain(&problem)?;
    let all = run.replicate(curve::replications(run), |seed| Replication::new(&problem, seed))?;
    let [restored, presence, subsample] = [0, 1, 2].map(|index| Variant {
        fit: all[0].variants[index].clone(),
        position: Estimate::mean(&all, |one| {
            let from =
                |fit: &Fit| mean_squared_distance(&one.variants[index].fitted, &fit.fitted).sqrt();
            from(&one.bootstrap) / (from(&one.bootstrap) + from(&plain))
        }),
    });
    let within_one = Estimate::mean(&all, |one| one.within_one);
    Ok(Figure9 {
        points: problem.points(),
        marked: MARKED,
        plain,
        restored,
        presence,
        subsample,
        within_one,
    })
}

impl Figure9 {
    /// Where each variant lies, and the distance of w″ from w.
    pub fn claims(&self) -> Vec<Claim> {
        let position = |id, name, expected, variant: &Variant| {
            let statement =
                format!("Place of {name}, from 0 at the bagged fit to 1 at the plain fit");
            Claim::new(id, statement, expected, variant.position)
        };
        vec![
            position("fig9-restored", "the w′ fit", Expected::Above(0.5), &self.restored),
            position("fig9-presence", "the w″ fit", Expected::Below(0.5), &self.presence),
            position("fig9-subsample", "63% subsampling", Expected::Below(0.5), &self.subsample),
            Claim::new(
                "sec5.2-norm",
                "Share of resamples in which w″ is within 1 of w, in the maximum norm",
                Expected::Exactly(0.0),
                self.within_one,
            )
            .caveat(
                "The paper says that this distance exceeds 1 in every norm. In the maximum norm it \
                 is exactly 1 when no row is drawn more than twice. That is rare, so the argument \
                 stands.",
            ),
        ]
    }
}
