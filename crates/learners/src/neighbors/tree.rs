//! A k-d tree whose leaves are laid out for vector code.

use estimator::parallel;

use super::metric::Space;

/// The sites of every leaf but the last.
pub(super) const LEAF: usize = 32;

/// One coordinate of a leaf's sites, aligned so that no vector straddles two cache lines.
#[derive(Debug, Clone, Copy)]
#[repr(align(64))]
pub(super) struct Lanes(pub(super) [f64; LEAF]);

/// Site i is in leaf i / [`LEAF`]. A node is a range of leaves, and splits at its [`middle`].
#[derive(Debug)]
pub(super) struct Tree {
    pub(super) space: Space,
    pub(super) sites: usize,
    /// For one leaf after another, each axis.
    coordinates: Vec<Lanes>,
    /// Entry i separates leaf i from leaf i + 1.
    splits: Vec<Split>,
}

/// Along `axis`, the first child ends at `below` and the second starts at `above`.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Split {
    pub(super) axis: usize,
    pub(super) below: f64,
    pub(super) above: f64,
}

impl Split {
    #[inline]
    pub(super) fn is_nearer_first(self, point: &[f64]) -> bool {
        point[self.axis] - self.below <= self.above - point[self.axis]
    }
}

/// The first leaf of the second child of the node that spans `first..end`.
pub(super) fn middle(first: usize, end: usize) -> usize {
    first + (end - first) / 2
}

impl Tree {
    /// The tree of the given `rows` of `points`, and those rows in the order of the tree's sites.
    pub(super) fn new(space: Space, points: &[f64], rows: &[u32]) -> (Self, Vec<u32>) {
        let leaves = rows.len().div_ceil(LEAF);
        let mut keyed: Vec<(f64, u32)> = rows.iter().map(|&row| (0.0, row)).collect();
        let mut splits = vec![Split::default(); leaves - 1];
        Builder { space, points }.divide(&mut keyed, &mut splits);

        let mut coordinates = vec![Lanes([f64::INFINITY; LEAF]); leaves * space.width];
        let unfilled = coordinates.chunks_mut(space.width).zip(keyed.chunks(LEAF));
        parallel::map(unfilled.collect(), 3 * LEAF * space.width, |(leaf, members)| {
            for (lane, &(_, row)) in members.iter().enumerate() {
                let point = &points[row as usize * space.width..];
                leaf.iter_mut().zip(point).for_each(|(axis, &value)| axis.0[lane] = value);
            }
        });
        let tree = Self { space, sites: rows.len(), coordinates, splits };
        (tree, keyed.iter().map(|&(_, row)| row).collect())
    }

    pub(super) fn leaves(&self) -> usize {
        self.splits.len() + 1
    }

    #[inline]
    pub(super) fn leaf(&self, leaf: usize) -> &[Lanes] {
        &self.coordinates[leaf * self.space.width..][..self.space.width]
    }

    #[inline]
    pub(super) fn split_before(&self, leaf: usize) -> Split {
        self.splits[leaf - 1]
    }

    /// The leaf that a search for `point` looks at first.
    pub(super) fn home(&self, point: &[f64]) -> usize {
        let (mut first, mut end) = (0, self.leaves());
        while end - first > 1 {
            let middle = middle(first, end);
            let is_first = self.split_before(middle).is_nearer_first(point);
            (first, end) = if is_first { (first, middle) } else { (middle, end) };
        }
        first
    }
}

struct Builder<'a> {
    space: Space,
    points: &'a [f64],
}

impl Builder<'_> {
    fn point(&self, row: u32) -> &[f64] {
        &self.points[row as usize * self.space.width..][..self.space.width]
    }

    fn divide(&self, keyed: &mut [(f64, u32)], splits: &mut [Split]) {
        if splits.is_empty() {
            return;
        }
        let axis = self.widest_axis(keyed);
        keyed.iter_mut().for_each(|(key, row)| *key = self.point(*row)[axis]);
        let middle = middle(0, splits.len() + 1);
        keyed.select_nth_unstable_by(middle * LEAF, |a, b| a.0.total_cmp(&b.0));
        let (first, second) = keyed.split_at_mut(middle * LEAF);
        let below = first.iter().map(|&(key, _)| key).fold(f64::NEG_INFINITY, f64::max);
        splits[middle - 1] = Split { axis, below, above: second[0].0 };

        let cost = 20 * first.len();
        let (earlier, later) = splits.split_at_mut(middle);
        let children = vec![(first, &mut earlier[..middle - 1]), (second, later)];
        parallel::map(children, cost, |(keyed, splits)| self.divide(keyed, splits));
    }

    /// The axis along which a few pairs of the sites lie farthest apart.
    fn widest_axis(&self, keyed: &[(f64, u32)]) -> usize {
        let mut spreads = vec![0.0; self.space.width];
        let (first, second) = keyed.split_at(keyed.len() / 2);
        for (a, b) in first.iter().zip(second).step_by(first.len() / 16) {
            let gaps = self.point(a.1).iter().zip(self.point(b.1)).map(|(a, b)| a - b);
            for (axis, (spread, gap)) in spreads.iter_mut().zip(gaps).enumerate() {
                *spread += self.space.squared(axis, gap);
            }
        }
        (0..spreads.len()).max_by(|&a, &b| spreads[a].total_cmp(&spreads[b])).unwrap_or(0)
    }
}
