//! `claims.json`.

use serde::Serialize;

use super::claims::source_value;
use super::numbers::stored;
use super::section::Section;
use crate::claim::Claim;

#[derive(Serialize)]
struct Record<'a> {
    id: &'a str,
    source: String,
    measured: Option<f64>,
    standard_error: Option<f64>,
    verdict: &'static str,
    experiment: &'static str,
    statement: &'a str,
}

/// A JSON list with one claim to a line, so that a change shows as a small diff.
pub(crate) fn claims_json(sections: &[Section]) -> String {
    let line = |section: &Section, claim: &Claim| {
        let record = Record {
            id: &claim.id,
            source: source_value(claim.expected),
            measured: claim.measured.map(|estimate| stored(estimate)[0]),
            standard_error: claim.measured.map(|estimate| stored(estimate)[1]),
            verdict: claim.verdict().name(),
            experiment: section.name,
            statement: &claim.statement,
        };
        serde_json::to_string(&record).expect("a record holds only text and numbers")
    };
    let lines = sections
        .iter()
        .flat_map(|section| section.claims().iter().map(|claim| line(section, claim)));
    format!("[\n{}\n]\n", lines.collect::<Vec<_>>().join(",\n"))
}
