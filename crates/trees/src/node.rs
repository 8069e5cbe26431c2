//! The rows that reach a node, with their order in every feature.
//!
//! A child's orders are filtered from its parent's, and the root's from the columns', so growing a
//! tree sorts nothing. Each node numbers its rows afresh, so a small node works in cache.

use estimator::{Column, Error, Sample, Seed};

use crate::limits::Limits;
use crate::split::{Side, Split};

/// An [`Entry`] has 31 bits for a position, and keeps one value to mean "left out".
const MAX_ROWS: usize = LEFT_OUT as usize;
const LEFT_OUT: u32 = u32::MAX >> 1;

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Row {
    /// Where the row is in the sample.
    pub(crate) index: usize,
    pub(crate) count: f64,
    /// What the row weighs in the loss.
    pub(crate) weight: f64,
    pub(crate) response: f64,
}

/// A place in the order of one feature.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Entry(u32);

impl Entry {
    #[inline]
    pub(crate) fn new(position: usize, starts_run: bool) -> Self {
        Self((position as u32) << 1 | u32::from(starts_run))
    }

    /// Where the row is among the node's rows.
    #[inline]
    pub(crate) fn position(self) -> usize {
        (self.0 >> 1) as usize
    }

    /// Whether the value exceeds the one before, so that a cut can fall between them.
    #[inline]
    pub(crate) fn starts_run(self) -> bool {
        self.0 & 1 == 1
    }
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
    /// One feature's order after another. Empty if the limits forbid a split.
    orders: Vec<Entry>,
}

impl<'a> Node<'a> {
    pub(crate) fn root(sample: Sample<'a>, limits: &'a Limits, seed: Seed) -> Result<Self, Error> {
        if sample.rows() > MAX_ROWS {
            let (size, advice) = (sample.rows(), "use a sample of them");
            return Err(Error::TooLarge { what: "rows", size, limit: MAX_ROWS, advice });
        }
        let all = (0..sample.rows()).map(|index| Row {
            index,
            count: sample.count(index),
            weight: sample.loss_weight(index),
            response: sample.target()[index],
        });
        let (rows, positions) = select(all, |row| row.weight > 0.0);
        if rows.iter().any(|row| row.weight.is_infinite()) {
            return Err(Error::Overflow { what: "a count times a weight" });
        }
        let columns = sample.features().columns();
        let root = Self { columns, limits, rows, depth: 0, seed, orders: Vec::new() };
        Ok(root.with_orders(&positions, |feature| {
            let (values, mut previous) = (columns[feature].values(), f64::NEG_INFINITY);
            columns[feature].order().iter().map(move |&row| {
                let value = values[row as usize];
                Entry::new(row as usize, value > std::mem::replace(&mut previous, value))
            })
        }))
    }

    pub(crate) fn child(&self, split: &Split, side: Side) -> Self {
        let values = self.columns[split.feature].values();
        let keep = |row: &Row| split.rule.side(values[row.index]) == side;
        self.subset(self.depth + 1, self.seed.child(side as u64), keep)
    }

    fn subset(&self, depth: usize, seed: Seed, keep: impl Fn(&Row) -> bool) -> Self {
        let (rows, positions) = select(self.rows.iter().copied(), keep);
        let subset = Self { rows, depth, seed, orders: Vec::new(), ..*self };
        subset.with_orders(&positions, |feature| self.order(feature).iter().copied())
    }

    /// Filters the orders of a superset, whose rows are at `positions` here.
    fn with_orders<I: Iterator<Item = Entry>>(
        mut self,
        positions: &[u32],
        superset_order: impl Fn(usize) -> I,
    ) -> Self {
        if !self.limits.allow_split(self.depth, self.count()) {
            return self;
        }
        // Every entry is written and only the kept ones advance, as a branch would be a coin toss.
        let mut orders = vec![Entry::default(); self.rows.len() * self.columns.len() + 1];
        let mut next = 0;
        for feature in 0..self.columns.len() {
            let mut starts_run = true;
            for entry in superset_order(feature) {
                let position = positions[entry.position()];
                starts_run |= entry.starts_run();
                orders[next] = Entry::new(position as usize, starts_run);
                next += usize::from(position != LEFT_OUT);
                starts_run &= position == LEFT_OUT;
            }
        }
        self.orders = orders;
        self
    }

    pub(crate) fn count(&self) -> f64 {
        self.rows.iter().map(|row| row.count).sum()
    }

    /// Whether the limits allow a split and the responses differ.
    pub(crate) fn may_split(&self) -> bool {
        !self.orders.is_empty() && self.rows.iter().any(|row| row.response != self.rows[0].response)
    }

    /// The rows by increasing value of `feature`, in a node that may split.
    pub(crate) fn order(&self, feature: usize) -> &[Entry] {
        &self.orders[feature * self.rows.len()..][..self.rows.len()]
    }

    pub(crate) fn value(&self, feature: usize, entry: Entry) -> f64 {
        self.columns[feature].values()[self.rows[entry.position()].index]
    }
}

/// The rows to keep, and for every row its position among them.
fn select(
    rows: impl ExactSizeIterator<Item = Row> + Clone,
    keep: impl Fn(&Row) -> bool,
) -> (Vec<Row>, Vec<u32>) {
    let mut kept = 0;
    let place = |row: Row| {
        let keeps = keep(&row);
        kept += u32::from(keeps);
        std::hint::select_unpredictable(keeps, kept.wrapping_sub(1), LEFT_OUT)
    };
    let positions: Vec<u32> = rows.clone().map(place).collect();
    let mut selected = vec![Row::default(); kept as usize + 1];
    for (row, &position) in rows.zip(&positions) {
        selected[position.min(kept) as usize] = row;
    }
    selected.pop();
    (selected, positions)
}

/// Rescales the weights of `rows` so that their products neither overflow nor vanish.
pub(crate) fn weight_scaler(rows: &[Row]) -> impl Fn(&Row) -> f64 + use<> {
    let scale = unit_scale(rows.iter().map(|row| row.weight));
    move |row| (row.weight * scale).max(1e-120)
}

/// A power of two that brings the largest of `values` near 1. Multiplying by it is exact.
pub(crate) fn unit_scale(values: impl Iterator<Item = f64>) -> f64 {
    let exponent = values.map(|value| value.abs().to_bits()).max().unwrap_or(0) >> 52;
    f64::from_bits((2046 - exponent.clamp(1, 2045)) << 52)
}
