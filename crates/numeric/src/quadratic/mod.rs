//! Gram matrices and quadratic forms of listed rows, read where they lie.
//!
//! A library's matrix product needs its rows side by side, and a hundred or so of them to repay a
//! call. Bagging asks for thousands of products over a few dozen scattered rows each.

mod forms;
mod gram;
mod groups;
mod rows;
mod triangle;

pub use rows::{Listed, RowMatrix};
pub use triangle::{LowerTriangle, packed_length, pairs, unpack};

#[cfg(test)]
mod tests {
    use pulp::Arch;

    use super::*;

    /// Every instruction set that this processor can run.
    fn all_archs() -> Vec<Arch> {
        #[cfg(target_arch = "x86_64")]
        let narrower = pulp::x86::V3::try_new().map(Arch::V3);
        #[cfg(not(target_arch = "x86_64"))]
        let narrower = None;
        [Arch::new(), Arch::Scalar].into_iter().chain(narrower).collect()
    }

    /// Small whole numbers, so that every order of summing gives the same result.
    fn whole(index: usize) -> f64 {
        (index * index % 23) as f64 - 9.0
    }

    #[test]
    fn the_kernels_equal_plain_sums_at_every_side() {
        let listed: Vec<u32> = (0..150).map(|index| index * 37 % 90).collect();
        let weights: Vec<f64> = (0..listed.len()).map(|entry| whole(entry).powi(2)).collect();
        for (arch, side) in
            all_archs().into_iter().flat_map(|arch| (0..=57).map(move |side| (arch, side)))
        {
            // A column past the triangle's side must not be counted.
            let mut matrix = RowMatrix::zeros(100, side + 1);
            for row in 0..100 {
                matrix.row_mut(row).iter_mut().zip(row * 7..).for_each(|(x, at)| *x = whole(at));
            }
            let (entries, rows) = (side % 5..140, matrix.listed(10, &listed));
            let x = |entry: usize| matrix.row(10 + listed[entry] as usize);

            let mut triangle = LowerTriangle::zeros_for(arch, side);
            let rows = rows.part(entries.clone());
            triangle.add_gram(rows);
            triangle.add_weighted_gram(rows, &weights[entries.clone()], &mut Default::default());
            let mut packed = vec![0.0; packed_length(side)];
            triangle.add_to_packed(&mut packed);
            let cell = |(j, k): (usize, usize)| {
                entries.clone().map(|at| (1.0 + weights[at]) * x(at)[j] * x(at)[k]).sum()
            };
            assert_eq!(packed, pairs(side).map(cell).collect::<Vec<f64>>(), "{arch:?}, {side}");

            let (mut triangle, mut sums) = (LowerTriangle::zeros_for(arch, side), vec![1.0; 90]);
            triangle.set_packed(&packed);
            triangle.add_forms(rows, None, &mut sums);
            triangle.add_forms(rows, Some(&weights[entries.clone()]), &mut sums);
            let mut expected = vec![1.0; 90];
            for at in entries.clone() {
                let terms = pairs(side).zip(&packed).map(|((j, k), l)| l * x(at)[j] * x(at)[k]);
                expected[listed[at] as usize] += (1.0 + weights[at]) * terms.sum::<f64>();
            }
            assert_eq!(sums, expected, "{arch:?}, {side}");
        }
    }

    #[test]
    fn rows_give_their_products_and_sums() {
        let mut matrix = RowMatrix::zeros(3, 9);
        (0..3).for_each(|row| matrix.row_mut(row).fill(row as f64));
        let (mut out, mut sums) = ([0.0; 2], [1.0; 9]);
        matrix.write_products(1, &[2.0; 9], &mut out);
        assert_eq!(out, [18.0, 36.0]);
        matrix.write_squared_norms(&mut out);
        assert_eq!(out, [0.0, 9.0]);
        matrix.listed(0, &[2, 1, 2]).add_weighted_sum(&[7.0, 5.0, 3.0], &mut sums);
        assert_eq!(sums, [18.0; 9]);
    }
}
