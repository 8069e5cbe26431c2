//! The centred and scaled counts Z, with a row per unit and a column per bag.
//!
//! Z d is each unit's influence on a prediction whose members deviate by d. Z is never held whole.

use estimator::parallel;
use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{BlockStructure, matmul as triangular_matmul};
use faer::{Accum, Mat, MatRef, Par};
use resample::Resamples;

use crate::resampling::unit_rows;

/// The units in one slab of Z.
const SLAB: usize = 256;
/// The Gram matrix is summed in this many parts, whatever the number of threads.
const GRAM_PARTS: usize = 2;
/// The parts of the Gram matrix take 64 MB with this many bags.
const SMALL_GRAM: usize = 2000;

pub(super) struct CountMatrix<'a> {
    resamples: &'a Resamples,
    units: Vec<Unit>,
    /// The lower triangle of ZᵀZ, where it is cheaper than a product with Z for each new row.
    gram: Option<Mat<f64>>,
    /// The diagonal of ZᵀZ.
    pub(super) diagonal: Vec<f64>,
    /// The largest eigenvalue of the covariance of a column of Z.
    pub(super) largest_eigenvalue: f64,
    smallest_eigenvalue: f64,
    /// The sum of the squares of those eigenvalues, over the square of the largest: about the
    /// number of units.
    pub(super) dimensions: f64,
}

struct Unit {
    row: usize,
    mean: f64,
    scale: f64,
}

#[derive(Clone, Default)]
struct Stratum {
    units: f64,
    total_mean: f64,
    total_variance: f64,
}

impl Stratum {
    /// The factor that turns a covariance with a count into an influence, and the eigenvalue that
    /// the covariance of the scaled counts then has.
    ///
    /// Exchangeable counts with a fixed sum have one non-zero eigenvalue λ. A covariance over λ is
    /// a slope, and a slope times the mean count is an influence, under every scheme.
    fn scale_and_eigenvalue(&self) -> (f64, f64) {
        let mean = self.total_mean / self.units;
        let lambda = self.total_variance / (self.units - 1.0);
        if self.units < 2.0 || lambda <= 1e-20 * mean * mean {
            return (0.0, 0.0);
        }
        let scale = (self.units / (self.units - 1.0)).sqrt() * mean / lambda;
        (scale, scale * scale * lambda)
    }
}

impl<'a> CountMatrix<'a> {
    /// Z for `resamples`, which has two bags or more.
    pub(super) fn new(resamples: &'a Resamples, groups: Option<&[u32]>) -> Self {
        let bags = resamples.bags() as f64;
        let rows = unit_rows(resamples.rows(), groups);
        let mut matrix = Self {
            resamples,
            units: rows.into_iter().map(|row| Unit { row, mean: 0.0, scale: 1.0 }).collect(),
            gram: None,
            diagonal: Vec::new(),
            largest_eigenvalue: 0.0,
            smallest_eigenvalue: 0.0,
            dimensions: 0.0,
        };

        let moments = matrix.map_slabs(1, |slab| {
            let (mut sums, mut squares) = (vec![0.0; slab.nrows()], vec![0.0; slab.nrows()]);
            let columns = || (0..slab.ncols()).map(|bag| slab.col_as_slice(bag));
            columns().for_each(|counts| sums.iter_mut().zip(counts).for_each(|(sum, w)| *sum += w));
            let means: Vec<f64> = sums.iter().map(|sum| sum / bags).collect();
            for counts in columns() {
                for ((square, count), mean) in squares.iter_mut().zip(counts).zip(&means) {
                    *square += (count - mean).powi(2);
                }
            }
            means.into_iter().zip(squares).collect::<Vec<_>>()
        });
        let stratum_of = |row: usize| resamples.strata().map_or(0, |strata| strata[row] as usize);
        let mut strata: Vec<Stratum> = Vec::new();
        for (unit, (mean, squares)) in matrix.units.iter_mut().zip(moments.into_iter().flatten()) {
            unit.mean = mean;
            strata.resize(strata.len().max(stratum_of(unit.row) + 1), Stratum::default());
            let stratum = &mut strata[stratum_of(unit.row)];
            stratum.units += 1.0;
            stratum.total_mean += mean;
            stratum.total_variance += squares / (bags - 1.0);
        }

        let scales: Vec<_> = strata.iter().map(Stratum::scale_and_eigenvalue).collect();
        matrix.units.iter_mut().for_each(|unit| unit.scale = scales[stratum_of(unit.row)].0);
        let largest = scales.iter().fold(0.0, |largest, scale| scale.1.max(largest));
        let dimensions = strata.iter().zip(&scales).map(|(stratum, (_, eigenvalue))| {
            (stratum.units - 1.0) * (eigenvalue / largest).powi(2)
        });
        matrix.dimensions = dimensions.sum();
        matrix.largest_eigenvalue = largest;
        let varying = scales.iter().map(|scale| scale.1).filter(|&eigenvalue| eigenvalue > 0.0);
        matrix.smallest_eigenvalue = varying.fold(largest, f64::min);
        matrix.diagonal = matrix.sum_over_slabs(resamples.bags(), 1, column_squares);
        matrix
    }

    pub(super) fn units(&self) -> usize {
        self.units.len()
    }

    /// Whether the strata, if any, are resampled so alike that one eigenvalue serves for all.
    pub(super) fn has_one_eigenvalue(&self) -> bool {
        self.smallest_eigenvalue >= 0.9 * self.largest_eigenvalue
    }

    /// Forms the Gram matrix if that is the cheaper way to answer for `new_rows` rows, and it takes
    /// little memory or no more than the counts do.
    pub(super) fn prepare_for(&mut self, new_rows: usize) {
        let (units, bags) = (self.units.len(), self.resamples.bags());
        let [n, b, m] = [units, bags, new_rows].map(|size| size as f64);
        let fits = bags <= SMALL_GRAM.max(units / (8 * GRAM_PARTS));
        if !fits || n * b + b * m >= 2.0 * n * m {
            return;
        }
        let parts: Vec<&[Unit]> = self.units.chunks(units.div_ceil(GRAM_PARTS)).collect();
        let grams = parallel::map(parts, units * bags / 50 * bags, |part| {
            let mut gram = Mat::zeros(bags, bags);
            for units in part.chunks(SLAB) {
                let slab = self.slab(units);
                let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
                let across = slab.transpose();
                triangular_matmul(
                    &mut gram,
                    lower,
                    Accum::Add,
                    across,
                    full,
                    &slab,
                    full,
                    1.0,
                    Par::Seq,
                );
            }
            gram
        });
        self.gram = grams.into_iter().reduce(|mut total, part| {
            total += part;
            total
        });
    }

    /// |Z d|² for each column d of `deviations`.
    pub(super) fn squared_norms(&self, deviations: MatRef<'_, f64>) -> Vec<f64> {
        let new_rows = deviations.ncols();
        let Some(gram) = &self.gram else {
            return self.sum_over_slabs(new_rows, 1 + new_rows / 20, |slab| {
                let mut influences = Mat::zeros(slab.nrows(), new_rows);
                matmul(&mut influences, Accum::Replace, slab, deviations, 1.0, Par::Seq);
                column_squares(&influences)
            });
        };
        let (lower, full) = (BlockStructure::StrictTriangularLower, BlockStructure::Rectangular);
        let mut below = Mat::zeros(gram.nrows(), new_rows);
        triangular_matmul(
            &mut below,
            full,
            Accum::Replace,
            gram,
            lower,
            deviations,
            full,
            2.0,
            Par::Seq,
        );
        let norm = |row: usize| {
            let terms = deviations.col(row).iter().zip(below.col_as_slice(row)).zip(&self.diagonal);
            terms.map(|((d, below), diagonal)| d * (below + diagonal * d)).sum()
        };
        (0..new_rows).map(norm).collect()
    }

    fn slab(&self, units: &[Unit]) -> Mat<f64> {
        let mut slab = Mat::zeros(units.len(), self.resamples.bags());
        let are_adjacent = units[units.len() - 1].row - units[0].row < units.len();
        for (bag, counts) in self.resamples.iter().enumerate() {
            let column = slab.col_as_slice_mut(bag);
            if are_adjacent {
                counts.copy_to(units[0].row, column);
            } else {
                column.iter_mut().zip(units).for_each(|(z, unit)| *z = counts.get(unit.row));
            }
            column.iter_mut().zip(units).for_each(|(z, unit)| *z = (*z - unit.mean) * unit.scale);
        }
        slab
    }

    /// `cell_cost` is the time that `task` takes for one cell of a slab, in nanoseconds.
    fn map_slabs<T: Send>(&self, cell_cost: usize, task: impl Fn(&Mat<f64>) -> T + Sync) -> Vec<T> {
        let cost = SLAB * self.resamples.bags() * cell_cost;
        parallel::map(self.units.chunks(SLAB).collect(), cost, |units| task(&self.slab(units)))
    }

    fn sum_over_slabs(
        &self,
        length: usize,
        cell_cost: usize,
        task: impl Fn(&Mat<f64>) -> Vec<f64> + Sync,
    ) -> Vec<f64> {
        let mut sums = vec![0.0; length];
        for part in self.map_slabs(cell_cost, task) {
            sums.iter_mut().zip(part).for_each(|(sum, more)| *sum += more);
        }
        sums
    }
}

fn column_squares(matrix: &Mat<f64>) -> Vec<f64> {
    matrix.col_iter().map(|column| column.squared_norm_l2()).collect()
}
