//! The rows, the dropped rows and the warnings, kept within a page's size.

use std::collections::BTreeMap;

use charts::{Table, Tone, printable};
use maud::{Markup, html};

use crate::influence::Findings;
use crate::output::{Answer, Cell, Column};
use crate::study::Study;
use crate::wording::{cell_number, counted, grouped, name, runs};

/// The most rows in the table. Notable ones beyond that are listed by number.
const TABLE_ROWS: usize = 2_000;
/// The most runs of numbers in a list of notable rows, at about 8 bytes each.
const NOTABLE_RUNS: usize = 150_000;
const DROPPED_RUNS: usize = 500;

const COLUMNS: [&str; 15] = [
    "row",
    "id",
    "verdict",
    "excused",
    "score",
    "leverage",
    "bagged_leverage",
    "bagged_leverage_se",
    "cooks_distance",
    "support",
    "class_support",
    "error_change",
    "response",
    "fitted",
    "oob_prediction",
];

pub(super) fn rows(study: &Study, answer: &Answer<'_>, findings: &Findings) -> Markup {
    let Some(all) = &answer.rows else { return html! {} };
    let (indices, notable, others) = match findings {
        Findings::Regression(found) => {
            let notable = vec![
                ("bad", found.bad_entries()),
                ("excused", found.excused_entries()),
                ("good-leverage", found.good_entries()),
            ];
            (&found.influence.rows, notable, found.influence.most_influential(TABLE_ROWS))
        }
        Findings::Labels(found) => {
            let ranked = found.ranked_entries();
            let suspects =
                ranked.iter().copied().filter(|&entry| found.is_suspect(entry)).collect();
            (&found.rows, vec![("suspect", suspects)], ranked)
        }
    };
    let mut is_shown = vec![false; all.length];
    let in_order = notable.iter().flat_map(|(_, entries)| entries).chain(&others).copied();
    let shown: Vec<usize> = in_order
        .filter(|&entry| !std::mem::replace(&mut is_shown[entry], true))
        .take(TABLE_ROWS)
        .collect();

    let columns = all.shown(&COLUMNS, &shown);
    let cells = |&entry: &usize| columns.iter().map(move |(_, column)| cell(column, entry));
    let table =
        Table::new(columns.iter().map(|(heading, _)| heading)).rows(shown.iter().map(cells));
    let row = |&entry: &usize| study.source().rows[indices[entry]];
    html! {
        h2 { "Rows" }
        p.note {
            @if shown.len() < all.length {
                "The " (grouped(shown.len())) " most notable of " (counted(all.length, "row")) "; "
                code { "--format csv" } " gives all. "
            }
            "Click a heading to sort."
        }
        (table)
        @for (kind, entries) in &notable {
            @if entries.iter().any(|&entry| !is_shown[entry]) {
                details {
                    summary { "All " (counted(entries.len(), &format!("{kind} row"))) ", by number" }
                    p { (runs(entries.iter().map(row).collect(), NOTABLE_RUNS)) }
                }
            }
        }
    }
}

fn cell(column: &Column<'_>, entry: usize) -> charts::Cell {
    match column.cell(entry) {
        Cell::Undefined => charts::Cell::number(None, 1),
        Cell::Flag(value) => charts::Cell::text(if value { "yes" } else { "" }),
        Cell::Integer(value) => charts::Cell::integer(value),
        Cell::Number(value) => charts::Cell::quantity(value, cell_number(&column.key, value)),
        Cell::Text(text) => match (column.key.as_str(), &*text) {
            ("verdict", "good-leverage") => charts::Cell::badge(Tone::Good, &text),
            ("verdict", "bad-leverage") => charts::Cell::badge(Tone::Bad, &text),
            ("verdict", "outlier") => charts::Cell::badge(Tone::Caution, &text),
            _ => charts::Cell::text(name(&text)),
        },
    }
}

pub(super) fn dropped_rows_and_warnings(study: &Study, answer: &Answer<'_>) -> Markup {
    let mut by_reason = BTreeMap::<String, Vec<usize>>::new();
    for dropped in &study.source().dropped {
        by_reason.entry(dropped.reason.to_string()).or_default().push(dropped.row);
    }
    let runs_each = (20 * DROPPED_RUNS / by_reason.len().max(1)).clamp(1, DROPPED_RUNS);
    html! {
        h2 { "Dropped rows and warnings" }
        @if by_reason.is_empty() && answer.warnings.is_empty() {
            p { "No row was dropped, and there are no warnings." }
        }
        ul {
            @for warning in &answer.warnings { li { "Warning: " (printable(warning)) } }
            @for (reason, rows) in by_reason {
                li { "Dropped " (counted(rows.len(), "row")) ", " (printable(&reason)) ": " (runs(rows, runs_each)) }
            }
        }
        @for note in &answer.notes { p.note { (printable(&crate::wording::capitalized(note))) "." } }
    }
}
