//! QR with column pivoting, down to the rank.
//!
//! faer updates the columns' norms by subtraction, which cannot order those below 1e-8. A column with
//! a large offset is that short and still counts, so here the norms are summed afresh at each step.

use faer::{Mat, MatRef};
use numeric::vector::{self, sum_pairs, vectorized};

/// A column is dependent if it is nearer to the others than this share of its uncentred norm.
/// Copied columns leave about 1e-15, and the smallest true pivot of NIST's Filip is 6e-10.
pub(super) const RANK_CUT: f64 = 1e-12;

pub(super) struct Pivoted {
    /// As many combinations of the rows as their rank, with the columns where they were.
    pub(super) rows: Mat<f64>,
    /// The candidates. The first `rows.nrows()` of them make an upper triangle.
    pub(super) order: Vec<usize>,
}

impl Pivoted {
    /// Pivots on the `candidates` among the columns of `rows`, each measured by its entry of `norms`.
    /// Other columns, such as the target, are only carried along.
    pub(super) fn new(rows: MatRef<'_, f64>, mut candidates: Vec<usize>, norms: &[f64]) -> Self {
        let (mut rows, mut rank) = (rows.to_owned(), 0);
        // A column with no norm is all zeros.
        let units: Vec<f64> = (0..rows.ncols())
            .map(|j| norms.get(j).copied().filter(|&norm| norm > 0.0).unwrap_or(1.0))
            .collect();
        rows.col_iter_mut()
            .zip(&units)
            .for_each(|(column, unit)| column.iter_mut().for_each(|x| *x /= unit));
        let mut unreduced: Vec<usize> = (0..rows.ncols()).collect();
        vectorized(
            #[inline(always)]
            || {
                while rank < rows.nrows() {
                    let (mut longest, mut length) = (rank, 0.0);
                    for (place, &j) in candidates.iter().enumerate().skip(rank) {
                        let rest = &rows.col_as_slice(j)[rank..];
                        let own = sum_pairs(rest, rest, |a, b| a * b).sqrt();
                        if own > length {
                            (longest, length) = (place, own);
                        }
                    }
                    if length <= RANK_CUT {
                        break;
                    }
                    candidates.swap(rank, longest);
                    unreduced.retain(|&j| j != candidates[rank]);
                    reflect(&mut rows, (rank, candidates[rank]), length, &unreduced);
                    rank += 1;
                }
            },
        );
        let rows = Mat::from_fn(rank, rows.ncols(), |i, j| rows[(i, j)] * units[j]);
        Self { rows, order: candidates }
    }

    /// The same with every column that has an entry of `norms` as a candidate.
    pub(super) fn of_all(rows: MatRef<'_, f64>, norms: &[f64]) -> Self {
        Self::new(rows, (0..norms.len()).collect(), norms)
    }
}

/// Clears a column below its pivot, from which on it has this `length`, and turns the `others` alike.
#[inline(always)]
fn reflect(rows: &mut Mat<f64>, (row, column): (usize, usize), length: f64, others: &[usize]) {
    let pivot = &mut rows.col_as_slice_mut(column)[row..];
    let (mut normal, length) = (pivot.to_vec(), length.copysign(pivot[0]));
    pivot.fill(0.0);
    pivot[0] = -length;
    normal[0] += length;
    for &j in others {
        let rest = &mut rows.col_as_slice_mut(j)[row..];
        let along = sum_pairs(&normal, rest, |a, b| a * b);
        vector::add(rest, -along / (length * normal[0]), &normal);
    }
}
