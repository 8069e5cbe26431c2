use std::borrow::Cow;
use std::sync::Arc;

use estimator::{Error, Features, Model, Predictions, parallel};

use super::nearest::Goal;
use super::shared::Subject;
use super::voters::{Member, Training, Voters};
use crate::outputs;

/// A fitted [`Knn`](crate::Knn). It predicts the neighbors' mean response, or the share of each class.
#[derive(Debug, Clone)]
pub struct KnnModel {
    pub(super) training: Arc<Training>,
    pub(super) member: Member,
    pub(super) neighbors: f64,
    /// Whether other members are likely to be asked about the same rows.
    pub(super) is_in_bag: bool,
}

impl KnnModel {
    pub(super) fn voters(&self) -> Voters<'_> {
        Voters::new(&self.training, &self.member)
    }

    fn predict_alone(&self, features: &Features, values: &mut [f64]) -> Result<(), Error> {
        let (voters, outputs) = (self.voters(), self.training.outputs);
        let queries = voters.index.queries(features);
        let goal = Goal { copies: self.neighbors, count: &|site| voters.count(site) };
        let predict_chunk = |chunk| {
            let mut found = vec![0.0; queries.chunk(chunk).len() * outputs];
            let mut slots = found.chunks_mut(outputs);
            queries.search(&voters.index.tree, chunk, goal, |_, list| {
                if let Some(out) = slots.next() {
                    voters.vote(list, self.neighbors, out);
                }
            });
            Ok((chunk, found))
        };
        let cost = queries.chunk_cost;
        parallel::try_for_each(queries.chunks(), cost, predict_chunk, |(chunk, found)| {
            for (row, found) in queries.chunk(chunk).zip(found.chunks(outputs)) {
                values[row * outputs..][..outputs].copy_from_slice(found);
            }
        })
    }

    fn predict_in_bag(&self, features: &Features, values: &mut [f64]) -> Result<(), Error> {
        let (voters, outputs) = (self.voters(), self.training.outputs);
        let subject = Subject::New(Cow::Borrowed(features));
        let search = self.training.shared.search(subject, self.training.depth(self.neighbors))?;
        for chunk in 0..search.queries.chunks() {
            for (row, lists) in search.queries.chunk(chunk).zip(search.lists(voters.index, chunk)) {
                let out = &mut values[row * outputs..][..outputs];
                if !voters.vote_untied(&lists.untied, self.neighbors, out) {
                    voters.vote_shared((&search, row, lists), self.neighbors, out);
                }
            }
        }
        Ok(())
    }
}

impl Model for KnnModel {
    fn predict(&self, features: &Features) -> Result<Predictions, Error> {
        self.training.shared.index.schema.check(features)?;
        let predict = if self.is_in_bag { Self::predict_in_bag } else { Self::predict_alone };
        let mut values = vec![0.0; features.rows() * self.training.outputs];
        predict(self, features, &mut values)?;
        outputs::checked(self.training.outputs, values)
    }
}
