use std::sync::Arc;

use estimator::{Error, Features, Model, Predictions, parallel};

use super::nearest::Goal;
use super::search::Queries;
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

    fn predict_alone(&self, features: &Features) -> Result<Vec<f64>, Error> {
        let voters = self.voters();
        let queries = voters.index.queries(features);
        let goal = Goal { copies: self.neighbors, count: &|site| voters.count(site) };
        self.gather(features.rows(), &queries, queries.chunk_cost, |chunk, values| {
            let mut slots = values.chunks_mut(self.training.outputs);
            queries.search(&voters.index.tree, chunk, goal, |_, list| {
                if let Some(out) = slots.next() {
                    voters.vote(list, self.neighbors, out);
                }
            });
        })
    }

    fn predict_in_bag(&self, features: &Features) -> Result<Vec<f64>, Error> {
        let (voters, depth) = (self.voters(), self.member.depth(self.neighbors));
        let search = self.training.shared.search(Subject::New(features.clone()), depth)?;
        self.gather(features.rows(), &search.queries, 0, |chunk, values| {
            let queries = search.queries.chunk(chunk).zip(search.lists(voters.index, chunk));
            for ((query, lists), out) in queries.zip(values.chunks_mut(self.training.outputs)) {
                voters.vote_shared((&search, query, lists), self.neighbors, out);
            }
        })
    }

    /// Has `fill` write the outputs of each chunk of `queries`, and puts them in the order of rows.
    fn gather(
        &self,
        rows: usize,
        queries: &Queries,
        chunk_cost: usize,
        fill: impl Fn(usize, &mut [f64]) + Sync,
    ) -> Result<Vec<f64>, Error> {
        let outputs = self.training.outputs;
        let mut values = vec![0.0; rows * outputs];
        let predict_chunk = |chunk| {
            let mut found = vec![0.0; queries.chunk(chunk).len() * outputs];
            fill(chunk, &mut found);
            Ok::<_, Error>((chunk, found))
        };
        parallel::try_for_each(queries.chunks(), chunk_cost, predict_chunk, |(chunk, found)| {
            for (row, found) in queries.chunk(chunk).zip(found.chunks(outputs)) {
                values[row * outputs..][..outputs].copy_from_slice(found);
            }
        })?;
        Ok(values)
    }
}

impl Model for KnnModel {
    fn predict(&self, features: &Features) -> Result<Predictions, Error> {
        self.training.shared.index.schema.check(features)?;
        let predict = if self.is_in_bag { Self::predict_in_bag } else { Self::predict_alone };
        outputs::checked(self.training.outputs, predict(self, features)?)
    }
}
