//! What the numbers of `influence` mean for this data, in plain words.

use leverage::{Correction, Method, Verdicts};

use super::poor_model;
use super::regression::Regression;
use crate::study::Study;
use crate::wording::{counted, either, list, name, number, percent, row_names};

/// Among very many rows, even an unusual one has too little leverage to speak of.
const LITTLE_LEVERAGE: f64 = 0.01;

/// The first paragraph is the headline.
pub(super) fn conclusion(study: &Study, found: &Regression) -> Vec<String> {
    let mut paragraphs = Vec::new();
    match &found.verdicts {
        Some(verdicts) => {
            let bad = found.bad_entries();
            paragraphs.push(headline(study, found, verdicts, &bad));
            paragraphs.extend(poor_model::paragraph(study, found, verdicts));
            let correction = found.correction.as_ref().filter(|_| !bad.is_empty());
            paragraphs.extend(correction.map(|correction| without_bad_rows(study, correction)));
            paragraphs.extend(bagging_and_bad_rows(study, found, &bad));
            paragraphs.extend(strongest_pull(study, found, verdicts).filter(|_| bad.is_empty()));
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

fn headline(study: &Study, found: &Regression, verdicts: &Verdicts, bad: &[usize]) -> String {
    let is_all = found.influence.rows.len() == study.design.dataset.rows();
    if verdicts.score_cut.is_none() {
        "There are too few rows beyond the model's needs to tell good ones from bad.".to_owned()
    } else if !bad.is_empty() {
        let (rows, their) = (found.names(study, bad), either(bad, "Its", "Their"));
        format!("Check {rows}. {their} {} does not fit the other rows.", study.target_name())
    } else if !verdicts.misfits.is_empty() {
        "The model fits too poorly to single out wrong rows.".to_owned()
    } else {
        format!("No {}row looks wrong.", if is_all { "" } else { "chosen " })
    }
}

fn without_bad_rows(study: &Study, correction: &Correction) -> String {
    let (names, after) = (correction.model.basis().names(), correction.model.coefficients());
    let moved = |&j: &usize| {
        let (from, to) = (number(correction.before[j]), number(after[j]));
        (from != to).then(|| format!("{} from {from} to {to}", name(&names[j])))
    };
    // The intercept says least, so it comes last.
    let mut order = correction.most_moved.clone();
    order.sort_by_key(|&j| j == 0 && correction.model.basis().has_intercept());
    let moves: Vec<String> = order.iter().filter_map(moved).take(3).collect();
    let mut sentence = match moves.len() {
        0 => "Dropping all bad rows hardly moves the coefficients.".to_owned(),
        _ => format!("Dropping all bad rows moves the coefficient of {}.", list(moves.iter(), 3)),
    };
    if !correction.left_alone.is_empty() {
        let rows = row_names(study.source(), &correction.left_alone);
        sentence +=
            &format!(" It leaves {rows} alone in a level, so the error could as well lie there.");
    }
    sentence
}

fn bagging_and_bad_rows(study: &Study, found: &Regression, bad: &[usize]) -> Option<String> {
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
    let for_scale = match study.is_full_bootstrap() {
        true => {
            " (a row far from all others keeps about 63%, a pair 86%, and a row in a crowd all of it)"
        }
        false => "",
    };
    Some(format!(
        "Bagging {effect} {them}: {they_keep} {} of {} leverage{for_scale}.{distance} If {} wrong, {remedy}.",
        percent(kept),
        either(bad, "its", "their"),
        either(bad, "it is", "they are"),
    ))
}

fn strongest_pull(study: &Study, found: &Regression, verdicts: &Verdicts) -> Option<String> {
    let distances = found.deletion.as_ref()?.cooks_distance.iter().enumerate();
    let defined = distances.filter_map(|(row, distance)| Some((row, (*distance)?)));
    let (row, distance) = defined.max_by(|a, b| a.1.total_cmp(&b.1))?;
    let is_close = verdicts.misfits.is_empty() && verdicts.scores[row].is_some_and(is_large);
    Some(format!(
        "The fit depends most on {}, whose Cook's distance is {}.{}",
        row_names(study.source(), &[row]),
        number(distance),
        if is_close {
            " Its residual is large too, though chance could give one like it."
        } else {
            ""
        },
    ))
}

/// Such a score is no reason to accuse a row, and none to praise it.
fn is_large(score: f64) -> bool {
    score.abs() > 2.5
}

fn good_rows(study: &Study, found: &Regression, none_is_bad: bool) -> Option<String> {
    let (mut checked, unchecked): (Vec<usize>, Vec<usize>) =
        found.good_entries().into_iter().partition(|&entry| found.score(entry).is_some());
    let has_pull = |entry: usize| found.influence.leverage[entry] > Some(LITTLE_LEVERAGE);
    checked.retain(|&entry| has_pull(entry) && !found.score(entry).is_some_and(is_large));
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
            found.names(study, &checked),
            either(&checked, "has", "have"),
            either(&checked, "it", "them"),
            if kept < 0.95 { &cut } else { "" },
        ));
    }
    if !unchecked.is_empty()
        && found.verdicts.as_ref().is_some_and(|verdicts| verdicts.score_cut.is_some())
    {
        let rows = found.names(study, &unchecked);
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
    } else if plain.largest.max(bagged.largest) < LITTLE_LEVERAGE {
        format!(
            "The largest leverage is only {}, so there is little to equalize. {df}",
            number(plain.largest)
        )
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
