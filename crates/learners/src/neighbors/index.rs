//! The training rows, gathered into sites and arranged for search.

use std::ops::Range;

use estimator::{Error, Features, Schema, validate};

use super::metric::Metric;
use super::nearest::MAX_SITES;
use super::search::Queries;
use super::tree::Tree;

/// Everything about the features that no resample changes.
#[derive(Debug)]
pub(super) struct Index {
    pub(super) metric: Metric,
    pub(super) features: Features,
    pub(super) schema: Schema,
    pub(super) tree: Tree,
    /// The rows of one site after another. A row's *place* is its index here.
    pub(super) rows: Vec<usize>,
    /// The first place of each site, and then the end; `None` if no two rows share a site.
    starts: Option<Vec<u32>>,
}

impl Index {
    pub(super) fn new(metric: Metric, features: &Features) -> Result<Self, Error> {
        validate::size("rows", features.rows(), MAX_SITES, "use a sample of them")?;
        let (points, width) = (metric.points(features), metric.space.width);
        let point = |row: u32| &points[row as usize * width..][..width];
        // Sorting by a hash brings equal points together. A collision can only split a site.
        let mut hashed: Vec<(u64, u32)> = points.chunks(width).map(hash).zip(0..).collect();
        hashed.sort_unstable_by_key(|&(hash, _)| hash);
        let mut spans = vec![0..0; features.rows()];
        let mut leaders = Vec::new();
        let mut start = 0;
        for site in hashed.chunk_by(|a, b| a.0 == b.0 && point(a.1) == point(b.1)) {
            leaders.push(site[0].1);
            spans[site[0].1 as usize] = start..start + site.len() as u32;
            start += site.len() as u32;
        }

        let (tree, leaders) = Tree::new(metric.space, &points, &leaders);
        let mut rows = Vec::with_capacity(features.rows());
        let starts = if leaders.len() == features.rows() {
            rows.extend(leaders.iter().map(|&row| row as usize));
            None
        } else {
            let ends = leaders.iter().map(|&leader| {
                rows.extend(
                    spans[leader as usize].clone().map(|at| hashed[at as usize].1 as usize),
                );
                rows.len() as u32
            });
            Some(std::iter::once(0).chain(ends).collect())
        };
        Ok(Self {
            metric,
            features: features.clone(),
            schema: features.schema(),
            tree,
            rows,
            starts,
        })
    }

    /// The places of the rows at `site`.
    #[inline]
    pub(super) fn places(&self, site: usize) -> Range<usize> {
        match &self.starts {
            Some(starts) => starts[site] as usize..starts[site + 1] as usize,
            None => site..site + 1,
        }
    }

    /// The place of each row.
    pub(super) fn place_of_rows(&self) -> Vec<u32> {
        let mut places = vec![0; self.rows.len()];
        self.rows.iter().zip(0..).for_each(|(&row, place)| places[row] = place);
        places
    }

    pub(super) fn queries(&self, features: &Features) -> Queries {
        Queries::new(&self.tree, self.metric.points(features))
    }
}

/// Whether two sets of features are clones of one another. Columns never change, so that is quick.
pub(super) fn are_clones(a: &Features, b: &Features) -> bool {
    let mut pairs = a.columns().iter().zip(b.columns());
    (a.rows(), a.columns().len()) == (b.rows(), b.columns().len())
        && pairs.all(|(a, b)| std::ptr::eq(a.values(), b.values()))
}

fn hash(point: &[f64]) -> u64 {
    let mixed = point.iter().zip(0..).map(|(value, axis)| scramble(value.to_bits() ^ axis));
    mixed.fold(0, |hash, word| hash.rotate_left(1).wrapping_add(word))
}

/// Makes every bit depend on every other, with one wide multiplication.
fn scramble(word: u64) -> u64 {
    let product = u128::from(word) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}
