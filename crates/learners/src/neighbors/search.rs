//! Exact search: down the tree while that prunes, and over every leaf where it does not.

use pulp::{Arch, Simd, WithSimd};

use super::distances;
use super::nearest::{Goal, Nearest, Neighbor};
use super::screen::{Screen, TILE};
use super::tree::{self, LEAF, Tree};

/// The queries of one chunk, which is one thread's piece of work.
const CHUNK: usize = 128;
/// A leaf costs about this many times more in a descent than in a scan.
const SCAN_ADVANTAGE: usize = 6;
/// Descents that visit no more leaves than this are never given up.
const FEW_LEAVES: usize = 32;
/// A bound is summed in another order than a distance, so it may round the other way.
const ROUNDING: f64 = 1.0 + 1e-12;

/// Points to search for, sorted so that those in one chunk visit the same leaves.
#[derive(Debug)]
pub(super) struct Queries {
    width: usize,
    points: Vec<f64>,
    order: Vec<u32>,
    /// A guess at the nanoseconds of searching for one chunk.
    pub(super) chunk_cost: usize,
}

impl Queries {
    pub(super) fn new(tree: &Tree, points: Vec<f64>) -> Self {
        let width = tree.space.width;
        let homes = points.chunks(width).map(|point| tree.home(point) as u64);
        let mut keyed: Vec<u64> = homes.zip(0..).map(|(home, query)| home << 32 | query).collect();
        keyed.sort_unstable();
        let order = keyed.iter().map(|&key| key as u32).collect();
        Self { width, points, order, chunk_cost: CHUNK * (300 + tree.leaves() * width) }
    }

    pub(super) fn chunks(&self) -> usize {
        self.order.len().div_ceil(CHUNK)
    }

    /// The indices of the queries in `chunk`.
    pub(super) fn chunk(&self, chunk: usize) -> impl ExactSizeIterator<Item = usize> {
        let queries = &self.order[chunk * CHUNK..self.order.len().min((chunk + 1) * CHUNK)];
        queries.iter().map(|&query| query as usize)
    }

    pub(super) fn point(&self, query: usize) -> &[f64] {
        &self.points[query * self.width..][..self.width]
    }

    /// Hands `found` each query of `chunk` in turn, with its neighbors.
    pub(super) fn search(
        &self,
        tree: &Tree,
        chunk: usize,
        goal: Goal<'_>,
        mut found: impl FnMut(usize, &[Neighbor]),
    ) {
        let mut list = Vec::new();
        let mut report = |query: usize, nearest: &mut Nearest<'_>| {
            list.clear();
            nearest.finish(&mut list);
            found(query, &list);
        };
        let allowance = (tree.leaves() / SCAN_ADVANTAGE).max(FEW_LEAVES);
        let mut descent = Descent::new(tree, goal);
        let mut queries = self.chunk(chunk);
        for (query, done) in queries.by_ref().zip(1..) {
            descent.run(self.point(query));
            report(query, &mut descent.nearest);
            if descent.visited > (done + 1) * allowance {
                break;
            }
        }
        let rest: Vec<usize> = queries.collect();
        let mut scanned: Vec<_> =
            rest.iter().map(|&q| (self.point(q), Nearest::new(goal))).collect();
        if !rest.is_empty() {
            Arch::new().dispatch(Scan { tree, queries: &mut scanned });
        }
        rest.iter().zip(&mut scanned).for_each(|(&query, (_, nearest))| report(query, nearest));
    }
}

/// The neighbors of one point.
pub(super) fn search_one(tree: &Tree, point: &[f64], goal: Goal<'_>) -> Vec<Neighbor> {
    let (mut descent, mut list) = (Descent::new(tree, goal), Vec::new());
    descent.run(point);
    descent.nearest.finish(&mut list);
    list
}

struct Descent<'a> {
    tree: &'a Tree,
    arch: Arch,
    nearest: Nearest<'a>,
    /// What each axis adds to the squared distance from the query to the current node.
    gaps: Vec<f64>,
    visited: usize,
}

impl<'a> Descent<'a> {
    fn new(tree: &'a Tree, goal: Goal<'a>) -> Self {
        let gaps = vec![0.0; tree.space.width];
        Self { tree, arch: Arch::new(), nearest: Nearest::new(goal), gaps, visited: 0 }
    }

    fn run(&mut self, point: &[f64]) {
        self.visit(point, 0, self.tree.leaves(), 0.0);
    }

    /// Searches the leaves `first..end`, none of whose sites is nearer than `bound`.
    fn visit(&mut self, point: &[f64], first: usize, end: usize, bound: f64) {
        if end - first == 1 {
            self.visited += 1;
            let (tree, nearest) = (self.tree, &mut self.nearest);
            return self.arch.dispatch(Visit { tree, leaf: first, point, nearest });
        }
        let middle = tree::middle(first, end);
        let split = self.tree.split_before(middle);
        let (at, outer) = (point[split.axis], self.gaps[split.axis]);
        let (low, high) = ((first, middle, at - split.below), (middle, end, split.above - at));
        for (first, end, gap) in
            if split.is_nearer_first(point) { [low, high] } else { [high, low] }
        {
            let inner = self.tree.space.squared(split.axis, gap.max(0.0)).max(outer);
            let bound = bound + (inner - outer);
            if bound <= self.nearest.radius() * ROUNDING {
                self.gaps[split.axis] = inner;
                self.visit(point, first, end, bound);
            }
        }
        self.gaps[split.axis] = outer;
    }
}

/// Offers one leaf to one query.
struct Visit<'a, 'b> {
    tree: &'a Tree,
    leaf: usize,
    point: &'a [f64],
    nearest: &'a mut Nearest<'b>,
}

impl WithSimd for Visit<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { tree, leaf, point, nearest } = self;
        let mut squared = [0.0; LEAF];
        if distances::to_leaf(simd, tree, leaf, point, nearest.radius(), &mut squared) {
            nearest.offer_leaf(leaf, tree.sites, &squared);
        }
    }
}

/// Offers every leaf to every query, reading each leaf from memory once.
struct Scan<'a, 'b> {
    tree: &'a Tree,
    queries: &'a mut [(&'b [f64], Nearest<'b>)],
}

impl WithSimd for Scan<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { tree, queries } = self;
        let points: Vec<&[f64]> = queries.iter().map(|&(point, _)| point).collect();
        let mut screen = Screen::new(&points, tree.space.numbers);
        // Starting near the queries shrinks their radii early.
        let home = tree.home(queries[0].0);
        for leaf in (0..tree.leaves().next_power_of_two()).map(|step| step ^ home) {
            if leaf >= tree.leaves() {
                continue;
            }
            screen.turn_to(tree.leaf(leaf));
            for (index, tile) in queries.chunks_mut(TILE).enumerate() {
                let radii = std::array::from_fn(|at| tile[at.min(tile.len() - 1)].1.radius());
                for ((point, nearest), may_reach) in
                    tile.iter_mut().zip(screen.may_reach(simd, index, radii))
                {
                    if may_reach {
                        Visit { tree, leaf, point, nearest }.with_simd(simd);
                    }
                }
            }
        }
    }
}
