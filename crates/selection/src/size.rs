//! The choice of a size by cross-validation.

use std::collections::BTreeSet;

use estimator::{Error, Sample, parallel};
use faer::Col;
use resample::{Plan, Scheme};

use crate::design::Design;
use crate::moves::first_best;
use crate::options::{Method, SelectionOptions};
use crate::reduce::reduce;
use crate::search::Search;
use crate::standardized::Standardized;
use crate::subset::Subset;

const FOLDS: usize = 10;

/// The smallest size with the least held-out weighted squared error. Each fold searches afresh.
pub(crate) fn choose_size(
    design: &Design,
    sample: Sample<'_>,
    options: SelectionOptions<'_>,
) -> Result<usize, Error> {
    if design.terms.len() == 1 {
        return Ok(1);
    }
    let whole = Standardized::new(design, sample)?;
    let rows = &whole.present;
    let groups: Option<Vec<u32>> = options.groups.map(|all| rows.iter().map(|&r| all[r]).collect());
    let units = groups.as_ref().map_or(rows.len(), |all| BTreeSet::from_iter(all).len());
    if units < 2 {
        let needs = "a size, or at least two rows or groups to choose one".to_owned();
        return Err(Error::Unsuitable { method: "selection", needs });
    }
    let (scheme, bags, groups) = (Scheme::KFold, FOLDS.min(units), groups.as_deref());
    let folds = Plan { scheme, bags, groups, seed: options.seed, ..Plan::default() };
    let folds: Vec<Vec<bool>> =
        folds.draw(rows.len())?.iter().map(|c| c.iter().map(|n| n > 0.0).collect()).collect();

    // With as many terms as rows the path ends in interpolation, and its far half is not searched.
    let terms = design.terms.len();
    let largest = if terms < rows.len() { terms } else { rows.len() / 2 };
    let errors_of_fold = |fold: usize| {
        let (mut counts, mut held_out) = (vec![0.0; sample.rows()], Vec::new());
        for (&row, &is_kept) in rows.iter().zip(&folds[fold]) {
            if is_kept { counts[row] = 1.0 } else { held_out.push(row) }
        }
        let training = Standardized::new(design, sample.with_counts(&counts)?)?;
        let end = if options.method == Method::Backward { 1 } else { largest };
        let search = Search::new(training.searched(), reduce(&training)?, options.method, end);
        let path = Subset::path(search, &training)?;
        let features = whole.features.select_rows(&held_out)?;
        let error = |size: usize| {
            let predicted =
                path[size.min(path.len() - 1)].predict(design, &training.scaling, &features);
            weighted_length(&whole, &held_out, |k, response| response - predicted[k])
        };
        Ok::<Vec<f64>, Error>((1..=largest).map(error).collect())
    };

    let mut scores = vec![0.0_f64; largest];
    parallel::try_for_each(bags, parallel::fit_cost(sample), errors_of_fold, |errors| {
        scores.iter_mut().zip(errors).for_each(|(score, error)| *score = -score.hypot(error));
    })?;
    let length = weighted_length(&whole, rows, |_, y| y - whole.scaling.target.centre);
    Ok(1 + first_best(&scores, length))
}

/// The weighted length of `residual`, a function of the place in `rows` and of the response.
fn weighted_length(
    data: &Standardized<'_>,
    rows: &[usize],
    residual: impl Fn(usize, f64) -> f64,
) -> f64 {
    let weighted =
        |k: usize| data.shares[rows[k]].sqrt() * residual(k, data.sample.target()[rows[k]]);
    Col::from_fn(rows.len(), weighted).norm_l2()
}
