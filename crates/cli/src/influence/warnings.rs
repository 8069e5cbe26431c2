//! What limits the answer of `influence` for a numeric target.

use leverage::Verdict;

use super::regression::Regression;
use crate::study::Study;
use crate::wording::{counted, grouped};

pub(super) fn warnings(study: &Study, found: &Regression) -> Vec<String> {
    let mut warnings = Vec::new();
    let of_the_bags =
        |count: usize| format!("{} of the {}", grouped(count), counted(found.bags, "resample"));
    if let Some((ranks, all)) = found.ranks.as_ref().zip(found.coefficients.as_ref()) {
        if ranks.rank < all.names.len() {
            warnings.push(format!(
                "the {} columns have rank {} (some are constant, copied or too many for the rows), so the coefficients \
                 are the shortest of many that fit alike",
                all.names.len(),
                ranks.rank,
            ));
        }
        if ranks.deficient > 0 {
            warnings.push(format!(
                "{} are singular, as when a rare level is absent, and take the shortest solution",
                of_the_bags(ranks.deficient)
            ));
        }
        if ranks.saturated > 0 {
            warnings.push(format!(
                "{} have hardly more distinct rows than coefficients, and can amplify noise without bound; try --model ridge",
                of_the_bags(ranks.saturated),
            ));
        }
    }
    if found.never_out_of_bag > 0 {
        warnings.push(format!(
            "no out-of-bag prediction for {} that every resample holds",
            counted(found.never_out_of_bag, "row")
        ));
    }
    if study.design.groups.is_some() && !found.entries_where(Verdict::is_bad).is_empty() {
        warnings.push("verdicts judge each row by itself, so a group's shared error can make all its rows look bad".to_owned());
    }
    warnings
}
