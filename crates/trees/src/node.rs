//! The rows that reach a node, with their order in every feature.
//!
//! A child's orders are filtered from its parent's, and the root's from the columns', so growing a
//! tree sorts next to nothing. Each node numbers its rows afresh, so a small node works in cache.

use std::sync::OnceLock;

use estimator::{Change, Column, Error, Sample, Seed, validate};

use crate::limits::Limits;
use crate::order::{Entry, Subset, sort};
use crate::split::{Rule, Side, Split, midway};

/// Sorting a row costs about as much as filtering this many.
const SORTING_COST: usize = 12;

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Row {
    /// Where the row is in the sample.
    pub(crate) index: usize,
    pub(crate) count: f64,
    /// What the row weighs in the loss.
    pub(crate) weight: f64,
    pub(crate) response: f64,
}

#[derive(Debug, Clone)]
pub(crate) struct Node<'a> {
    pub(crate) columns: &'a [Column],
    pub(crate) limits: &'a Limits,
    /// The present rows, by increasing index.
    pub(crate) rows: Vec<Row>,
    pub(crate) depth: usize,
    /// Depends only on the turns taken from the root, so that refits draw the same features.
    pub(crate) seed: Seed,
    orders: Orders,
}

#[derive(Debug, Clone)]
enum Orders {
    /// The limits forbid a split.
    Unneeded,
    /// One feature's order after another.
    Ready(Vec<Entry>),
    /// Few will be asked for, as the node is pure or draws a few of many features.
    OnDemand(Vec<OnceLock<Vec<Entry>>>),
}

impl<'a> Node<'a> {
    pub(crate) fn root(sample: Sample<'a>, limits: &'a Limits, seed: Seed) -> Result<Self, Error> {
        validate::size("rows", sample.rows(), Entry::MAX_ROWS, "use a sample of them")?;
        let row = |index| Row {
            index,
            count: sample.count(index),
            weight: sample.loss_weight(index),
            response: sample.target()[index],
        };
        let present = Subset::new((0..sample.rows()).map(|index| sample.loss_weight(index) > 0.0));
        let rows = present.select((0..sample.rows()).map(row));
        if rows.iter().any(|row| row.weight.is_infinite()) {
            return Err(Error::Overflow { what: "a count times a weight" });
        }
        let columns = sample.features().columns();
        let root = Self { columns, limits, rows, depth: 0, seed, orders: Orders::Unneeded };
        Ok(root.with_orders(|_, feature, out| {
            present.filter_column(columns[feature].order(), columns[feature].values(), out);
        }))
    }

    pub(crate) fn child(&self, split: &Split, side: Side) -> Self {
        let (depth, seed) = (self.depth + 1, self.seed.child(side as u64));
        let order = self.order(split.feature);
        let chosen = match (&split.rule, side) {
            (&Rule::Cut(cut), Side::Left) => &order[..cut],
            (&Rule::Cut(cut), Side::Right) => &order[cut..],
            (Rule::Among(levels), _) => {
                let codes = self.columns[split.feature].values();
                let side_of = |row: &Row| Side::left_if(levels.contains(codes[row.index] as u32));
                return self.filtered(
                    depth,
                    seed,
                    self.rows.iter().map(|row| side_of(row) == side),
                );
            }
        };
        if chosen.len() * SORTING_COST < order.len() {
            return self.sorted(depth, seed, chosen);
        }
        let mut is_chosen = vec![false; order.len()];
        chosen.iter().for_each(|entry| is_chosen[entry.position()] = true);
        self.filtered(depth, seed, is_chosen.into_iter())
    }

    /// This node after a change to the row at `position`.
    pub(crate) fn edited(&self, position: usize, change: Change) -> Self {
        match change {
            Change::Delete => self.filtered(
                self.depth,
                self.seed,
                (0..self.rows.len()).map(|other| other != position),
            ),
            Change::Replace(response) => {
                let mut edited = self.clone();
                edited.rows[position].response = response;
                edited
            }
        }
    }

    fn filtered(&self, depth: usize, seed: Seed, kept: impl Iterator<Item = bool>) -> Self {
        let subset = Subset::new(kept);
        let rows = subset.select(self.rows.iter().copied());
        Self { rows, depth, seed, orders: Orders::Unneeded, ..*self }
            .with_orders(|_, feature, out| subset.filter(self.order(feature), out))
    }

    fn sorted(&self, depth: usize, seed: Seed, chosen: &[Entry]) -> Self {
        let mut rows: Vec<Row> = chosen.iter().map(|entry| self.rows[entry.position()]).collect();
        rows.sort_unstable_by_key(|row| row.index);
        Self { rows, depth, seed, orders: Orders::Unneeded, ..*self }.with_orders(
            |node, feature, out| {
                out[..node.rows.len()].copy_from_slice(&node.sort(feature));
            },
        )
    }

    /// Has `write` put each feature's order at the start of a longer slice, if all are needed.
    fn with_orders(mut self, write: impl Fn(&Self, usize, &mut [Entry])) -> Self {
        let (features, rows) = (self.columns.len(), self.rows.len());
        if !self.limits.allow_split(self.depth, self.rows.iter().map(|row| row.count)) {
            return self;
        }
        if self.limits.features_per_split < features / SORTING_COST || self.is_pure() {
            self.orders =
                Orders::OnDemand(std::iter::repeat_with(OnceLock::new).take(features).collect());
            return self;
        }
        let mut orders = vec![Entry::default(); features * rows + 1];
        (0..features).for_each(|feature| write(&self, feature, &mut orders[feature * rows..]));
        self.orders = Orders::Ready(orders);
        self
    }

    fn sort(&self, feature: usize) -> Vec<Entry> {
        let values = self.columns[feature].values();
        sort(&self.rows.iter().map(|row| values[row.index]).collect::<Vec<_>>())
    }

    /// Where the row with this index in the sample is among the node's rows.
    pub(crate) fn position(&self, index: usize) -> usize {
        self.rows.partition_point(|row| row.index < index)
    }

    /// Whether the limits allow a split.
    pub(crate) fn may_split(&self) -> bool {
        !matches!(self.orders, Orders::Unneeded)
    }

    /// Whether all responses are the same.
    pub(crate) fn is_pure(&self) -> bool {
        self.rows.iter().all(|row| row.response == self.rows[0].response)
    }

    /// The rows by increasing value of `feature`, in a node that may split.
    pub(crate) fn order(&self, feature: usize) -> &[Entry] {
        match &self.orders {
            Orders::Unneeded => &[],
            Orders::Ready(all) => &all[feature * self.rows.len()..][..self.rows.len()],
            Orders::OnDemand(each) => each[feature].get_or_init(|| self.sort(feature)),
        }
    }

    pub(crate) fn value(&self, feature: usize, entry: Entry) -> f64 {
        self.columns[feature].values()[self.rows[entry.position()].index]
    }

    /// The threshold between two places in the order of `feature`.
    pub(crate) fn threshold(&self, feature: usize, below: usize, above: usize) -> f64 {
        let value = |place: usize| self.value(feature, self.order(feature)[place]);
        midway(value(below), value(above))
    }

    /// Where `split` sends the row with this index in the sample, be it in the node or not.
    pub(crate) fn side(&self, split: &Split, index: usize) -> Side {
        let value = self.columns[split.feature].values()[index];
        Side::left_if(match &split.rule {
            &Rule::Cut(cut) => value <= self.threshold(split.feature, cut - 1, cut),
            Rule::Among(levels) => levels.contains(value as u32),
        })
    }
}
