//! The bag's fitted values and leverages, without any member's own.

use estimator::parallel::{self, runs};
use numeric::vector;

use super::absorbed::TOGETHER;
use super::members::Members;
use super::products::Products;
use super::whitened::Whitened;
use crate::smoother::Smooth;

const MOST_ROWS: usize = 2048;
const FEWEST_ROWS: usize = 32;

/// Adds the share of `members` in the bag.
pub(super) fn add(
    whitened: &Whitened<'_>,
    products: &mut Products<'_>,
    members: &Members<'_>,
    smooth: &mut Smooth,
) {
    let (sample, mixture) = (whitened.sample, members.mixture());
    let length = sample.rows().div_ceil(8).clamp(FEWEST_ROWS, MOST_ROWS);
    let outputs = smooth.fitted.chunks_mut(length).zip(smooth.leverage.chunks_mut(length));
    let blocks = runs(0..sample.rows(), length).zip(outputs).collect();
    let width = whitened.map.nrows();
    let cost = length * (width + 8) * (1 + members.refits.len() * width / 16) / 2;
    let cost = cost + whitened.level_cost() * members.bags.len() * length / sample.rows();
    parallel::map(blocks, cost, |(rows, (fitted, leverage))| {
        // Reading fresh memory before writing it would fault each page in twice.
        if members.bags.start == 0 {
            fitted.fill(0.0);
            leverage.fill(0.0);
        }
        for (share, model) in &mixture {
            vector::add(fitted, *share, &model.predict_at(sample.features(), rows.clone()));
        }
        if members.absorbed.is_some() {
            let (mut counts, mut sums) = (vec![0.0; TOGETHER * rows.len()], vec![0.0; rows.len()]);
            for bags in runs(members.bags.clone(), TOGETHER) {
                whitened.write_counts(&bags, &rows, &mut counts);
                members.add_level_leverages(bags, &rows, &counts, &mut sums);
            }
            vector::add(leverage, whitened.share(), &sums);
        }
        for (&bag, refit) in &members.refits {
            vector::add(
                leverage,
                whitened.share(),
                &whitened.refit_leverages(bag, refit, rows.clone()),
            );
        }
    });
    products.add_leverages(&members.bags, members.inverses(), &mut smooth.leverage);
}
