use std::borrow::Cow;
use std::sync::Arc;

use estimator::{Error, Features, Model, Predictions, parallel};
use numeric::vector::vectorized;

use super::lanes::{LANES, Lanes};
use super::nearest::Goal;
use super::shared::{Search, Subject};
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

    /// `members` are of the same bag as this one.
    fn predict_in_bag(
        &self,
        members: &[Self],
        features: &Features,
        values: &mut [Vec<f64>],
    ) -> Result<(), Error> {
        let subject = Subject::New(Cow::Borrowed(features));
        let search = self.training.shared.search(subject, self.training.depth(self.neighbors))?;
        for (members, values) in members.chunks(LANES).zip(values.chunks_mut(LANES)) {
            let members: Vec<Voters<'_>> = members.iter().map(Self::voters).collect();
            vectorized(
                #[inline(always)]
                || self.write_votes(&members, &search, values),
            );
        }
        Ok(())
    }

    /// Writes the `values` of up to [`LANES`] `members`. One that its lane leaves short votes alone.
    #[inline(always)]
    fn write_votes(&self, members: &[Voters<'_>], search: &Search, values: &mut [Vec<f64>]) {
        let (index, outputs) = (&self.training.shared.index, self.training.outputs);
        let (lanes, mut found) = (Lanes::new(members), vec![[0.0; LANES]; outputs]);
        for chunk in 0..search.queries.chunks() {
            for (row, lists) in search.queries.chunk(chunk).zip(search.lists(index, chunk)) {
                let is_found = match &lanes {
                    Some(lanes) => lanes.vote(&lists.untied, self.neighbors, &mut found),
                    None => [false; LANES],
                };
                for (lane, (voters, values)) in members.iter().zip(&mut *values).enumerate() {
                    let out = &mut values[row * outputs..][..outputs];
                    if !is_found[lane] {
                        voters.vote_shared((search, row, lists), self.neighbors, out);
                    } else if let [only] = out {
                        *only = found[0][lane];
                    } else {
                        out.iter_mut().zip(&found).for_each(|(out, all)| *out = all[lane]);
                    }
                }
            }
        }
    }
}

impl Model for KnnModel {
    fn predict(&self, features: &Features) -> Result<Predictions, Error> {
        Ok(Self::predict_together(std::slice::from_ref(self), features)?.swap_remove(0))
    }

    fn predict_together(models: &[Self], features: &Features) -> Result<Vec<Predictions>, Error> {
        let mut all = Vec::with_capacity(models.len());
        for members in models.chunk_by(|a, b| a.is_in_bag && Arc::ptr_eq(&a.training, &b.training))
        {
            let (first, outputs) = (&members[0], members[0].training.outputs);
            first.training.shared.index.schema.check(features)?;
            let mut values = vec![vec![0.0; features.rows() * outputs]; members.len()];
            if first.is_in_bag {
                first.predict_in_bag(members, features, &mut values)?;
            } else {
                first.predict_alone(features, &mut values[0])?;
            }
            for values in values {
                all.push(outputs::checked(outputs, values)?);
            }
        }
        Ok(all)
    }
}
