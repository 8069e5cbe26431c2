//! Gini's impurity, for three classes or more.
//!
//! A set's impurity is the weight of its pairs of rows from different classes over its own weight.
//! A row updates that in constant time, however many classes there are.

use crate::node::Row;
use crate::scale::weight_scaler;
use crate::scan::{Criterion, Mass};

#[derive(Debug)]
pub(crate) struct Gini {
    /// Each row's weight, and the index of its class among those of the node.
    pub(crate) rows: Vec<(f64, usize)>,
    /// The classes of the node, in increasing order, with their weights.
    pub(crate) classes: Vec<(usize, f64)>,
    pub(crate) impurity: f64,
}

impl Gini {
    pub(crate) fn new(rows: &[Row]) -> Self {
        let mut classes: Vec<(usize, f64)> = Vec::new();
        let find = |classes: &[(usize, f64)], row: &Row| {
            classes.binary_search_by_key(&(row.response as usize), |&(class, _)| class)
        };
        for row in rows {
            if let Err(place) = find(&classes, row) {
                classes.insert(place, (row.response as usize, 0.0));
            }
        }
        let weight_of = weight_scaler(rows);
        let tally = |row| {
            let (weight, Ok(class) | Err(class)) = (weight_of(row), find(&classes, row));
            classes[class].1 += weight;
            (weight, class)
        };
        let rows = rows.iter().map(tally).collect();
        let all = unlike_pairs(classes.iter().map(|&(_, weight)| weight));
        Self { rows, classes, impurity: all.sum / all.weight }
    }

    /// Each class of the node with its share of the weight.
    pub(crate) fn probabilities(&self) -> impl Iterator<Item = (usize, f64)> {
        let total: f64 = self.classes.iter().map(|&(_, weight)| weight).sum();
        self.classes.iter().map(move |&(class, weight)| (class, weight / total))
    }
}

/// The mass of a set whose classes have these weights.
pub(crate) fn unlike_pairs(class_weights: impl Iterator<Item = f64>) -> Mass {
    class_weights.fold(Mass::default(), |mut total, weight| {
        total += Mass { weight, sum: weight * total.weight };
        total
    })
}

impl Criterion for Gini {
    #[inline]
    fn accumulator(&self) -> impl FnMut(usize) -> Mass {
        let (mut class_weights, mut total) = (vec![0.0; self.classes.len()], Mass::default());
        move |position| {
            let (weight, class) = self.rows[position];
            total += Mass { weight, sum: weight * (total.weight - class_weights[class]) };
            class_weights[class] += weight;
            total
        }
    }

    #[inline]
    fn scaled_gain(&self, left: Mass, right: Mass) -> f64 {
        (self.impurity * left.weight - left.sum) * right.weight - right.sum * left.weight
    }
}
