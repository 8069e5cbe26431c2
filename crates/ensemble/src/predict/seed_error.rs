//! The Monte Carlo error of a bagged prediction: its standard deviation over seeds.

use estimator::{Error, Learner, Model, Sample};
use resample::{Plan, Resamples, Scheme};

use super::Deviations;
use super::jackknife::leaves_out_a_partition;
use crate::bagged_model::{Block, checked_predictions, mean_of};
use crate::resampling::{Stream, check_length, unit_rows};
use crate::{Bag, BaggedModel, Resampling};

/// Twenty small bags give the error to about a sixth.
const SMALL_BAGS: u64 = 20;
const SMALL_SIZES: std::ops::RangeInclusive<usize> = 5..=20;

pub(super) enum SeedError<M> {
    Unknown,
    /// Leave-one-out draws nothing.
    Zero,
    /// The usual standard error of a mean.
    Independent,
    /// Balance cancels whatever is linear in the counts, which for a stable model is nearly all.
    /// One bag cannot show what is left, but the spread of several small balanced bags does.
    Balanced(Vec<BaggedModel<M>>),
}

impl<M: Model> SeedError<M> {
    pub(super) fn new(
        learner: impl Learner<Model = M>,
        sample: Sample<'_>,
        resampling: Resampling<'_>,
        resamples: &Resamples,
    ) -> Result<Self, Error> {
        let plan = match (resamples.scheme(), resampling) {
            (Some(Scheme::LeaveOneOut), _) => return Ok(Self::Zero),
            _ if resamples.bags() < 2 || leaves_out_a_partition(resamples) => {
                return Ok(Self::Unknown);
            }
            (Some(Scheme::Balanced | Scheme::BalancedSubsample), Resampling::Drawn(plan)) => plan,
            _ => return Ok(Self::Independent),
        };
        let bags = small_size(resamples);
        let fit = |index: u64| {
            let seeds = resampling.seed(Stream::SmallBags).child(index);
            let resamples = Plan { bags, seed: seeds.child(0), ..plan }.draw(sample.rows())?;
            Bag::new(&learner, &resamples).fit(sample, seeds.child(1))
        };
        Ok(Self::Balanced((0..SMALL_BAGS).map(fit).collect::<Result<_, _>>()?))
    }

    pub(super) fn of(
        &self,
        block: &Block<'_>,
        deviations: &Deviations,
    ) -> Result<Vec<Option<f64>>, Error> {
        let bags = block.members.len() as f64;
        let independent = |length: &f64| length / (bags * (bags - 1.0)).sqrt();
        let small_bags = match self {
            Self::Unknown => return Ok(vec![None; block.rows.len()]),
            Self::Zero => return Ok(vec![Some(0.0); block.rows.len()]),
            Self::Independent => {
                return Ok(deviations.lengths.iter().map(independent).map(Some).collect());
            }
            Self::Balanced(small_bags) => small_bags,
        };
        let predict = |bag| {
            let means = checked_predictions(bag, block.features)?;
            check_length("a member's prediction", block.outputs(), means.outputs())?;
            Ok(means)
        };
        let means = small_bags.iter().map(predict).collect::<Result<Vec<_>, Error>>()?;
        let centres = mean_of(&means);

        // A quadratic term adds variance in proportion to (B - 1) / B² to a balanced bag of B.
        let variance_with = |bags: f64| (bags - 1.0) / (bags * bags);
        let small = small_bags[0].members().len() as f64;
        let shrink = (variance_with(bags) / variance_with(small) / (SMALL_BAGS - 1) as f64).sqrt();
        let error = |row: usize| {
            let cell = deviations.cells[row];
            let gaps = means.iter().map(|mean| mean.values()[cell] - centres[cell]);
            let spread = gaps.fold(0.0, f64::hypot);
            let ceiling = independent(&deviations.lengths[row]);
            Some(if spread <= deviations.noise[row] { 0.0 } else { ceiling.min(shrink * spread) })
        };
        Ok((0..block.rows.len()).map(error).collect())
    }
}

/// The number of members in a small bag. Balance is exact only if it gives each unit a whole total
/// count, so this is the smallest that comes close, or else the closest.
fn small_size(resamples: &Resamples) -> usize {
    let units = unit_rows(resamples.rows(), resamples.groups());
    let drawn =
        |counts: resample::Counts<'_>| units.iter().map(|&row| counts.get(row)).sum::<f64>();
    let fraction = resamples.get(0).map_or(1.0, drawn) / units.len() as f64;
    let imbalance = |size: &usize| {
        let extra = (fraction * *size as f64).fract();
        (extra * (1.0 - extra) / *size as f64).max(1e-3)
    };
    SMALL_SIZES.min_by(|one, other| imbalance(one).total_cmp(&imbalance(other))).unwrap_or_default()
}
