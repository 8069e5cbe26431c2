//! Some terms with their coefficients.

use estimator::{Column, Dataset, Error, Features};
use smoothers::{Linear, LinearOptions};

use crate::design::{Design, Term};
use crate::search::{Phase, Search};
use crate::standardized::Standardized;
use crate::units::Scaling;

#[derive(Debug, Clone, Default)]
pub(crate) struct Subset {
    /// In order of entry.
    pub(crate) terms: Vec<usize>,
    /// The standardized constant, and the standardized coefficients of one term after another.
    constant: f64,
    slopes: Vec<f64>,
}

impl Subset {
    /// The fit of the terms that `search` now holds.
    pub(crate) fn new(search: &Search<'_>, data: &Standardized<'_>) -> Result<Self, Error> {
        let design = data.design;
        let lacks_a_level = (data.contrasts.iter())
            .any(|all| all.lacks_a_level() && search.terms.contains(&all.condensed.term));
        let is_determined = search.aliased().is_empty() && !lacks_a_level;
        let all = if design.penalty_roots.is_some() || is_determined {
            let mut all = search.qr.coefficients();
            data.contrasts.iter().for_each(|contrasts| contrasts.expand(&mut all));
            all
        } else {
            shortest_solution(&search.terms, data)?
        };
        let mut slopes = Vec::with_capacity(search.qr.entered().len());
        for &term in &search.terms {
            slopes.extend(design.terms[term].columns.clone().map(|column| all[column]));
        }
        let constant = if design.basis.has_intercept() { all[0] } else { 0.0 };
        Ok(Self { terms: search.terms.clone(), constant, slopes })
    }

    /// Runs `search`, and gives its result for each size from 0. Sizes that it does not pass
    /// through are empty, and the list ends early at the rank.
    pub(crate) fn path(
        mut search: Search<'_>,
        data: &Standardized<'_>,
    ) -> Result<Vec<Self>, Error> {
        let mut path = Vec::new();
        loop {
            if !matches!(search.phase, Phase::Reviewing { .. }) {
                let size = search.terms.len();
                path.resize_with(path.len().max(size + 1), Self::default);
                path[size] = Self::new(&search, data)?;
            }
            if !search.step() {
                return Ok(path);
            }
        }
    }

    fn by_term<'a>(&'a self, design: &'a Design) -> impl Iterator<Item = (usize, &'a [f64])> {
        let mut rest = self.slopes.as_slice();
        self.terms.iter().map_while(move |&term| {
            Some((term, rest.split_off(..design.terms[term].columns.len())?))
        })
    }

    /// One coefficient per column of the design, in the units of the data.
    pub(crate) fn coefficients(&self, design: &Design, scaling: &Scaling) -> Vec<f64> {
        let mut coefficients = vec![0.0; design.width()];
        let unit = scaling.target.scale.recip();
        let mut constant = self.constant;
        for (term, slopes) in self.by_term(design) {
            let units = scaling.terms[term];
            for (column, slope) in design.terms[term].columns.clone().zip(slopes) {
                coefficients[column] = slope * units.scale * unit;
                constant -= slope * (units.centre * units.scale);
            }
        }
        coefficients[design.intercept()].fill(constant * unit + scaling.target.centre);
        coefficients
    }

    /// Predicts from centred columns, so that an offset costs no digits. `features` has one column
    /// per term.
    pub(crate) fn predict(
        &self,
        design: &Design,
        scaling: &Scaling,
        features: &Features,
    ) -> Vec<f64> {
        let mut sums = vec![self.constant; features.rows()];
        for (index, slopes) in self.by_term(design) {
            let (term, units) = (&design.terms[index], scaling.terms[index]);
            let cells = sums.iter_mut().zip(features.columns()[index].values());
            if term.references.is_some() {
                cells.for_each(|(sum, &x)| *sum += term.offset_of(x).map_or(0.0, |j| slopes[j]));
            } else {
                let slope = slopes[0];
                cells.for_each(|(sum, &x)| *sum += slope * units.apply(x));
            }
        }
        let unit = scaling.target.scale.recip();
        sums.iter_mut().for_each(|sum| *sum = *sum * unit + scaling.target.centre);
        sums
    }
}

/// The standardized coefficient of every column when the rows do not fix them, as with an absent
/// level. [`Linear`] settles that, so a selected model is the linear model of its terms.
fn shortest_solution(terms: &[usize], data: &Standardized<'_>) -> Result<Vec<f64>, Error> {
    let (design, rows) = (data.design, &data.present);
    let at_rows =
        |value: &dyn Fn(usize) -> f64| -> Vec<f64> { rows.iter().map(|&row| value(row)).collect() };
    let mut terms = terms.to_vec();
    terms.sort_unstable();
    // With nothing that spans the constant, `Linear` would give a reference level a column.
    let spans_constant = design.basis.has_intercept()
        || terms.iter().any(|&term| design.terms[term].references == Some(0));

    let mut features = Vec::new();
    for &index in &terms {
        let (term, column): (&Term, _) = (&design.terms[index], &data.features.columns()[index]);
        let x = column.values();
        if term.references.is_none() {
            let units = data.scaling.terms[index];
            features.push(Column::numeric(&term.name, at_rows(&|row| units.apply(x[row])))?);
        } else if spans_constant {
            features.push(column.select_rows(rows)?);
        } else {
            for offset in 0..term.columns.len() {
                let indicator = at_rows(&|row| f64::from(term.offset_of(x[row]) == Some(offset)));
                features.push(Column::numeric(&term.name, indicator)?);
            }
        }
    }
    let target = at_rows(&|row| data.scaling.target.apply(data.sample.target()[row]));
    let chosen = Dataset::new(Features::new(rows.len(), features)?, Column::numeric("y", target)?)?
        .with_weights(at_rows(&|row| data.shares[row]))?;
    let options = LinearOptions { intercept: design.basis.has_intercept(), ..Default::default() };
    let solution = Linear::new(&chosen, options)?.solve(chosen.sample())?.model().coefficients();

    let mut all = vec![0.0; design.width()];
    let columns = terms.iter().flat_map(|&term| design.terms[term].columns.clone());
    design.intercept().chain(columns).zip(solution).for_each(|(j, value)| all[j] = value);
    Ok(all)
}
