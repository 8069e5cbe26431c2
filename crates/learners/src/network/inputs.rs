//! Rows as the inputs of a network.

use estimator::{Dataset, Features, Schema};

use crate::scale::{self, Scale};

/// The inputs are a constant, each number standardized, and then an indicator for each level.
#[derive(Debug)]
pub(super) struct Coding {
    pub(super) schema: Schema,
    numbers: Vec<(usize, Scale)>,
    /// Each factor's column and the input of its first level.
    factors: Vec<(usize, usize)>,
    pub(super) inputs: usize,
}

/// Some rows, one after another.
pub(super) struct Inputs {
    pub(super) rows: usize,
    /// The constant and the numbers.
    pub(super) dense: Vec<f64>,
    /// For each factor, the one input that is 1.
    pub(super) active: Vec<u32>,
}

impl Coding {
    pub(super) fn new(data: &Dataset) -> Self {
        let columns = || data.features().columns().iter().enumerate();
        let numeric = columns().filter(|(_, column)| column.levels().is_none());
        let scales =
            numeric.map(|(j, column)| (j, Scale::of(&scale::weighted_values(data, column))));
        let numbers: Vec<_> = scales.filter(|(_, scale)| scale.inverse > 0.0).collect();
        let mut inputs = 1 + numbers.len();
        let factors = columns().filter_map(|(j, column)| {
            let first = inputs;
            inputs += column.levels()?.len();
            Some((j, first))
        });
        Self { schema: data.features().schema(), factors: factors.collect(), numbers, inputs }
    }

    pub(super) fn dense(&self) -> usize {
        1 + self.numbers.len()
    }

    pub(super) fn factors(&self) -> usize {
        self.factors.len()
    }

    pub(super) fn encode(&self, features: &Features, rows: &[usize]) -> Inputs {
        let values = |column: usize| features.columns()[column].values();
        let mut dense = vec![1.0; rows.len() * self.dense()];
        for (&(column, scale), input) in self.numbers.iter().zip(1..) {
            let values = values(column);
            for (inputs, &row) in dense.chunks_exact_mut(self.dense()).zip(rows) {
                inputs[input] = scale.apply(values[row]);
            }
        }
        let active = rows.iter().flat_map(|&row| {
            self.factors
                .iter()
                .map(move |&(column, first)| first as u32 + values(column)[row] as u32)
        });
        Inputs { rows: rows.len(), dense, active: active.collect() }
    }
}
