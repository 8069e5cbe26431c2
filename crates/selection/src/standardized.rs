//! One sample in the centred, scaled and weighted columns in which it is searched.

use std::borrow::Cow;

use estimator::{Error, Features, Sample};
use faer::Mat;
use numeric::vector::{sum_pairs, vectorized};

use crate::contrasts::Contrasts;
use crate::design::Design;
use crate::level_means::ByLevel;
use crate::units::{Scaling, Units};

pub(crate) struct Standardized<'a> {
    pub(crate) design: &'a Design,
    pub(crate) sample: Sample<'a>,
    /// One column per term.
    pub(crate) features: Cow<'a, Features>,
    pub(crate) scaling: Scaling,
    /// Each row's share of the loss weights.
    pub(crate) shares: Vec<f64>,
    /// The sum of the loss weights, by which the whole criterion is divided.
    pub(crate) total_weight: f64,
    /// The rows whose share is positive.
    pub(crate) present: Vec<usize>,
    /// If the design is condensed, and no subset can fit the sample exactly by its rank alone.
    pub(crate) contrasts: Option<Contrasts<'a>>,
}

impl<'a> Standardized<'a> {
    /// `sample` in its own units.
    pub(crate) fn new(design: &'a Design, sample: Sample<'a>) -> Result<Self, Error> {
        sample.check_regression("selection")?;
        let features = design.basis.expand(sample.features())?;
        Self::with_scaling(design, sample, features, |features, shares| {
            let units = |values| Units::new(values, shares, design.basis.has_intercept());
            let terms = features.columns().iter().map(|column| match column.levels() {
                Some(_) => Units::INDICATOR,
                None => units(column.values()),
            });
            Scaling { terms: terms.collect(), target: units(sample.target()) }
        })
    }

    /// The same rows with the counts of `sample`, still in our units.
    pub(crate) fn reweighted(&'a self, sample: Sample<'a>) -> Result<Self, Error> {
        let features = Cow::Borrowed(&*self.features);
        Self::with_scaling(self.design, sample, features, |_, _| self.scaling.clone())
    }

    fn with_scaling(
        design: &'a Design,
        sample: Sample<'a>,
        features: Cow<'a, Features>,
        scaling: impl FnOnce(&Features, &[f64]) -> Scaling,
    ) -> Result<Self, Error> {
        let mut shares = sample.loss_weights();
        let total_weight = sum_pairs(&shares, &shares, |weight, _| weight);
        if !total_weight.is_finite() {
            return Err(Error::Overflow { what: "the sum of the weights" });
        }
        let cells = shares.iter_mut();
        vectorized(
            #[inline(always)]
            move || cells.for_each(|share| *share /= total_weight),
        );

        // Written without a branch, which a resample's absences would defeat.
        let (mut present, mut found) = (vec![0; shares.len()], 0);
        for (row, &share) in shares.iter().enumerate() {
            present[found] = row;
            found += usize::from(share > 0.0);
        }
        present.truncate(found);

        let scaling = scaling(&features, &shares);
        let contrasts = design.condensed.as_ref().and_then(|condensed| {
            let by_level = ByLevel::new(design, condensed.term, &features, &shares, &present);
            // Indicators run out of rows at the rank, where contrasts would leave rounding to fit.
            let spare_rows =
                present.len() - by_level.totals.iter().filter(|&&total| total > 0.0).count();
            let means = || by_level.means(&scaling, sample.target());
            (spare_rows >= condensed.columns().len())
                .then(|| Contrasts::new(condensed, &by_level.totals, means()))
        });
        Ok(Self { design, sample, features, scaling, shares, total_weight, present, contrasts })
    }

    /// The design whose columns a search works on.
    pub(crate) fn searched(&self) -> &'a Design {
        self.contrasts.as_ref().map_or(self.design, |contrasts| &contrasts.condensed.design)
    }

    /// How many of those are the same in every resample: all but the contrasts.
    pub(crate) fn shared_width(&self) -> usize {
        self.searched().width()
            - self.contrasts.as_ref().map_or(0, |own| own.condensed.columns().len())
    }

    /// For each of `rows`, which column of the factor at `index` stands for its level: one past the
    /// last for the reference.
    fn levels(&self, index: usize, rows: &[usize]) -> Vec<usize> {
        let (term, values) = (&self.design.terms[index], self.features.columns()[index].values());
        rows.iter().map(|&row| term.offset_of(values[row]).unwrap_or(term.columns.len())).collect()
    }

    fn roots(&self, rows: &[usize]) -> Vec<f64> {
        // Apart from the lookups, the roots are vector code.
        let mut roots: Vec<f64> = rows.iter().map(|&row| self.shares[row]).collect();
        vectorized(
            #[inline(always)]
            || roots.iter_mut().for_each(|share| *share = share.sqrt()),
        );
        roots
    }

    /// A [`block`](Self::block) of rows that are each edited alone, and have their whole leverage.
    pub(crate) fn block_to_edit(&self, rows: &[usize]) -> Mat<f64> {
        let mut block = self.block(rows);
        if let Some(contrasts) = &self.contrasts {
            let levels = self.levels(contrasts.condensed.term, rows);
            contrasts.write_leftovers(&levels, &self.roots(rows), &mut block);
        }
        block
    }

    /// The searched columns and then the target at `rows`, each row times the root of its share.
    pub(crate) fn block(&self, rows: &[usize]) -> Mat<f64> {
        let (design, roots) = (self.searched(), self.roots(rows));
        let gather = |values: &[f64], units: Units, out: &mut [f64]| {
            for ((out, &row), root) in out.iter_mut().zip(rows).zip(&roots) {
                *out = root * units.apply(values[row]);
            }
        };
        let target = design.width();
        let mut block = Mat::zeros(rows.len(), target + 1);
        design.intercept().for_each(|j| block.col_as_slice_mut(j).copy_from_slice(&roots));
        for (index, (term, column)) in design.terms.iter().zip(self.features.columns()).enumerate()
        {
            let first = term.columns.start;
            if term.references.is_none() {
                gather(column.values(), self.scaling.terms[index], block.col_as_slice_mut(first));
                continue;
            }
            let levels = self.levels(index, rows);
            if let Some(contrasts) =
                self.contrasts.as_ref().filter(|all| all.condensed.term == index)
            {
                contrasts.write(&levels, &roots, &mut block);
                continue;
            }
            for (place, level) in
                levels.into_iter().enumerate().filter(|row| row.1 < term.columns.len())
            {
                block[(place, first + level)] = roots[place];
            }
        }
        gather(self.sample.target(), self.scaling.target, block.col_as_slice_mut(target));
        block
    }
}
