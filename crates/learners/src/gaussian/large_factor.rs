//! The pseudo-inverse of the within-class matrix, at a cost that is linear in the last factor's levels.
//!
//! With indicators of length 1, that factor's block is the identity less one term for each class.
//! So the matrix is the identity outside a small subspace, and only that is decomposed.

use faer::{Mat, MatRef};
use numeric::matrix::{add_product, orthonormal_basis, product, symmetric_eigen, take_out};

use super::moments::Moments;
use super::pseudo_inverse::COLLINEAR;
use super::within::scaled_products;

/// With fewer levels, decomposing the whole matrix is as fast.
const FEWEST_LEVELS: usize = 24;
/// A direction with a smaller eigenvalue is the same one however the indicators are scaled.
const CLEARLY_NULL: f64 = 1e-11;

/// As [`within::solve`](super::within::solve). `None` if no factor is large, or a direction that is
/// ignored is not clearly null.
pub(super) fn solve(
    moments: &Moments<'_>,
    scales: &[f64],
    right: MatRef<'_, f64>,
) -> Option<Mat<f64>> {
    let (factor, totals) = (moments.factors.last()?, &moments.classes.totals);
    let (levels, others, classes) = (factor.levels, scales.len() - factor.levels, totals.len());
    if levels < FEWEST_LEVELS.max(3 * (others + classes) / 2) {
        return None;
    }
    let table = MatRef::from_column_major_slice(&factor.table, levels, classes);
    // What takes each column from its length about the class means to its uncentred length.
    let shrink = |j: usize| match j.checked_sub(others) {
        Some(level) if scales[j] > 0.0 => (scales[j] * table.row(level).sum().sqrt()).recip(),
        _ => 1.0,
    };
    let shrinks: Vec<f64> = (0..scales.len()).map(shrink).collect();
    let unit_scales: Vec<f64> = scales.iter().zip(&shrinks).map(|(a, b)| a * b).collect();

    let products = scaled_products(moments, &unit_scales, others);
    let of_class = |level: usize, class: usize| {
        unit_scales[others + level] * table[(level, class)]
            / totals[class].max(f64::MIN_POSITIVE).sqrt()
    };
    let spanning =
        faer::concat![[products.get(others.., ..), Mat::from_fn(levels, classes, of_class)]];
    let basis = orthonormal_basis(spanning.as_ref());
    let along = product(basis.transpose(), spanning.as_ref());
    let (crossed, explained) = along.split_at_col(others);
    let mut small = Mat::identity(others + basis.ncols(), others + basis.ncols());
    small.subcols_mut(0, others).copy_from(faer::concat![[products.get(..others, ..)], [crossed]]);
    add_product(small.get_mut(others.., others..), explained, explained.transpose(), -1.0);

    let (values, vectors) = symmetric_eigen(small.as_ref())?;
    let vectors = faer::concat![
        [vectors.get(..others, ..)],
        [product(basis.as_ref(), vectors.get(others.., ..))]
    ];
    let vectors =
        Mat::from_fn(vectors.nrows(), vectors.ncols(), |j, k| shrinks[j] * vectors[(j, k)]);
    let least_shrink = shrinks.iter().copied().fold(1.0, f64::min);
    let ignored = values.iter().take_while(|&&value| value <= COLLINEAR).count();
    if values.iter().take(ignored).any(|value| value.abs() > CLEARLY_NULL * least_shrink.powi(2)) {
        return None;
    }

    // Between two projections off the null space, any generalized inverse is the pseudo-inverse.
    let null = orthonormal_basis(vectors.subcols(0, ignored));
    let mut right = right.to_owned();
    take_out(null.as_ref(), &mut right);
    let mut rotated = product(vectors.transpose(), right.as_ref());
    for (k, mut row) in rotated.row_iter_mut().enumerate() {
        row *= if k < ignored { -1.0 } else { values[k].recip() - 1.0 };
    }
    let mut solved =
        Mat::from_fn(right.nrows(), right.ncols(), |j, k| shrinks[j].powi(2) * right[(j, k)]);
    add_product(solved.as_mut(), vectors.as_ref(), rotated.as_ref(), 1.0);
    take_out(null.as_ref(), &mut solved);
    Some(solved)
}

#[cfg(test)]
mod tests {
    use estimator::{Column, Dataset, Features, Seed};
    use rand::RngExt;

    use super::super::moments::Setup;
    use super::super::within;
    use super::*;

    /// Towns with their regions, a number that is constant in each, and one class in only two.
    fn towns(rng: &mut impl RngExt, rows: usize, is_tangled: bool) -> Dataset {
        let towns: Vec<u32> = (0..rows).map(|_| rng.random_range(0..60)).collect();
        let factor = |name: &str, codes: Vec<u32>, levels: u32| {
            Column::categorical(name, &codes, (0..levels).map(|code| code.to_string()).collect())
                .unwrap()
        };
        let class = |&town: &u32| if is_tangled && town < 2 { 3 } else { rng.random_range(0..3) };
        let target = factor("y", towns.iter().map(class).collect(), 5);
        let noise =
            Vec::from_iter(towns.iter().map(|&town| rng.random::<f64>() + f64::from(town % 7)));
        let mut columns =
            vec![factor("town", towns.clone(), 63), Column::numeric("x", noise).unwrap()];
        if is_tangled {
            let heights = Vec::from_iter(towns.iter().map(|&town| f64::from(town).sin()));
            columns.push(Column::numeric("height", heights).unwrap());
            columns.push(factor("region", towns.iter().map(|town| town % 4).collect(), 4));
        }
        let weights = Vec::from_iter((0..rows).map(|_| rng.random_range(0.1..3.0)));
        Dataset::new(Features::new(rows, columns).unwrap(), target)
            .unwrap()
            .with_weights(weights)
            .unwrap()
    }

    #[test]
    fn the_small_subspace_gives_the_whole_pseudo_inverse() {
        let mut rng = Seed(1).rng();
        for case in 0..30 {
            let data = towns(&mut rng, [50, 120, 900][case % 3], case % 2 == 0);
            let moments = Setup::new(&data, "LDA").unwrap().moments(data.sample()).unwrap();
            let scales: Vec<f64> = moments.spreads().iter().map(|spread| spread.scale()).collect();
            let right = Mat::from_fn(scales.len(), 2, |j, _| {
                f64::from(scales[j] > 0.0) * rng.random::<f64>()
            });
            let found = solve(&moments, &scales, right.as_ref()).unwrap();
            let expected = within::solve(&moments, &scales, right.as_ref()).unwrap();
            let gap = (&found - &expected).norm_max() / expected.norm_max();
            assert!(gap < 1e-10, "case {case}: {gap}");
        }
    }
}
