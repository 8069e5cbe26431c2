use std::ops::Range;

use estimator::{Error, Features, Model, Predictions, parallel, validate};
use numeric::vector::vectorized;

/// How many member predictions a block of rows aims to hold: 2 MB of them.
const BLOCK_CELLS: usize = 1 << 18;

/// A fitted [`Bag`](crate::Bag). It predicts the mean of its members' outputs.
#[derive(Debug, Clone)]
pub struct BaggedModel<M> {
    members: Vec<M>,
}

/// Every member's predictions for a run of rows. They are finite, and alike in shape.
pub(crate) struct Block<'a> {
    pub(crate) rows: Range<usize>,
    pub(crate) features: &'a Features,
    pub(crate) members: &'a [Predictions],
}

impl Block<'_> {
    pub(crate) fn outputs(&self) -> usize {
        self.members.first().map_or(1, Predictions::outputs)
    }

    /// The bag's outputs, row after row.
    pub(crate) fn means(&self) -> Vec<f64> {
        mean_of(self.members)
    }
}

/// Summing differences from the first member keeps the digits of a target far from zero, and gives
/// back exactly the value that all members agree on.
pub(crate) fn mean_of(members: &[Predictions]) -> Vec<f64> {
    let first = members.first().map_or(&[][..], Predictions::values);
    let mut sums = vec![0.0; first.len()];
    vectorized(
        #[inline(always)]
        || {
            for member in members {
                for ((sum, value), first) in sums.iter_mut().zip(member.values()).zip(first) {
                    *sum += value - first;
                }
            }
        },
    );
    sums.iter().zip(first).map(|(sum, first)| first + sum / members.len() as f64).collect()
}

/// The predictions of a model that may come from anywhere, checked to be `outputs` finite numbers
/// for each row.
pub(crate) fn checked_predictions(
    model: &impl Model,
    features: &Features,
) -> Result<Predictions, Error> {
    let predictions = model.predict(features)?;
    validate::length("a model's list of predictions", features.rows(), predictions.rows())?;
    let is_finite = vectorized(
        #[inline(always)]
        || predictions.values().iter().fold(true, |all, value| all & (value.abs() < f64::INFINITY)),
    );
    is_finite.then_some(predictions).ok_or(Error::Overflow { what: "a prediction" })
}

impl<M: Model> BaggedModel<M> {
    pub(crate) fn new(members: Vec<M>) -> Self {
        Self { members }
    }

    /// The mean over members of `values`, such as their coefficients.
    pub fn average(&self, values: impl Fn(&M) -> Vec<f64>) -> Vec<f64> {
        mean_of(&self.members.iter().map(|member| values(member).into()).collect::<Vec<_>>())
    }

    /// The members, in the order of their resamples.
    pub fn members(&self) -> &[M] {
        &self.members
    }

    /// Hands `visit` every member's predictions for one block of rows after another.
    ///
    /// Blocks keep the features in cache, and the memory independent of the number of rows.
    pub(crate) fn map_blocks<T: Send>(
        &self,
        features: &Features,
        visit: impl Fn(Block<'_>) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        let bags = self.members.len().max(1);
        let first_row = features.select_rows(&[0][..features.rows().min(1)])?;
        let probe = self.members.first().map(|member| member.predict(&first_row)).transpose()?;
        let row_cells = bags * probe.map_or(1, |probe| probe.outputs());
        // Short blocks waste time on calls, so many bags or classes get up to 16 times the memory.
        let fewest_rows = (16 * BLOCK_CELLS / row_cells).clamp(1, 256);
        let block_rows = (BLOCK_CELLS / row_cells).clamp(fewest_rows, 4096);
        let member_cost = 30 * block_rows.min(features.rows());
        let blocks = features.rows().div_ceil(block_rows).max(1);
        parallel::try_map(blocks, bags * member_cost, |block| {
            let rows = block * block_rows..features.rows().min((block + 1) * block_rows);
            let features = &features.select_rows(&rows.clone().collect::<Vec<_>>())?;
            let members = &parallel::try_map(self.members.len(), member_cost, |bag| {
                checked_predictions(&self.members[bag], features)
            })?;
            let block = Block { rows, features, members };
            for member in members {
                validate::length("a member's prediction", block.outputs(), member.outputs())?;
            }
            visit(block)
        })
    }
}

impl<M: Model> Model for BaggedModel<M> {
    fn predict(&self, features: &Features) -> Result<Predictions, Error> {
        let blocks = self.map_blocks(features, |block| Ok((block.outputs(), block.means())))?;
        let outputs = blocks.first().map_or(1, |(outputs, _)| *outputs);
        Predictions::new(outputs, blocks.into_iter().flat_map(|(_, means)| means).collect())
    }
}
