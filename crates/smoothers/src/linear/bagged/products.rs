//! The two passes over the rows, made in the way that suits the problem and shared among threads.

use std::convert::Infallible;
use std::ops::Range;

use estimator::parallel::{self, even_runs, runs};
use faer::{Mat, MatRef};
use numeric::matrix::BLOCK_ROWS;
use numeric::quadratic::packed_length;
use numeric::vector;

use super::pairs;
use super::pooled::{self, Pooled};
use super::whitened::{Task, Whitened};

/// Work is split about this finely, so that threads get equal shares.
const TASKS: usize = 16;
/// More blocks than this in a task would not repay its buffers any better.
const MOST_BLOCKS: usize = 64;
/// In nanoseconds.
const SHORT_TASK: usize = 300_000;
const CYCLES_PER_NANOSECOND: f64 = 3.0;

/// Threads that wait for the end of one span have the other lane's tasks to take. More lanes would
/// not fit in the cache.
const LANES: usize = 2;

pub(super) struct Products<'a> {
    whitened: &'a Whitened<'a>,
    /// They cover the rows in order, and all but the last are equally long.
    lanes: Vec<Lane>,
}

/// Rows that are worked through from first to last.
struct Lane {
    rows: Range<usize>,
    /// `None` where products of pairs of columns are faster.
    pooled: Option<Pooled>,
    /// For each row and member, in one pass.
    cycles: f64,
}

impl<'a> Products<'a> {
    pub(super) fn new(whitened: &'a Whitened<'a>) -> Self {
        let (rank, rows) = (whitened.rank(), 0..whitened.sample.rows());
        let (pooled, cycles) =
            (Pooled::new(whitened), pairs::cycles(rank, whitened.resamples.bags()));
        if rank <= pairs::MOST_RANK && cycles <= pooled.cycles {
            return Self { whitened, lanes: vec![Lane { rows, pooled: None, cycles }] };
        }
        Self::pooling(whitened, &pooled)
    }

    fn pooling(whitened: &'a Whitened<'a>, pooled: &Pooled) -> Self {
        let rows = whitened.sample.rows();
        let lane = |rows| Lane { rows, pooled: Some(pooled.clone()), cycles: pooled.cycles };
        let length = pooled.span * rows.div_ceil(pooled.span).div_ceil(LANES);
        Self { whitened, lanes: runs(0..rows, length).map(lane).collect() }
    }

    /// The packed Gram matrix of Q and the residual, in one column for each of `bags`.
    pub(super) fn grams(&mut self, bags: Range<usize>) -> Mat<f64> {
        let (whitened, cost) = (self.whitened, self.lanes[0].cost(&self.lanes[0].rows, &bags));
        let compute = |pooled: Option<&Pooled>, task: &Task| match pooled {
            Some(pooled) => pooled.grams(whitened, task),
            None => pairs::grams(whitened, task),
        };
        let parts = parallel::map(self.lanes.iter_mut().collect(), cost, |lane| {
            let mut grams = Mat::zeros(packed_length(whitened.rank() + 1), bags.len());
            lane.for_each_task(whitened, &bags, compute, |task, part| {
                let mut own = grams.subcols_mut(task.bags.start - bags.start, task.bags.len());
                own += part;
            });
            grams
        });
        parts.into_iter().reduce(|sum, part| sum + part).unwrap_or_else(Mat::new)
    }

    /// Adds the share in the bag's `leverage` of each of `bags`, given their packed `inverses`.
    pub(super) fn add_leverages(
        &mut self,
        bags: &Range<usize>,
        inverses: MatRef<'_, f64>,
        leverage: &mut [f64],
    ) {
        let (whitened, first) = (self.whitened, &self.lanes[0]);
        let triangles = first.pooled.as_ref().map(|_| pooled::triangles(inverses, whitened.rank()));
        let compute = |pooled: Option<&Pooled>, task: &Task| {
            let own = task.bags.start - bags.start..task.bags.end - bags.start;
            match pooled.zip(triangles.as_ref()) {
                Some((pooled, inverses)) => pooled.leverage_sums(whitened, task, &inverses[own]),
                None => pairs::leverage_sums(whitened, task, inverses.get(.., own)),
            }
        };
        let (cost, outputs) =
            (first.cost(&first.rows, bags), leverage.chunks_mut(first.rows.len()));
        parallel::map(self.lanes.iter_mut().zip(outputs).collect(), cost, |(lane, leverage)| {
            let first = lane.rows.start;
            lane.for_each_task(whitened, bags, compute, |task, sums| {
                vector::add(&mut leverage[task.rows.start - first..], whitened.share(), &sums);
            });
        });
    }
}

impl Lane {
    /// In nanoseconds.
    fn cost(&self, rows: &Range<usize>, bags: &Range<usize>) -> usize {
        ((rows.len() * bags.len()) as f64 * self.cycles / CYCLES_PER_NANOSECOND) as usize
    }

    /// Consumes the tasks' results in a fixed order, so that the threads change no digit.
    fn for_each_task<T: Send>(
        &mut self,
        whitened: &Whitened<'_>,
        bags: &Range<usize>,
        compute: impl Fn(Option<&Pooled>, &Task) -> T + Sync,
        mut consume: impl FnMut(&Task, T),
    ) {
        let Some(Pooled { coding, span, .. }) = self.pooled else {
            let members = even_runs(bags.clone(), pairs::MOST_MEMBERS);
            let spans = (TASKS / 2).div_ceil(members.clone().count());
            let blocks = self.rows.len().div_ceil(spans * BLOCK_ROWS).min(MOST_BLOCKS);
            let tasks = Task::grid(even_runs(self.rows.clone(), blocks * BLOCK_ROWS), members);
            // The results are small, so even long tasks can come in the long waves of short ones.
            let cost = self.cost(&tasks[0].rows, &tasks[0].bags).min(SHORT_TASK);
            let compute = |index: usize| Ok::<_, Infallible>((index, compute(None, &tasks[index])));
            let consume = |(index, result): (usize, T)| consume(&tasks[index], result);
            let Ok(()) = parallel::try_for_each(tasks.len(), cost, compute, consume);
            return;
        };
        let sorts = bags.len().div_ceil(coding.members);
        let members = runs(bags.clone(), coding.members * sorts.div_ceil(TASKS));
        for span in runs(self.rows.clone(), span) {
            self.pooled.iter_mut().for_each(|pooled| pooled.load(whitened, &span));
            let parts = even_runs(span.clone(), span.len().div_ceil(coding.parts(bags.len())));
            let (tasks, pooled) = (Task::grid(parts, members.clone()), self.pooled.as_ref());
            let cost = self.cost(&tasks[0].rows, &tasks[0].bags);
            let results = parallel::map(tasks.iter().collect(), cost, |task| compute(pooled, task));
            tasks.iter().zip(results).for_each(|(task, result)| consume(task, result));
        }
    }
}

#[cfg(test)]
mod tests {
    use estimator::{Dataset, Seed};
    use rand::RngExt;
    use resample::{Plan, Scheme};

    use super::super::patterns::Coding;
    use super::*;
    use crate::Linear;

    #[test]
    fn pooling_equals_the_products_of_pairs_under_every_coding() {
        let mut rng = Seed(1).rng();
        let columns: Vec<Vec<f64>> =
            (0..12).map(|_| (0..700).map(|_| rng.random()).collect()).collect();
        let weights: Vec<f64> = (0..700).map(|row| f64::from(row % 4)).collect();
        let data = Dataset::from_columns(&columns[1..], &columns[0])
            .unwrap()
            .with_weights(weights)
            .unwrap();
        let fit = Linear::least_squares(&data).unwrap().solve(data.sample()).unwrap();
        let inverses = Mat::from_fn(packed_length(12), 21, |_, _| rng.random_range(-1.0..1.0));
        let passes = |products: &mut Products<'_>| {
            let mut leverage = vec![0.0; 700];
            products.add_leverages(&(2..23), inverses.as_ref(), &mut leverage);
            (products.grams(2..23), faer::Col::from_iter(leverage))
        };

        let plans = [(Scheme::Balanced, 1.0), (Scheme::Bootstrap, 6.0), (Scheme::Subsample, 0.1)];
        for (scheme, fraction) in plans {
            let plan = Plan { scheme, fraction: Some(fraction), bags: 23, ..Plan::default() };
            let resamples = plan.draw(700).unwrap();
            let whitened = Whitened::new(&fit, &resamples).unwrap();
            let (grams, leverage) = passes(&mut Products {
                whitened: &whitened,
                lanes: vec![Lane { rows: 0..700, pooled: None, cycles: 1.0 }],
            });
            for (cap, members, span) in
                [(0, 1, 700), (1, 14, 700), (2, 3, 130), (3, 5, 351), (7, 2, 64)]
            {
                let mut pooled = Pooled::new(&whitened);
                (pooled.coding, pooled.span) = (Coding { cap, members }, span);
                let found = passes(&mut Products::pooling(&whitened, &pooled));
                let gaps = [
                    (&found.0 - &grams).norm_max() / grams.norm_max(),
                    (&found.1 - &leverage).norm_max() / leverage.norm_max(),
                ];
                assert!(gaps.iter().all(|&gap| gap < 1e-14), "{scheme}, cap {cap}: {gaps:?}");
            }
        }
    }
}
