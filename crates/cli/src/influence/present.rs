//! The fields and columns of `influence` for a numeric target.

use leverage::{Deletion, LeverageSummary, Method, Verdict};
use serde_json::{Map, Value, json};

use super::regression::Regression;
use super::warnings::warnings;
use super::{advice, poor_model};
use crate::output::{Answer, Column, Excerpt, Rows};
use crate::study::Study;

pub(super) fn answer<'a>(study: &'a Study, found: &'a Regression) -> Answer<'a> {
    let entries = found.excerpt_entries();
    let mut caption = "Leverage is the share of its own response in a row's fitted value, and ± is the Monte Carlo error \
        of the bagged one. The score is the row's distance from what the sound rows predict, in standard errors."
        .to_owned();
    if entries.len() < found.influence.rows.len() {
        caption += " For every row, use --format csv.";
    }
    let columns = vec![
        "row",
        "id",
        "verdict",
        "excused",
        "leverage",
        "bagged_leverage",
        "bagged_leverage_se",
        "score",
        "cooks_distance",
        "error_change",
    ];
    Answer {
        conclusion: advice::conclusion(study, found),
        warnings: warnings(study, found),
        rows: Some(rows(study, found)),
        excerpt: Some(Excerpt { caption, columns, entries }),
        ..Answer::new(study.description(found.bags), fields(study, found), study.source())
    }
}

fn rows<'a>(study: &'a Study, found: &'a Regression) -> Rows<'a> {
    let (influence, source) = (&found.influence, study.source());
    let diagnostic = |key, of: fn(&Deletion) -> &[Option<f64>]| {
        Column::new(key, move |entry| of(found.deletion.as_ref()?)[influence.rows[entry]])
    };
    let mut rows =
        Rows::labelled(influence.rows.len(), source, |entry| source.rows[influence.rows[entry]]);
    rows.columns.extend([
        Column::new("response", |entry| {
            study.design.dataset.target().values()[influence.rows[entry]]
        }),
        Column::new("fitted", |entry| influence.fitted[entry]),
        Column::new("leverage", |entry| influence.leverage[entry]),
        Column::new("bagged_fitted", |entry| influence.bagged_fitted[entry]),
        Column::new("bagged_leverage", |entry| influence.bagged_leverage[entry]),
        Column::new("bagged_leverage_se", |entry| influence.bagged_leverage_error[entry]),
        Column::new("oob_prediction", |entry| influence.out_of_bag[entry]),
        diagnostic("studentized", |all| &all.studentized),
        diagnostic("cooks_distance", |all| &all.cooks_distance),
        diagnostic("dffits", |all| &all.dffits),
        Column::new("score", |entry| found.score(entry)),
        Column::new("verdict", |entry| found.verdict(entry).map(Verdict::name)),
        Column::new("excused", |entry| found.is_excused(entry)),
    ]);
    rows.columns.extend(
        found.error_change.as_ref().map(|all| Column::new("error_change", |entry| all[entry])),
    );
    rows.nested =
        found.dfbetas.as_ref().zip(found.coefficients.as_ref()).map(|(all, coefficients)| {
            let column = |(j, name): (usize, &String)| {
                Column::new(name, move |entry| all[influence.rows[entry]][j])
            };
            ("dfbetas", coefficients.names.iter().enumerate().map(column).collect())
        });
    rows
}

fn fields(study: &Study, found: &Regression) -> Map<String, Value> {
    let named = |names: &[String], values: &[f64]| {
        Value::from_iter(names.iter().zip(values.iter().copied()))
    };
    let summarize = |into: &mut Value, summary: Option<LeverageSummary>| {
        into["df"] = summary.map(|summary| summary.df).into();
        into["leverage_sd"] = summary.map(|summary| summary.spread).into();
        into["largest_leverage"] = summary.map(|summary| summary.largest).into();
    };
    let mut fields = study.fields(found.bags);

    let model = &mut fields["model"];
    summarize(model, found.equalization.map(|both| both.plain));
    model["rank"] = found.ranks.as_ref().map(|ranks| ranks.rank).into();
    model["coefficients"] =
        found.coefficients.as_ref().map(|all| named(&all.names, &all.plain)).into();
    model["selected"] = found.selected.clone().into();

    let bagged = &mut fields["bagged"];
    summarize(bagged, found.equalization.map(|both| both.bagged));
    bagged["coefficients"] =
        found.coefficients.as_ref().map(|all| named(&all.names, &all.bagged)).into();
    bagged["rank_deficient"] = found.ranks.as_ref().map(|ranks| ranks.deficient).into();
    bagged["saturated"] = found.ranks.as_ref().map(|ranks| ranks.saturated).into();

    let verdicts = found.verdicts.as_ref().map(|verdicts| {
        let method = match verdicts.method {
            Method::LeastTrimmedSquares => "least-trimmed-squares",
            Method::OneAtATime => "one-at-a-time",
            _ => "leave-one-out",
        };
        json!({
            "method": method,
            "score_cut": verdicts.score_cut,
            "leverage_cut": verdicts.leverage_cut,
            "misfits": verdicts.misfits.iter().map(poor_model::misfit).collect::<Vec<_>>(),
            "bad_rows_stand_apart": verdicts.bad_rows_stand_apart(),
            "excused": verdicts.excused.len(),
            "coefficients_without_bad_rows": found.correction.as_ref().map(|without| named(without.model.basis().names(), &without.model.coefficients())),
            "undone_by_bagging": found.correction.as_ref().and_then(|c| c.undone_by_bagging),
        })
    });
    fields.insert("verdicts".to_owned(), verdicts.into());
    fields
}
