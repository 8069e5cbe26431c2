//! What to say when it may be the model that is wrong, and not the rows.

use leverage::{Method, Misfit, Verdicts};

use super::regression::Regression;
use crate::study::Study;
use crate::wording::{either, list, name};

pub(super) fn misfit(misfit: &Misfit) -> String {
    let along =
        |feature: &Option<String>| feature.as_deref().map_or("the fitted values".to_owned(), name);
    match misfit {
        Misfit::Curvature(feature) => format!("the residuals curve along {}", along(feature)),
        Misfit::UnequalNoise(feature) => {
            format!("the size of the noise changes with {}", along(feature))
        }
        Misfit::SkewedNoise => "the noise is skewed".to_owned(),
        Misfit::TiedTarget => "the target has only a few values".to_owned(),
        _ => "the noise has heavy tails".to_owned(),
    }
}

pub(super) fn paragraph(study: &Study, found: &Regression, verdicts: &Verdicts) -> Option<String> {
    let Some(first) = verdicts.misfits.first() else {
        return doubt(verdicts, &found.bad_entries());
    };
    let is_positive = study.design.dataset.target().values().iter().all(|&y| y > 0.0);
    let remedy = match first {
        Misfit::Curvature(_) if verdicts.method == Method::LeaveOneOut => {
            "Try a more flexible fit."
        }
        Misfit::Curvature(_) => "Try a higher --degree, or a more flexible model.",
        Misfit::UnequalNoise(_) if is_positive => "Try the logarithm of the target, or --weights.",
        Misfit::UnequalNoise(_) => "Try --weights.",
        Misfit::SkewedNoise if is_positive => "Try the logarithm of the target.",
        Misfit::TiedTarget => "If they are classes, list it in --categorical.",
        _ => "A robust fit suits such noise.",
    };
    let excused = found.excused_entries();
    let excused = match excused.len() {
        0 => String::new(),
        _ => format!(
            " That may explain {}, so {} not called bad. If {} out in a better model too, check {}.",
            found.names(study, &excused),
            either(&excused, "it is", "they are"),
            either(&excused, "it stands", "they stand"),
            either(&excused, "it", "them"),
        ),
    };
    let misfits = list(verdicts.misfits.iter().map(misfit), verdicts.misfits.len());
    Some(format!("Question the model before the data: {misfits}. {remedy}{excused}"))
}

fn doubt(verdicts: &Verdicts, bad: &[usize]) -> Option<String> {
    let (they_lie, them) = (either(bad, "It lies", "Some lie"), either(bad, "it", "them"));
    (!bad.is_empty() && !verdicts.bad_rows_stand_apart()).then(|| {
        format!("{they_lie} only a little beyond the rest, so skewed or unequal noise could explain {them} as well as an error.")
    })
}
