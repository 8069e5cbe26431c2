use std::sync::Arc;

use estimator::{
    Change, Dataset, Edit, Error, Learner, Reaction, Resamples, Sample, Seed, parallel,
};

use super::index::{self, Index};
use super::metric::Metric;
use super::model::KnnModel;
use super::shared::{SharedIndex, Subject};
use super::tuning;
use super::voters::{Member, Training};
use crate::limits;

/// How to set up a [`Knn`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct KnnOptions<'a> {
    /// The number of neighbors, k. By default, cross-validation chooses one from 1 to 101.
    pub neighbors: Option<usize>,
    /// A label per row. Cross-validation then holds out whole groups, and not single rows.
    pub groups: Option<&'a [u32]>,
    /// Fixes the folds of groups.
    pub seed: Seed,
}

/// k-nearest neighbors, for numbers or classes.
///
/// Distance is Euclidean on the features as standardized at set-up. Two different levels of a
/// factor add 2 to its square. k counts copies, and rows that tie for the last places share them
/// in proportion to their counts, so the order of the rows does not matter. Weights weigh the
/// neighbors' responses. A sample of fewer than k copies uses them all.
///
/// Search is exact. It costs O(log rows) a prediction in few dimensions, and O(rows × features) in
/// many. The members of a bag share one search, and each adds O(k).
#[derive(Debug, Clone)]
pub struct Knn {
    neighbors: usize,
    shared: Arc<SharedIndex>,
}

impl Knn {
    /// Fixes the scales and the number of neighbors, and indexes the rows of `data`.
    ///
    /// # Errors
    /// If `neighbors` is 0 or above the number of rows, the groups are needed and cannot be split,
    /// or the target is past [`MAX_CLASSES`](crate::MAX_CLASSES).
    pub fn new(data: &Dataset, options: KnnOptions<'_>) -> Result<Self, Error> {
        limits::check_classes(data)?;
        let rows = data.sample().present_rows().count();
        if options.neighbors.is_some_and(|neighbors| !(1..=rows).contains(&neighbors)) {
            let requirement = format!("between 1 and the number of rows, {rows}");
            return Err(Error::InvalidOption { name: "neighbors", requirement });
        }
        let shared = SharedIndex::new(Index::new(Metric::new(data), data.features())?);
        let choose = || tuning::choose_neighbors(&shared, data, options.groups, options.seed);
        Ok(Self { neighbors: options.neighbors.map_or_else(choose, Ok)?, shared })
    }

    /// The number of neighbors, given or chosen.
    pub fn neighbors(&self) -> usize {
        self.neighbors
    }

    fn training(
        &self,
        sample: Sample<'_>,
        resamples: Option<&Resamples>,
    ) -> Result<Arc<Training>, Error> {
        let known = &self.shared.index;
        known.schema.check(sample.features())?;
        let shared = if index::are_clones(&known.features, sample.features()) {
            Arc::clone(&self.shared)
        } else {
            SharedIndex::new(Index::new(known.metric.clone(), sample.features())?)
        };
        Training::new(shared, sample, resamples).map(Arc::new)
    }

    fn model(&self, training: &Arc<Training>, bag: Option<usize>) -> Result<KnnModel, Error> {
        Ok(KnnModel {
            member: Member::new(training, bag.unwrap_or(0))?,
            training: Arc::clone(training),
            neighbors: self.neighbors as f64,
            is_in_bag: bag.is_some(),
        })
    }
}

impl Learner for Knn {
    type Model = KnnModel;

    fn fit(&self, sample: Sample<'_>, _: Seed) -> Result<KnnModel, Error> {
        self.model(&self.training(sample, None)?, None)
    }

    fn fit_members(
        &self,
        sample: Sample<'_>,
        resamples: &Resamples,
        _: Seed,
    ) -> Result<Vec<KnnModel>, Error> {
        sample.check_resamples(resamples)?;
        let training = self.training(sample, Some(resamples))?;
        let cost = training.crowded_rows();
        parallel::try_map(resamples.bags(), cost, |bag| self.model(&training, Some(bag)))
    }

    fn react(
        &self,
        sample: Sample<'_>,
        edits: &[Edit],
        seed: Seed,
    ) -> Result<Vec<Reaction>, Error> {
        Edit::check_all(edits, sample)?;
        let model = self.fit(sample, seed)?;
        let (voters, neighbors) = (model.voters(), model.neighbors);
        let rows = Subject::TrainingRows(edits.iter().map(|edit| edit.row).collect());
        let search = model.training.shared.search(rows, model.training.depth(neighbors))?;
        let places = voters.index.place_of_rows();

        let react = |(query, lists)| {
            let (Edit { row, change }, found) = (edits[query], (&*search, query, lists));
            let (mut fitted, mut deleted) = ([0.0], [0.0]);
            let vote = voters.vote_shared(found, neighbors, &mut fitted);
            // A row is at distance zero from itself, so it is among its own nearest.
            let slope = vote.nearest_share * sample.loss_weight(row) / vote.weight;
            let shift = match change {
                _ if sample.loss_weight(row) == 0.0 => 0.0,
                Change::Replace(value) => slope * (value - sample.target()[row]),
                Change::Delete => {
                    let others = voters.without(places[row] as usize);
                    if others.vote_shared(found, neighbors, &mut deleted).weight == 0.0 {
                        return Err(Error::NoRows);
                    }
                    deleted[0] - fitted[0]
                }
            };
            if !(fitted[0] + shift).is_finite() {
                return Err(Error::Overflow { what: "a prediction" });
            }
            Ok((query, Reaction::new(fitted[0], shift, Some(slope))))
        };
        let react_in = |chunk| {
            let queries = search.queries.chunk(chunk).zip(search.lists(voters.index, chunk));
            queries.map(react).collect::<Result<Vec<_>, Error>>()
        };
        let mut reactions = vec![Reaction::new(0.0, 0.0, None); edits.len()];
        parallel::try_for_each(
            search.queries.chunks(),
            1_000 * self.neighbors,
            react_in,
            |found| {
                found.into_iter().for_each(|(query, reaction)| reactions[query] = reaction);
            },
        )?;
        Ok(reactions)
    }
}
