//! Claims in the page and in `claims.json`.

use charts::{Cell, Table, Tone, badge, callout};
use maud::{Markup, html};
use serde::Serialize;

use super::numbers::{short, stored};
use super::section::Section;
use super::sheet::Value;
use crate::claim::{Claim, Expected, Verdict};

pub(super) fn source_value(expected: Expected) -> String {
    match expected {
        Expected::Printed { value, decimals, .. } => format!("{value:.decimals$}"),
        Expected::Exactly(value) => format!("exactly {}", short(value)),
        Expected::Above(bound) => format!("above {}", short(bound)),
        Expected::Below(bound) => format!("below {}", short(bound)),
    }
}

pub(super) fn verdict_badge(verdict: Verdict) -> Markup {
    prefixed_badge("", verdict)
}

pub(super) fn prefixed_badge(prefix: &str, verdict: Verdict) -> Markup {
    let tone = match verdict {
        Verdict::Reproduced => Tone::Good,
        Verdict::Partly => Tone::Caution,
        Verdict::Inconclusive => Tone::Neutral,
        Verdict::NotReproduced => Tone::Bad,
    };
    badge(tone, &format!("{prefix}{}", verdict.name().replace('-', " ")))
}

pub(super) fn claims_table(claims: &[Claim]) -> Table {
    Table::new(["What is measured", "Source", "Ours", "Verdict"]).stacked().rows(claims.iter().map(
        |claim| {
            [
                Cell::text(&claim.statement),
                Cell::text(source_value(claim.expected)),
                Value::from(claim.measured).cell(),
                Cell::markup(verdict_badge(claim.verdict())),
            ]
        },
    ))
}

fn explanation(claim: &Claim) -> Option<&'static str> {
    claim.caveat.filter(|_| claim.verdict() != Verdict::Reproduced)
}

/// Why some of `claims` are not reproduced.
pub(super) fn explanations(claims: &[Claim]) -> Markup {
    let mut reasons: Vec<&str> = Vec::new();
    for reason in claims.iter().filter_map(explanation) {
        if !reasons.contains(&reason) {
            reasons.push(reason);
        }
    }
    html! {
        @if !reasons.is_empty() {
            (callout(Tone::Caution, html! { @for reason in reasons { p { (reason) } } }))
        }
    }
}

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
