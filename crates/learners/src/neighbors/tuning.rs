//! The default number of neighbors.

use std::sync::Arc;

use estimator::{Dataset, Error, Sample, Seed, parallel};

use super::nearest::Goal;
use super::shared::SharedIndex;
use super::voters::{Member, Training, Voters};
use crate::validation::{self, HELD_OUT_ROWS};

/// Odd, so that two classes do not draw.
const CANDIDATES: [usize; 14] = [1, 3, 5, 7, 9, 11, 15, 19, 25, 31, 41, 55, 75, 101];
const GROUP_FOLDS: usize = 10;

/// The candidate with the least loss when each row, or each fold of whole `groups`, is left out.
pub(super) fn choose_neighbors(
    shared: &Arc<SharedIndex>,
    data: &Dataset,
    groups: Option<&[u32]>,
    seed: Seed,
) -> Result<usize, Error> {
    let sample = data.sample();
    let present: Vec<usize> =
        shared.index.rows.iter().copied().filter(|&row| sample.weight(row) > 0.0).collect();
    let candidates = &CANDIDATES[..CANDIDATES.partition_point(|&k| k < present.len())];
    if candidates.len() < 2 {
        return Ok(1);
    }
    let trial = Trial { shared, data, candidates };
    let mut losses = Vec::new();
    if groups.is_none() {
        losses = trial.losses(sample, &validation::thin(&present, HELD_OUT_ROWS))?;
    } else {
        let folds = validation::folds(data, GROUP_FOLDS, groups, seed)?;
        for fold in &folds {
            let held_out = validation::thin(
                &fold.held_out,
                (HELD_OUT_ROWS * fold.held_out.len()).div_ceil(present.len()),
            );
            losses.extend(trial.losses(sample.with_counts(&fold.counts)?, &held_out)?);
        }
    }
    let total = |candidate: usize| losses.iter().map(|part| part[candidate]).sum();
    Ok(validation::best(candidates, &(0..candidates.len()).map(total).collect::<Vec<_>>()))
}

struct Trial<'a> {
    shared: &'a Arc<SharedIndex>,
    data: &'a Dataset,
    candidates: &'a [usize],
}

impl Trial<'_> {
    /// Each candidate's loss on parts of `rows`, each row being predicted from the rest of `sample`.
    fn losses(&self, sample: Sample<'_>, rows: &[usize]) -> Result<Vec<Vec<f64>>, Error> {
        let training = Training::new(Arc::clone(self.shared), sample, None)?;
        let member = Member::new(&training, 0)?;
        let voters = Voters::new(&training, &member);
        let (index, loss) = (voters.index, validation::loss(self.data));
        let (queries, places) =
            (index.queries(&index.features.select_rows(rows)?), index.place_of_rows());
        let copies = self.candidates.last().map_or(0.0, |&most| most as f64) + 1.0;
        let goal = Goal { copies, count: &|site| voters.count(site) };
        parallel::try_map(queries.chunks(), queries.chunk_cost, |chunk| {
            let mut totals = vec![0.0; self.candidates.len()];
            let mut outputs = vec![0.0; training.outputs];
            queries.search(&index.tree, chunk, goal, |query, list| {
                let others = voters.without(places[rows[query]] as usize);
                for (total, &neighbors) in totals.iter_mut().zip(self.candidates) {
                    others.vote(list, neighbors as f64, &mut outputs);
                    *total += loss(rows[query], &outputs);
                }
            });
            Ok(totals)
        })
    }
}
