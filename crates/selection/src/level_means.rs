//! The weighted means of all other columns in each level of one factor.

use std::hint::select_unpredictable;

use estimator::Features;
use faer::Mat;
use numeric::matrix::columns_mut;

use crate::design::Design;
use crate::units::{Scaling, Units};

/// The rows of each level but the reference. A level is named by its place among the factor's columns.
pub(crate) struct ByLevel<'a> {
    design: &'a Design,
    factor: usize,
    features: &'a Features,
    /// Each row with its level and its share.
    rows: Vec<(usize, usize, f64)>,
    /// The share of each level.
    pub(crate) totals: Vec<f64>,
    /// The largest share in each level, and its row.
    heaviest: Vec<(f64, usize)>,
}

impl<'a> ByLevel<'a> {
    /// `factor` is the index of a term, and `features` has one column per term.
    pub(crate) fn new(
        design: &'a Design,
        factor: usize,
        features: &'a Features,
        shares: &[f64],
        present: &[usize],
    ) -> Self {
        let (term, codes) = (&design.terms[factor], features.columns()[factor].values());
        let (mut totals, mut heaviest) =
            (vec![0.0; term.columns.len()], vec![(0.0, 0); term.columns.len()]);
        let mut rows = Vec::with_capacity(present.len());
        for &row in present {
            let (Some(level), share) = (term.offset_of(codes[row]), shares[row]) else { continue };
            rows.push((row, level, share));
            totals[level] += share;
            heaviest[level] =
                select_unpredictable(share > heaviest[level].0, (share, row), heaviest[level]);
        }
        Self { design, factor, features, rows, totals, heaviest }
    }

    /// A row for each level, and a column for each other column and then for the `target`.
    pub(crate) fn means(&self, scaling: &Scaling, target: &[f64]) -> Mat<f64> {
        let (design, levels) = (self.design, self.totals.len());
        let last = design.width() - levels;
        let mut means = Mat::zeros(levels, last + 1);
        design.intercept().for_each(|j| means.col_mut(j).fill(1.0));
        for (index, term) in
            design.terms.iter().enumerate().filter(|&(index, _)| index != self.factor)
        {
            let first = term.columns.start - if index > self.factor { levels } else { 0 };
            let values = self.features.columns()[index].values();
            if term.references.is_none() {
                self.write_means(values, scaling.terms[index], means.col_as_slice_mut(first));
                continue;
            }
            for &(row, level, share) in &self.rows {
                term.offset_of(values[row])
                    .into_iter()
                    .for_each(|j| means[(level, first + j)] += share);
            }
            columns_mut(means.subcols_mut(first, term.columns.len()))
                .for_each(|sums| self.divide(sums));
        }
        self.write_means(target, scaling.target, means.col_as_slice_mut(last));
        means
    }

    /// Summed about a value of its own, a number that is constant in a level stays exactly that.
    fn write_means(&self, values: &[f64], units: Units, out: &mut [f64]) {
        let origin =
            |&(share, row): &(f64, usize)| if share > 0.0 { units.apply(values[row]) } else { 0.0 };
        let origins: Vec<f64> = self.heaviest.iter().map(origin).collect();
        for &(row, level, share) in &self.rows {
            out[level] += share * (units.apply(values[row]) - origins[level]);
        }
        self.divide(out);
        numeric::vector::add(out, 1.0, &origins);
    }

    /// An absent level keeps its sum of zero.
    fn divide(&self, sums: &mut [f64]) {
        sums.iter_mut()
            .zip(&self.totals)
            .for_each(|(sum, &total)| *sum /= if total > 0.0 { total } else { 1.0 });
    }
}
