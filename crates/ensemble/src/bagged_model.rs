use std::ops::Range;

use estimator::{Error, Features, Model, Predictions, parallel};

/// How many member predictions a block of rows aims to hold: 2 MB of them.
const BLOCK_CELLS: usize = 1 << 18;

/// A fitted [`Bag`](crate::Bag). It predicts the mean of its members' outputs.
#[derive(Debug, Clone)]
pub struct BaggedModel<M> {
    members: Vec<M>,
}

impl<M: Model> BaggedModel<M> {
    pub(crate) fn new(members: Vec<M>) -> Self {
        Self { members }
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
        visit: impl Fn(Range<usize>, &[Predictions]) -> T + Sync,
    ) -> Result<Vec<T>, Error> {
        let bags = self.members.len();
        let block_rows = (BLOCK_CELLS / bags.max(1)).clamp(256, 4096);
        let member_cost = 30 * block_rows.min(features.rows());
        let blocks = features.rows().div_ceil(block_rows).max(1);
        parallel::try_map(blocks, bags * member_cost, |block| {
            let rows = block * block_rows..features.rows().min((block + 1) * block_rows);
            let part = features.select_rows(&rows.clone().collect::<Vec<_>>())?;
            let all = parallel::try_map(bags, member_cost, |bag| self.members[bag].predict(&part))?;
            let expected = rows.len() * all.first().map_or(1, Predictions::outputs);
            if let Some(odd) = all.iter().find(|one| one.values().len() != expected) {
                let what = "a member's prediction".to_owned();
                return Err(Error::LengthMismatch { what, expected, found: odd.values().len() });
            }
            Ok(visit(rows, &all))
        })
    }
}

impl<M: Model> Model for BaggedModel<M> {
    fn predict(&self, features: &Features) -> Result<Predictions, Error> {
        let blocks = self.map_blocks(features, |rows, members| {
            let outputs = members.first().map_or(1, Predictions::outputs);
            let mut sums = vec![0.0; rows.len() * outputs];
            for member in members {
                sums.iter_mut().zip(member.values()).for_each(|(sum, value)| *sum += value);
            }
            sums.iter_mut().for_each(|sum| *sum /= members.len() as f64);
            (outputs, sums)
        })?;
        let outputs = blocks.first().map_or(1, |(outputs, _)| *outputs);
        Predictions::new(outputs, blocks.into_iter().flat_map(|(_, means)| means).collect())
    }
}
