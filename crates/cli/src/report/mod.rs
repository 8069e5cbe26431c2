//! The page of `--report`. Whichever command writes it, that command's conclusion comes first.

mod assessment;
mod curves;
mod leverage;
mod listing;

use charts::{Tone, callout, printable};
use ensemble::{AssessOptions, Assessment, Verdict};
use maud::{Markup, html};

use crate::failure::{Failure, Result};
use crate::influence::Findings;
use crate::output::Answer;
use crate::study::Study;

/// Enough cross-validation for the curve in a report on influence.
pub(crate) fn quick_assessment(study: &Study) -> AssessOptions {
    let repeats = (study.design.dataset.rows() > 200).then_some(1);
    AssessOptions { repeats, ..AssessOptions::default() }
}

pub(crate) fn of_influence(
    study: &Study,
    answer: &Answer<'_>,
    findings: &Findings,
    assessed: &Result<Assessment>,
) -> Result<String> {
    let has_bad_rows = match findings {
        Findings::Regression(found) => !found.bad_entries().is_empty(),
        Findings::Labels(found) => (0..found.rows.len()).any(|entry| found.is_suspect(entry)),
    };
    let body = html! {
        (leverage::figures(study, findings))
        (curves::figure(study, Some(findings))?)
        h2 { "Does bagging help?" }
        @match assessed {
            Ok(found) => {
                (paragraphs(&crate::assess::conclusion(study, found)))
                (assessment::figure(found))
            }
            Err(failure) => (unavailable(failure)),
        }
        (listing::rows(study, answer, findings))
    };
    let title = format!("Which rows drive the model of {}?", study.target_name());
    Ok(page(&title, study, answer, if has_bad_rows { Tone::Caution } else { Tone::Neutral }, body))
}

pub(crate) fn of_assessment(
    study: &Study,
    answer: &Answer<'_>,
    found: &Assessment,
    findings: Option<&Result<Findings>>,
) -> Result<String> {
    let body = html! {
        (assessment::figure(found))
        (curves::figure(study, findings.and_then(|found| found.as_ref().ok()))?)
        h2 { "Which rows drive the model?" }
        @match findings {
            Some(Ok(findings)) => {
                @let influence = findings.answer(study);
                (paragraphs(&influence.conclusion))
                (leverage::figures(study, findings))
                (listing::rows(study, &influence, findings))
            }
            Some(Err(failure)) => (unavailable(failure)),
            None => p { "That takes two refits per row and bag for this model. Run " code { "equibag influence" } " to find out." },
        }
    };
    let tone = match found.verdict {
        Verdict::Helps => Tone::Good,
        Verdict::Hurts => Tone::Bad,
        _ => Tone::Neutral,
    };
    Ok(page(
        &format!("Does bagging help the model of {}?", study.target_name()),
        study,
        answer,
        tone,
        body,
    ))
}

fn page(title: &str, study: &Study, answer: &Answer<'_>, tone: Tone, body: Markup) -> String {
    let (headline, reasons) = answer.conclusion.split_at(answer.conclusion.len().min(1));
    let page = html! {
        (callout(tone, html! { strong { (printable(&headline.concat())) } }))
        (paragraphs(reasons))
        p.note { (printable(&answer.description)) }
        (body)
        (listing::dropped_rows_and_warnings(study, answer))
        h2 { "How this page was made" }
        pre { code { (command_line()) } }
        p.note { "equibag " (env!("CARGO_PKG_VERSION")) ", seed " (study.seed().0) "." }
    };
    charts::page(title, page)
}

fn paragraphs(texts: &[String]) -> Markup {
    html! { @for text in texts { p { (printable(text)) } } }
}

fn unavailable(failure: &Failure) -> Markup {
    html! {
        @if let Failure::Refusal(cause) | Failure::WrongCall(cause) = failure {
            p { "This could not be measured: " (printable(cause)) "." }
        }
    }
}

/// The call as a shell would take it.
fn command_line() -> String {
    let quoted = std::env::args_os().skip(1).map(|argument| {
        let argument = printable(&argument.to_string_lossy());
        shlex::try_quote(&argument).map_or_else(|_| argument.clone(), Into::into)
    });
    std::iter::once("equibag".to_owned()).chain(quoted).collect::<Vec<_>>().join(" ")
}
