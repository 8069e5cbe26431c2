use std::ops::Range;

use estimator::{Error, Features, Model, Predictions, parallel, validate};
use numeric::mean::{mean_about, sum_differences};
use numeric::vector::vectorized;

/// How many member predictions a block of rows aims to hold: 2 MB of them.
const BLOCK_CELLS: usize = 1 << 18;
/// Shorter blocks waste time on calls, and on loading each member again.
pub(crate) const FEWEST_ROWS: usize = 256;
/// The most members that are asked together.
const MOST_TOGETHER: usize = 32;
/// A guess at the nanoseconds of one prediction.
const ROW_COST: usize = 30;

/// A fitted [`Bag`](crate::Bag). It predicts the mean of its members' outputs.
#[derive(Debug, Clone)]
pub struct BaggedModel<M> {
    members: Vec<M>,
    merged: Option<M>,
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

/// Enough of them to keep threads busy, whatever their number.
fn batches<T>(members: &[T]) -> std::slice::Chunks<'_, T> {
    members.chunks((members.len() / 4).clamp(1, MOST_TOGETHER))
}

pub(crate) fn mean_of(members: &[Predictions]) -> Vec<f64> {
    let first = members.first().map_or(&[][..], Predictions::values);
    mean_about(first, batches(members).map(|batch| differences(batch, first)), members.len())
}

fn differences(members: &[Predictions], first: &[f64]) -> Vec<f64> {
    sum_differences(members.iter().map(Predictions::values), first)
}

/// The predictions of a model that may come from anywhere, checked to be `outputs` finite numbers
/// for each row.
pub(crate) fn checked_predictions(
    model: &impl Model,
    features: &Features,
) -> Result<Predictions, Error> {
    check(model.predict(features)?, features)
}

/// The same for several models.
fn checked_together<M: Model>(
    models: &[M],
    features: &Features,
) -> Result<Vec<Predictions>, Error> {
    let all = M::predict_together(models, features)?;
    validate::length("the list of members' predictions", models.len(), all.len())?;
    all.into_iter().map(|predictions| check(predictions, features)).collect()
}

fn check(predictions: Predictions, features: &Features) -> Result<Predictions, Error> {
    validate::length("a model's list of predictions", features.rows(), predictions.rows())?;
    let is_finite = vectorized(
        #[inline(always)]
        || predictions.values().iter().fold(true, |all, value| all & (value.abs() < f64::INFINITY)),
    );
    is_finite.then_some(predictions).ok_or(Error::Overflow { what: "a prediction" })
}

fn check_outputs(members: &[Predictions], outputs: usize) -> Result<(), Error> {
    members
        .iter()
        .try_for_each(|member| validate::length("a member's prediction", outputs, member.outputs()))
}

impl<M: Model> BaggedModel<M> {
    pub(crate) fn new(members: Vec<M>) -> Self {
        Self { merged: M::merge(&members), members }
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
    pub(crate) fn map_blocks<T: Send>(
        &self,
        features: &Features,
        visit: impl Fn(Block<'_>) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        self.map_blocks_of(FEWEST_ROWS, features, visit)
    }

    /// The same, with blocks of at least `fewest_rows` where the memory allows.
    pub(crate) fn map_blocks_of<T: Send>(
        &self,
        fewest_rows: usize,
        features: &Features,
        visit: impl Fn(Block<'_>) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        self.map_rows(features, (self.members.len(), fewest_rows), |rows, features| {
            let members = self.map_batches(features, Ok)?.into_iter().flatten();
            let members = &Vec::from_iter(members);
            let block = Block { rows, features, members };
            check_outputs(members, block.outputs())?;
            visit(block)
        })
    }

    /// Blocks of rows keep the features in cache, and the memory independent of the number of rows.
    /// They are sized for the predictions of this many `bags`.
    fn map_rows<T: Send>(
        &self,
        features: &Features,
        (bags, fewest_rows): (usize, usize),
        visit: impl Fn(Range<usize>, &Features) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        let first_row = features.select_rows(&[0][..features.rows().min(1)])?;
        let probe = self.members.first().map(|member| member.predict(&first_row)).transpose()?;
        let row_cells = bags.max(1) * probe.map_or(1, |probe| probe.outputs());
        // For the fewest rows, many bags or classes get up to 16 times the memory.
        let fewest_rows = (16 * BLOCK_CELLS / row_cells).clamp(1, fewest_rows);
        let block_rows = (BLOCK_CELLS / row_cells).clamp(fewest_rows, 4096);
        let blocks = features.rows().div_ceil(block_rows).max(1);
        parallel::try_map(blocks, bags * ROW_COST * block_rows, |block| {
            let rows = block * block_rows..features.rows().min((block + 1) * block_rows);
            visit(rows.clone(), &features.select_rows(&rows.collect::<Vec<_>>())?)
        })
    }

    /// Hands `visit` the predictions of one batch of members after another.
    fn map_batches<T: Send>(
        &self,
        features: &Features,
        visit: impl Fn(Vec<Predictions>) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        let batches: Vec<&[M]> = batches(&self.members).collect();
        let cost = batches.first().map_or(0, |batch| batch.len() * ROW_COST * features.rows());
        parallel::try_map(batches.len(), cost, |batch| {
            visit(checked_together(batches[batch], features)?)
        })
    }

    /// As [`Block::means`], but the members' predictions are dropped while they are still in cache.
    fn mean_predictions(&self, features: &Features) -> Result<Predictions, Error> {
        let first = checked_predictions(self.members.first().ok_or(Error::NoRows)?, features)?;
        let parts = self.map_batches(features, |members| {
            check_outputs(&members, first.outputs())?;
            Ok(differences(&members, first.values()))
        })?;
        Predictions::new(first.outputs(), mean_about(first.values(), parts, self.members.len()))
    }
}

impl<M: Model> Model for BaggedModel<M> {
    fn predict(&self, features: &Features) -> Result<Predictions, Error> {
        let asked = if self.merged.is_some() { 1 } else { self.members.len() };
        let blocks =
            self.map_rows(features, (asked, FEWEST_ROWS), |_, rows| match &self.merged {
                Some(merged) => checked_predictions(merged, rows),
                None => self.mean_predictions(rows),
            })?;
        let outputs = blocks.first().map_or(1, Predictions::outputs);
        Predictions::new(outputs, Vec::from_iter(blocks.iter().map(Predictions::values)).concat())
    }
}
