//! Claims in the page.

use charts::{Cell, Table, Tone, badge, callout};
use maud::{Markup, html};

use super::numbers::short;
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
