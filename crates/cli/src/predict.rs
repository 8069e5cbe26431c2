//! `equibag predict`.

use ensemble::{Forecast, NoStandardError, most_probable};
use estimator::Predictions;
use table::Aligned;

use crate::failure::Result;
use crate::output::progress::Progress;
use crate::output::{Answer, Cell, Column, Excerpt, Rows};
use crate::study::Study;
use crate::wording::{counted, grouped, runs};

/// How many rows the terminal shows.
const SHOWN: usize = 30;

pub(crate) fn forecast(study: &Study, new: &Aligned) -> Result<Forecast> {
    let _progress = Progress::spinner("Fitting the bag");
    Ok(ensemble::predict(
        &*study.model.learner(),
        &study.design.dataset,
        study.resampling(),
        &new.features,
    )?)
}

pub(crate) fn answer<'a>(study: &'a Study, new: &'a Aligned, forecast: &'a Forecast) -> Answer<'a> {
    let classes = study.design.dataset.target().levels();
    let total = new.source.total_rows();
    // A row with a missing value keeps its place, and has no entry in the forecast.
    let entry = |index: usize| {
        let dropped_before =
            new.source.dropped.binary_search_by_key(&(index + 1), |dropped| dropped.row);
        Some(index - dropped_before.err()?)
    };
    let outputs = move |all: &'a Predictions, index| all.iter().nth(entry(index)?);
    let prediction = move |all: &'a Predictions| {
        move |index| match (outputs(all, index), classes) {
            (Some(shares), Some(classes)) => {
                most_probable(shares).map(|class| classes[class].as_str()).into()
            }
            (outputs, _) => Cell::from(outputs.map(|outputs| outputs[0])),
        }
    };
    let uncertainty = move |index| Some(forecast.uncertainty[entry(index)?]);

    let mut rows = Rows::labelled(total, &new.source, |index| index + 1);
    rows.columns.extend([
        Column::new("prediction", prediction(&forecast.plain)),
        Column::new("bagged_prediction", prediction(&forecast.bagged)),
        Column::new("standard_error", move |index| uncertainty(index)?.standard_error.ok()),
        Column::new("monte_carlo_error", move |index| uncertainty(index)?.monte_carlo_error),
    ]);
    let probability = |(class, name): (usize, &String)| {
        Column::new(name, move |index| Some(outputs(&forecast.bagged, index)?[class]))
    };
    rows.nested = classes
        .map(|classes| ("probabilities", classes.iter().enumerate().map(probability).collect()));

    let subject = if classes.is_some() {
        "the probability of the bagged class"
    } else {
        "the bagged prediction"
    };
    let mut caption = format!(
        "The standard error is how {subject} would vary with another training set, and the Monte Carlo error with another seed."
    );
    if total > SHOWN {
        caption += &format!(
            " These are the first {SHOWN} of {} rows; --format csv gives all.",
            grouped(total)
        );
    }
    let mut shown =
        vec!["row", "id", "prediction", "bagged_prediction", "standard_error", "monte_carlo_error"];
    shown.extend(classes.filter(|classes| classes.len() <= 4).map(|_| "probabilities"));
    let excerpt = Excerpt { caption, columns: shown, entries: (0..total.min(SHOWN)).collect() };

    let mut answer =
        Answer::new(study.description(forecast.bags), study.fields(forecast.bags), study.source());
    answer.warnings = warnings(study, new, forecast);
    Answer { rows: Some(rows), excerpt: Some(excerpt), ..answer }
}

fn warnings(study: &Study, new: &Aligned, forecast: &Forecast) -> Vec<String> {
    let mut warnings: Vec<String> =
        new.source.warnings.iter().map(|warning| format!("--new: {warning}")).collect();
    if let Some(first) = new.source.dropped.first() {
        let rows = runs(new.source.dropped.iter().map(|dropped| dropped.row).collect(), 10);
        let count = counted(new.source.dropped.len(), "row");
        warnings.push(format!(
            "no prediction for {count} of --new ({rows}); the first: {}",
            first.reason
        ));
    }
    let undefined = || forecast.uncertainty.iter().filter_map(|row| row.standard_error.err());
    let is_too_few =
        |reason: &NoStandardError| matches!(reason, NoStandardError::TooFewBags { .. });
    if let Some(needed) = forecast.bags_needed() {
        let advice =
            study.scheme().map_or(counted(needed, "resample"), |_| format!("--bags {needed}"));
        let (rows, bags) =
            (counted(undefined().filter(is_too_few).count(), "row"), counted(forecast.bags, "bag"));
        warnings.push(format!("no standard error for {rows}: {bags} are too few; use {advice}"));
    }
    let mut others = undefined().filter(|reason| !is_too_few(reason));
    if let Some(reason) = others.next() {
        warnings.push(format!(
            "no standard error for {}: {reason}",
            counted(1 + others.count(), "row")
        ));
    }
    warnings
}
