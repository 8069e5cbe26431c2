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
const CYCLES_PER_NANOSECOND: f64 = 3.0;

pub(super) struct Products<'a> {
    whitened: &'a Whitened<'a>,
    /// `None` where products of pairs of columns are faster.
    pooled: Option<Pooled>,
    /// For each row and member, in one pass.
    cycles: f64,
}

impl<'a> Products<'a> {
    pub(super) fn new(whitened: &'a Whitened<'a>) -> Self {
        let (rank, pooled) = (whitened.rank(), Pooled::new(whitened));
        let by_pairs = pairs::cycles(rank, whitened.resamples.bags());
        let is_pooled = rank > pairs::MOST_RANK || pooled.cycles < by_pairs;
        let cycles = if is_pooled { pooled.cycles } else { by_pairs };
        Self { whitened, pooled: is_pooled.then_some(pooled), cycles }
    }

    /// The packed Gram matrix of Q and the residual, in one column for each of `bags`.
    pub(super) fn grams(&mut self, bags: Range<usize>) -> Mat<f64> {
        let whitened = self.whitened;
        let mut grams = Mat::zeros(packed_length(whitened.rank() + 1), bags.len());
        let compute = |pooled: Option<&Pooled>, task: &Task| match pooled {
            Some(pooled) => pooled.grams(whitened, task),
            None => pairs::grams(whitened, task),
        };
        self.for_each_task(&bags, compute, |task, part| {
            for (index, bag) in task.bags.clone().enumerate() {
                vector::add(
                    grams.col_as_slice_mut(bag - bags.start),
                    1.0,
                    part.col_as_slice(index),
                );
            }
        });
        grams
    }

    /// Adds the share in the bag's `leverage` of each of `bags`, given their packed `inverses`.
    pub(super) fn add_leverages(
        &mut self,
        bags: &Range<usize>,
        inverses: MatRef<'_, f64>,
        leverage: &mut [f64],
    ) {
        let whitened = self.whitened;
        let triangles = self.pooled.as_ref().map(|_| pooled::triangles(inverses, whitened.rank()));
        let compute = |pooled: Option<&Pooled>, task: &Task| {
            let own = task.bags.start - bags.start..task.bags.end - bags.start;
            match pooled.zip(triangles.as_ref()) {
                Some((pooled, inverses)) => pooled.leverage_sums(whitened, task, &inverses[own]),
                None => pairs::leverage_sums(whitened, task, inverses.get(.., own)),
            }
        };
        self.for_each_task(bags, compute, |task, sums| {
            vector::add(&mut leverage[task.rows.clone()], whitened.share(), &sums);
        });
    }

    /// Consumes the tasks' results in a fixed order, so that the threads change no digit.
    fn for_each_task<T: Send>(
        &mut self,
        bags: &Range<usize>,
        compute: impl Fn(Option<&Pooled>, &Task) -> T + Sync,
        mut consume: impl FnMut(&Task, T),
    ) {
        let (all_rows, cycles) = (0..self.whitened.sample.rows(), self.cycles);
        let cost = |task: &Task| {
            ((task.rows.len() * task.bags.len()) as f64 * cycles / CYCLES_PER_NANOSECOND) as usize
        };
        let Some(pooled) = &mut self.pooled else {
            let members = even_runs(bags.clone(), pairs::MOST_MEMBERS);
            let spans = (TASKS / 2).div_ceil(members.clone().count());
            let blocks = all_rows.len().div_ceil(spans * BLOCK_ROWS).min(MOST_BLOCKS);
            let tasks = Task::grid(even_runs(all_rows, blocks * BLOCK_ROWS), members);
            let compute = |index: usize| Ok::<_, Infallible>((index, compute(None, &tasks[index])));
            let consume = |(index, result): (usize, T)| consume(&tasks[index], result);
            let Ok(()) = parallel::try_for_each(tasks.len(), cost(&tasks[0]), compute, consume);
            return;
        };
        let sorts = bags.len().div_ceil(pooled.coding.members);
        let members = runs(bags.clone(), pooled.coding.members * sorts.div_ceil(TASKS));
        for span in even_runs(all_rows, pooled.span) {
            pooled.load(self.whitened, &span);
            let parts =
                even_runs(span.clone(), span.len().div_ceil(pooled.coding.parts(bags.len())));
            let (tasks, pooled) = (Task::grid(parts, members.clone()), &*pooled);
            let compute = |task| compute(Some(pooled), task);
            let results = parallel::map(tasks.iter().collect(), cost(&tasks[0]), compute);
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
            let (grams, leverage) =
                passes(&mut Products { whitened: &whitened, pooled: None, cycles: 1.0 });
            for (cap, members, span) in
                [(0, 1, 700), (1, 14, 700), (2, 3, 130), (3, 5, 351), (7, 2, 64)]
            {
                let mut pooled = Pooled::new(&whitened);
                (pooled.coding, pooled.span) = (Coding { cap, members }, span);
                let found = passes(&mut Products {
                    whitened: &whitened,
                    pooled: Some(pooled),
                    cycles: 1.0,
                });
                let gaps = [
                    (&found.0 - &grams).norm_max() / grams.norm_max(),
                    (&found.1 - &leverage).norm_max() / leverage.norm_max(),
                ];
                assert!(gaps.iter().all(|&gap| gap < 1e-14), "{scheme}, cap {cap}: {gaps:?}");
            }
        }
    }
}
