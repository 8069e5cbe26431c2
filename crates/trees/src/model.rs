//! A fitted tree: how it is grown from the root, and how it predicts.

use estimator::{Column, Error, Features, Model, Predictions, Sample, Schema};

use crate::gini::Gini;
use crate::node::Node;
use crate::split::{LevelSet, Rule, Side, Split};
use crate::splitter::{split_classes, split_numbers};
use crate::squares::Mean;

/// Marks a link as the index of a leaf, not of a fork.
const LEAF: u32 = 1 << 31;
/// In place of the index of a set of levels, for a fork on a number.
const NUMERIC: u32 = u32::MAX;
/// So many rows descend side by side, which hides the wait for each fork.
const BLOCK_ROWS: usize = 256;

/// A fitted [`Tree`](crate::Tree).
///
/// It predicts the weighted mean of a row's leaf or, for classes, each class's share of the leaf's
/// weight. A level that a fork never saw goes to the child with the larger count.
#[derive(Debug, Clone)]
pub struct TreeModel {
    schema: Schema,
    /// The root comes first, unless it is a leaf.
    forks: Vec<Fork>,
    level_sets: Vec<LevelSet>,
    leaves: Leaves,
    depth: usize,
}

/// A [`Split`] and its children in 24 bytes.
#[derive(Debug, Clone, Copy)]
struct Fork {
    threshold: f64,
    feature: u32,
    level_set: u32,
    children: [u32; 2],
}

#[derive(Debug, Clone)]
enum Leaves {
    Means(Vec<f64>),
    /// Leaf `i` holds the classes of `shares[bounds[i]..bounds[i + 1]]`, often a single one.
    Classes {
        classes: usize,
        bounds: Vec<usize>,
        shares: Vec<(usize, f64)>,
    },
}

impl TreeModel {
    /// Grows the tree of `sample` from its `root`, and shows `on_leaf` each leaf in turn.
    pub(crate) fn grow(
        sample: Sample<'_>,
        root: Node<'_>,
        mut on_leaf: impl FnMut(&Node<'_>),
    ) -> Self {
        let leaves = match sample.classes() {
            None => Leaves::Means(Vec::new()),
            Some(classes) => Leaves::Classes { classes, bounds: vec![0], shares: Vec::new() },
        };
        let find_split = if sample.classes().is_some() { split_classes } else { split_numbers };
        let schema = sample.features().schema();
        let mut tree = Self { schema, forks: Vec::new(), level_sets: Vec::new(), leaves, depth: 0 };
        let mut pending = vec![(root, None::<(usize, Side)>)];
        while let Some((node, parent)) = pending.pop() {
            let link = match find_split(&node) {
                Some(split) => {
                    for side in [Side::Right, Side::Left] {
                        pending.push((node.child(&split, side), Some((tree.forks.len(), side))));
                    }
                    tree.add_fork(&node, split)
                }
                None => {
                    on_leaf(&node);
                    tree.add_leaf(&node)
                }
            };
            if let Some((fork, side)) = parent {
                tree.forks[fork].children[side as usize] = link;
            }
        }
        tree.forks.shrink_to_fit();
        tree
    }

    fn add_fork(&mut self, node: &Node<'_>, Split { feature, rule }: Split) -> u32 {
        let (threshold, level_set) = match rule {
            Rule::Cut(cut) => (node.threshold(feature, cut - 1, cut), NUMERIC),
            Rule::Among(levels) => {
                self.level_sets.push(levels);
                (0.0, self.level_sets.len() as u32 - 1)
            }
        };
        self.forks.push(Fork { threshold, feature: feature as u32, level_set, children: [0; 2] });
        self.forks.len() as u32 - 1
    }

    fn add_leaf(&mut self, node: &Node<'_>) -> u32 {
        let link = LEAF | self.leaves() as u32;
        self.depth = self.depth.max(node.depth);
        match &mut self.leaves {
            Leaves::Means(means) => means.push(Mean::of(&node.rows).value()),
            Leaves::Classes { bounds, shares, .. } => {
                shares.extend(
                    Gini::new(&node.rows).classes.iter().map(|class| (class.code, class.share)),
                );
                bounds.push(shares.len());
            }
        }
        link
    }

    /// The number of leaves. It understates the degrees of freedom, as the splits were chosen too.
    pub fn leaves(&self) -> usize {
        match &self.leaves {
            Leaves::Means(means) => means.len(),
            Leaves::Classes { bounds, .. } => bounds.len() - 1,
        }
    }

    /// The number of splits on the longest path from the root to a leaf.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// The index of the leaf that each row falls in.
    pub(crate) fn locate(&self, features: &Features) -> Vec<u32> {
        let mut leaves = vec![0; features.rows()];
        if self.forks.is_empty() {
            return leaves;
        }
        let columns: Vec<&[f64]> = features.columns().iter().map(Column::values).collect();
        let mut descending = Vec::with_capacity(BLOCK_ROWS);
        for first in (0..features.rows()).step_by(BLOCK_ROWS) {
            descending.extend((first..features.rows()).take(BLOCK_ROWS).map(|row| (row as u32, 0)));
            while !descending.is_empty() {
                for (row, link) in &mut descending {
                    let fork = &self.forks[*link as usize];
                    *link = self.follow(fork, columns[fork.feature as usize][*row as usize]);
                }
                if descending.iter().fold(0, |any, (_, link)| any | link) >= LEAF {
                    retire(&mut descending, &mut leaves);
                }
            }
        }
        leaves
    }

    #[inline]
    fn follow(&self, fork: &Fork, value: f64) -> u32 {
        let goes_right = match self.level_sets.get(fork.level_set as usize) {
            Some(levels) => !levels.contains(value as u32),
            None => value > fork.threshold,
        };
        fork.children[usize::from(goes_right)]
    }
}

/// Records and removes the rows whose link is a leaf, with no branch on which they are.
fn retire(descending: &mut Vec<(u32, u32)>, leaves: &mut [u32]) {
    let mut kept = 0;
    for slot in 0..descending.len() {
        let (row, link) = descending[slot];
        leaves[row as usize] = link & !LEAF;
        descending[kept] = (row, link);
        kept += usize::from(link < LEAF);
    }
    descending.truncate(kept);
}

impl Model for TreeModel {
    fn predict(&self, features: &Features) -> Result<Predictions, Error> {
        self.schema.check(features)?;
        let reached = self.locate(features).into_iter().map(|leaf| leaf as usize);
        match &self.leaves {
            Leaves::Means(means) => Ok(reached.map(|leaf| means[leaf]).collect::<Vec<_>>().into()),
            Leaves::Classes { classes, bounds, shares } => {
                let mut probabilities = vec![0.0; features.rows() * classes];
                for (row, leaf) in probabilities.chunks_exact_mut(*classes).zip(reached) {
                    for &(class, share) in &shares[bounds[leaf]..bounds[leaf + 1]] {
                        row[class] = share;
                    }
                }
                Predictions::new(*classes, probabilities)
            }
        }
    }
}
