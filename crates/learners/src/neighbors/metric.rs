//! Rows as points, and the distance between them.

use estimator::{Column, Dataset, Features, parallel};

use super::rotation::Rotation;
use crate::scale::{self, Scale};
use crate::validation::thin;

/// What two different levels add to a squared distance: as much as a standardized number does on
/// average, and as much as one indicator per level would.
pub(super) const MISMATCH: f64 = 2.0;

/// With fewer numbers or rows, a search is quick without a rotation.
const MANY_NUMBERS: usize = 8;
const MANY_ROWS: usize = 2_000;
/// The rows that a rotation is learned from.
const ROTATION_ROWS: usize = 256;

/// The coordinates of a point: its standardized numbers, and then its levels.
#[derive(Debug, Clone, Copy)]
pub(super) struct Space {
    pub(super) numbers: usize,
    /// At least 1, so that points can be told apart in a flat array.
    pub(super) width: usize,
}

impl Space {
    /// What a `gap` along `axis` adds to a squared distance.
    #[inline]
    pub(super) fn squared(self, axis: usize, gap: f64) -> f64 {
        if axis < self.numbers { gap * gap } else { (gap * gap).min(MISMATCH) }
    }
}

/// The column and the scale behind each coordinate, before the rotation.
#[derive(Debug, Clone)]
pub(super) struct Metric {
    axes: Vec<(usize, Scale)>,
    rotation: Rotation,
    pub(super) space: Space,
}

impl Metric {
    pub(super) fn new(data: &Dataset) -> Self {
        let columns = || data.features().columns().iter().enumerate();
        let numeric = columns().filter(|(_, column)| column.levels().is_none());
        let scale = |(j, column)| (j, standardize(data, column));
        let mut axes = parallel::map(numeric.collect(), 2 * data.rows(), scale);
        axes.retain(|(_, scale)| scale.inverse > 0.0);
        let numbers = axes.len();
        let mut rotation = Rotation::default();
        if numbers >= MANY_NUMBERS && data.rows() >= MANY_ROWS {
            let rows: Vec<usize> = data.sample().present_rows().collect();
            let point = |row: usize| {
                let value = |column: usize| data.features().columns()[column].values()[row];
                axes.iter().map(|&(column, scale)| scale.apply(value(column))).collect()
            };
            rotation = Rotation::new(thin(&rows, ROTATION_ROWS).into_iter().map(point).collect());
        }
        // Codes are spread out so that any two differ by more than the cap on their distance.
        let apart = Scale { centre: 0.0, inverse: MISMATCH };
        axes.extend(columns().filter_map(|(j, column)| column.levels().map(|_| (j, apart))));
        Self { space: Space { numbers, width: axes.len().max(1) }, axes, rotation }
    }

    /// One point after another.
    pub(super) fn points(&self, features: &Features) -> Vec<f64> {
        const BLOCK_ROWS: usize = 64;
        let width = self.space.width;
        let mut points = vec![0.0; features.rows() * width];
        let blocks = points.chunks_mut(BLOCK_ROWS * width).zip((0..).step_by(BLOCK_ROWS));
        parallel::map(blocks.collect(), 3 * BLOCK_ROWS * width, |(block, first)| {
            for (axis, &(column, scale)) in self.axes.iter().enumerate() {
                let values = &features.columns()[column].values()[first..];
                for (point, &value) in block.chunks_exact_mut(width).zip(values) {
                    point[axis] = scale.apply(value) + 0.0;
                }
            }
            self.rotation.apply(block, width);
        });
        points
    }
}

fn standardize(data: &Dataset, column: &Column) -> Scale {
    let values = scale::weighted_values(data, column);
    // Distances do not depend on the centre. A typical value keeps more of their digits than the
    // mean, which one wild cell can drag away.
    let mut some: Vec<f64> = values.iter().copied().step_by(values.len().div_ceil(31)).collect();
    some.sort_unstable_by(f64::total_cmp);
    Scale { centre: some[some.len() / 2], ..Scale::of(&values) }
}
