//! What the numbers of `influence` mean for this data, in plain words.

use leverage::{Correction, Method, Misfit, Verdict, Verdicts};

use super::regression::{Coefficients, Regression};
use crate::study::Study;
use crate::wording::{counted, grouped, list, name, number, percent, row_names};

/// The first paragraph is the headline.
pub(super) fn conclusion(study: &Study, found: &Regression) -> Vec<String> {
    let mut paragraphs = Vec::new();
    match &found.verdicts {
        Some(verdicts) => {
            let bad = found.bad_entries();
            paragraphs.push(headline(study, found, verdicts, &bad));
            paragraphs.extend(poor_model(verdicts).or_else(|| doubt(verdicts, &bad)));
            paragraphs.extend(
                found
                    .correction
                    .as_ref()
                    .map(|correction| without_bad_rows(study, found, correction)),
            );
            paragraphs.extend(bagging_and_bad_rows(found, &bad));
            paragraphs.extend(strongest_pull(study, found).filter(|_| bad.is_empty()));
            paragraphs.extend(good_rows(study, found, bad.is_empty()));
        }
        None => paragraphs.push(format!(
            "Only {} analysed, and verdicts need all of them.",
            counted(found.influence.rows.len(), "row")
                + if found.influence.rows.len() == 1 { " was" } else { " were" },
        )),
    }
    paragraphs.extend(found.selected.as_ref().map(|terms| match terms.len() {
        0 => "No term was selected.".to_owned(),
        _ => format!("Selected: {}.", list(terms.iter().map(|term| name(term)), 12)),
    }));
    paragraphs.extend(equalization(found));
    paragraphs.extend(found.verdicts.as_ref().and_then(blind_spot));
    paragraphs
}

fn names(study: &Study, found: &Regression, entries: &[usize]) -> String {
    row_names(
        study.source(),
        &entries.iter().map(|&entry| found.influence.rows[entry]).collect::<Vec<_>>(),
    )
}

/// The word for one thing, or that for several.
fn either<'a>(things: &[usize], one: &'a str, several: &'a str) -> &'a str {
    if things.len() == 1 { one } else { several }
}

fn headline(study: &Study, found: &Regression, verdicts: &Verdicts, bad: &[usize]) -> String {
    let is_all = found.influence.rows.len() == study.design.dataset.rows();
    if verdicts.score_cut.is_none() {
        "There are too few rows beyond the model's needs to tell good ones from bad.".to_owned()
    } else if !bad.is_empty() {
        let (rows, their) = (names(study, found, bad), either(bad, "Its", "Their"));
        format!("Check {rows}. {their} {} does not fit the other rows.", study.target_name())
    } else if !verdicts.misfits.is_empty() {
        "The model fits poorly, and no single row is to blame.".to_owned()
    } else {
        format!("No {}row looks wrong.", if is_all { "" } else { "chosen " })
    }
}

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

fn poor_model(verdicts: &Verdicts) -> Option<String> {
    let remedy = match verdicts.misfits.first()? {
        Misfit::Curvature(_) => "Try --degree 2, or a more flexible model.",
        Misfit::UnequalNoise(_) => "Try the logarithm of the target, or --weights.",
        Misfit::SkewedNoise => "Try the logarithm of the target.",
        Misfit::TiedTarget => "If they are classes, list it in --categorical.",
        _ => "A robust fit suits such noise.",
    };
    let excused = match verdicts.excused {
        0 => String::new(),
        rows => format!(
            " That explains {} which would otherwise look wrong.",
            counted(rows, "large residual")
        ),
    };
    let misfits = list(verdicts.misfits.iter().map(misfit), verdicts.misfits.len());
    Some(format!("Question the model before the data: {misfits}.{excused} {remedy}"))
}

fn doubt(verdicts: &Verdicts, bad: &[usize]) -> Option<String> {
    let (they_lie, them) = (either(bad, "It lies", "Some lie"), either(bad, "it", "them"));
    (!bad.is_empty() && !verdicts.bad_rows_stand_apart()).then(|| {
        format!("{they_lie} only a little beyond the rest, so skewed or unequal noise could explain {them} as well as an error.")
    })
}

fn without_bad_rows(study: &Study, found: &Regression, correction: &Correction) -> String {
    let mut sentence = String::new();
    if let Some(Coefficients { names, plain, .. }) = &found.coefficients {
        let is_slope = |&&j: &&usize| names[j] != "(intercept)" || names.len() == 1;
        let moved = |&j: &usize| {
            format!(
                "{} from {} to {}",
                name(&names[j]),
                number(plain[j]),
                number(correction.coefficients[j])
            )
        };
        let moves: Vec<String> =
            correction.most_moved.iter().filter(is_slope).take(3).map(moved).collect();
        sentence =
            format!("Dropping the bad rows moves the coefficient of {}.", list(moves.iter(), 3));
    }
    if !correction.left_alone.is_empty() {
        let rows = row_names(study.source(), &correction.left_alone);
        sentence +=
            &format!(" It leaves {rows} alone in a level, so the error could as well lie there.");
    }
    sentence
}

fn bagging_and_bad_rows(found: &Regression, bad: &[usize]) -> Option<String> {
    let kept = found.influence.share_kept(bad)?;
    let (them, they_keep) = (either(bad, "it", "them"), either(bad, "it keeps", "they keep"));
    let undone = found.correction.as_ref().and_then(|correction| correction.undone_by_bagging);
    let effect = if kept < 0.8 { "only partly tames" } else { "does not tame" };
    let distance = undone.map_or(String::new(), |share| match share {
        ..0.005 => format!(" The bagged fit comes no nearer to the fit without {them}."),
        _ => {
            format!(" The bagged fit goes {} of the way to the fit without {them}.", percent(share))
        }
    });
    let remedy = if found.correction.is_some() {
        "a robust fit is the better tool"
    } else {
        "drop or correct the data"
    };
    Some(format!(
        "Bagging {effect} {them}: {they_keep} {} of {} leverage (an isolated row keeps about 63%, a pair 86%, a large \
         cluster all of it).{distance} If {} wrong, {remedy}.",
        percent(kept),
        either(bad, "its", "their"),
        either(bad, "it is", "they are"),
    ))
}

fn strongest_pull(study: &Study, found: &Regression) -> Option<String> {
    let distances = &found.deletion.as_ref()?.cooks_distance;
    let defined = found.influence.rows.iter().filter_map(|&row| Some((row, distances[row]?)));
    let (row, distance) = defined.max_by(|a, b| a.1.total_cmp(&b.1))?;
    let row = row_names(study.source(), &[row]);
    Some(format!("The fit depends most on {row}, whose Cook's distance is {}.", number(distance)))
}

fn good_rows(study: &Study, found: &Regression, none_is_bad: bool) -> Option<String> {
    let (checked, unchecked): (Vec<usize>, Vec<usize>) =
        found.good_entries().into_iter().partition(|&entry| found.score(entry).is_some());
    let mut sentences = Vec::new();
    // Under a poor model, agreeing with the rest means little.
    let fits = found.verdicts.as_ref().is_some_and(|verdicts| verdicts.misfits.is_empty());
    if let Some(kept) = found.influence.share_kept(&checked).filter(|_| fits) {
        // In an unstable model, high leverage is luck and not information.
        let is_loss = none_is_bad && study.model.kind.is_smoother();
        let loss = if is_loss { ", which throws information away" } else { "" };
        let cut = format!(" Bagging cuts that leverage to {}{loss}.", percent(kept));
        sentences.push(format!(
            "Good leverage: {} {} much pull, and the rest do not contradict {}.{}",
            names(study, found, &checked),
            either(&checked, "has", "have"),
            either(&checked, "it", "them"),
            if kept < 0.95 { &cut } else { "" },
        ));
    }
    if !unchecked.is_empty()
        && found.verdicts.as_ref().is_some_and(|verdicts| verdicts.score_cut.is_some())
    {
        let rows = names(study, found, &unchecked);
        sentences.push(format!(
            "Nothing can check {rows}: the fit passes through {} whatever the response.",
            either(&unchecked, "it", "them")
        ));
    }
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

fn equalization(found: &Regression) -> Option<String> {
    let both = found.equalization?;
    let (plain, bagged) = (both.plain, both.bagged);
    let df = match [plain.df, bagged.df].map(|df| format!("{df:.2}")) {
        [before, after] if before == after => format!("The degrees of freedom stay at {before}."),
        [before, after] => format!("The degrees of freedom go from {before} to {after}."),
    };
    Some(if plain.spread == 0.0 {
        format!("All rows have the same leverage, so there is nothing to equalize. {df}")
    } else {
        format!(
            "Over all rows, bagging takes the largest leverage from {} to {}, and their standard deviation from {} to {}. {df}",
            number(plain.largest),
            number(bagged.largest),
            number(plain.spread),
            number(bagged.spread),
        )
    })
}

fn blind_spot(verdicts: &Verdicts) -> Option<String> {
    let method = match verdicts.method {
        Method::LeastTrimmedSquares => return None,
        Method::OneAtATime => {
            "Rows were judged one at a time, so bad rows that agree with each other can hide."
        }
        _ => {
            "Rows were judged by their leave-one-out residuals, so bad rows that agree with each other can hide, and one \
              can make its neighbors look bad."
        }
    };
    verdicts.score_cut.map(|_| method.to_owned())
}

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
    let never_out = found.influence.out_of_bag.iter().filter(|value| value.is_none()).count();
    if never_out > 0 {
        warnings.push(format!(
            "no out-of-bag prediction for {} that every resample holds",
            counted(never_out, "row")
        ));
    }
    if study.design.groups.is_some() && !found.entries_where(Verdict::is_bad).is_empty() {
        warnings.push("verdicts judge each row by itself, so a group's shared error can make all its rows look bad".to_owned());
    }
    warnings
}
