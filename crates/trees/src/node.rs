//! The rows that reach a node, with their order in every feature.
//!
//! A child's orders are filtered from its parent's, and the root's from the columns', so growing a
//! tree sorts next to nothing. Each node numbers its rows afresh, so a small node works in cache.

use estimator::{Change, Column, Error, Sample, Seed};

use crate::limits::Limits;
use crate::split::{Rule, Side, Split, midway};

/// An [`Entry`] has 31 bits for a position, and keeps one value to mean "left out".
const MAX_ROWS: usize = LEFT_OUT as usize;
const LEFT_OUT: u32 = u32::MAX >> 1;
/// A child this many times smaller than its parent is quicker sorted than filtered.
const SORTING_COST: usize = 16;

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
        let (rows, positions) = select(all, |_, row| row.weight > 0.0);
        if rows.iter().any(|row| row.weight.is_infinite()) {
            return Err(Error::Overflow { what: "a count times a weight" });
        }
        let columns = sample.features().columns();
        let root = Self { columns, limits, rows, depth: 0, seed, orders: Vec::new() };
        Ok(root.with_orders(&positions, |feature| {
            let column = &columns[feature];
            mark_runs(column.order().iter().map(|&row| (column.values()[row as usize], row)))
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
                return self.filtered(depth, seed, |_, row| side_of(row) == side);
            }
        };
        if chosen.len() * SORTING_COST < order.len() {
            return self.sorted(depth, seed, chosen);
        }
        let mut is_chosen = vec![false; order.len()];
        chosen.iter().for_each(|entry| is_chosen[entry.position()] = true);
        self.filtered(depth, seed, |position, _| is_chosen[position])
    }

    /// This node after a change to the row at `position`.
    pub(crate) fn edited(&self, position: usize, change: Change) -> Self {
        match change {
            Change::Delete => self.filtered(self.depth, self.seed, |other, _| other != position),
            Change::Replace(response) => {
                let mut edited = self.clone();
                edited.rows[position].response = response;
                edited
            }
        }
    }

    fn filtered(&self, depth: usize, seed: Seed, keep: impl Fn(usize, &Row) -> bool) -> Self {
        let (rows, positions) = select(self.rows.iter().copied(), keep);
        let subset = Self { rows, depth, seed, orders: Vec::new(), ..*self };
        subset.with_orders(&positions, |feature| self.order(feature).iter().copied())
    }

    fn sorted(&self, depth: usize, seed: Seed, chosen: &[Entry]) -> Self {
        let mut rows: Vec<Row> = chosen.iter().map(|entry| self.rows[entry.position()]).collect();
        rows.sort_unstable_by_key(|row| row.index);
        let mut subset = Self { rows, depth, seed, orders: Vec::new(), ..*self };
        if self.limits.allow_split(depth, subset.count()) {
            let mut keyed = Vec::new();
            for column in self.columns {
                // Adding 0 turns -0 into 0, as `Column::order` does.
                keyed.extend(
                    subset.rows.iter().map(|row| column.values()[row.index] + 0.0).zip(0..),
                );
                keyed.sort_by(|(a, _), (b, _)| f64::total_cmp(a, b));
                subset.orders.extend(mark_runs(keyed.drain(..)));
            }
        }
        subset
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

    /// Whether the limits allow a split.
    pub(crate) fn may_split(&self) -> bool {
        !self.orders.is_empty()
    }

    /// Whether all responses are the same.
    pub(crate) fn is_pure(&self) -> bool {
        self.rows.iter().all(|row| row.response == self.rows[0].response)
    }

    /// The rows by increasing value of `feature`, in a node that may split.
    pub(crate) fn order(&self, feature: usize) -> &[Entry] {
        &self.orders[feature * self.rows.len()..][..self.rows.len()]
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

/// Turns increasing values and their positions into entries.
fn mark_runs(sorted: impl Iterator<Item = (f64, u32)>) -> impl Iterator<Item = Entry> {
    let mut previous = f64::NEG_INFINITY;
    sorted.map(move |(value, position)| {
        Entry::new(position as usize, value > std::mem::replace(&mut previous, value))
    })
}

/// The rows to keep, and for every row its position among them.
fn select(
    rows: impl ExactSizeIterator<Item = Row> + Clone,
    keep: impl Fn(usize, &Row) -> bool,
) -> (Vec<Row>, Vec<u32>) {
    let mut kept = 0;
    let place = |(position, row)| {
        let keeps = keep(position, &row);
        kept += u32::from(keeps);
        std::hint::select_unpredictable(keeps, kept.wrapping_sub(1), LEFT_OUT)
    };
    let positions: Vec<u32> = rows.clone().enumerate().map(place).collect();
    let mut selected = vec![Row::default(); kept as usize + 1];
    for (row, &position) in rows.zip(&positions) {
        selected[position.min(kept) as usize] = row;
    }
    selected.pop();
    (selected, positions)
}
