//! `equibag assess`.

use ensemble::{AssessOptions, Assessment, Loss, Resampling, Verdict};
use serde_json::{Map, Value, json};

use crate::failure::Result;
use crate::output::Answer;
use crate::output::progress::Progress;
use crate::study::Study;
use crate::wording::{counted, grouped, number, percent};

pub(crate) fn assess(
    study: &Study,
    resampling: Resampling<'_>,
    options: AssessOptions,
) -> Result<Assessment> {
    let progress = Progress::bar("Cross-validating", 1);
    let report = |done, total| progress.set(done, total);
    Ok(ensemble::assess(
        &*study.model.learner(),
        &study.design.dataset,
        resampling,
        options,
        report,
    )?)
}

pub(crate) fn answer<'a>(study: &'a Study, found: &Assessment) -> Answer<'a> {
    let mut all = fields(found);
    all.extend(study.fields(found.bags));
    let mut answer = Answer::new(study.description(found.bags), all, study.source());
    answer.conclusion = conclusion(study, found);
    if found.never_out_of_bag > 0 {
        let rows = counted(found.never_out_of_bag, "row");
        answer
            .warnings
            .push(format!("the out-of-bag error leaves out {rows} that every resample holds"));
    }
    answer
}

pub(crate) fn loss_name(loss: Loss) -> &'static str {
    if loss == Loss::Squared { "mean squared error" } else { "misclassification rate" }
}

/// The verdict first, then its reasons.
pub(crate) fn conclusion(study: &Study, found: &Assessment) -> Vec<String> {
    let model = study.model.kind.noun();
    let verdict = match found.verdict {
        Verdict::Helps => format!("Bagging helps {model} here."),
        Verdict::Hurts => format!("Bagging hurts {model} here."),
        Verdict::Negligible => format!("Bagging makes a negligible difference to {model} here."),
        Verdict::Unclear => format!("It is unclear whether bagging helps {model} here."),
    };
    let gain = found.gain.zip(found.gain_interval).map_or(String::new(), |(gain, [low, high])| {
        format!(
            ", a gain of {} (95% interval {} to {})",
            percent(gain),
            percent(low),
            percent(high)
        )
    });
    let out_of_bag = found
        .oob_error
        .map_or(String::new(), |error| format!(" Out of bag it is {}.", number(error)));
    let comparison = format!(
        "The {} goes from {} to {}{gain}, by {} of {}-fold cross-validation.{out_of_bag}",
        loss_name(found.loss),
        number(found.plain_error),
        number(found.bagged_error),
        counted(found.repeats, "round"),
        found.folds,
    );
    [Some(verdict), Some(comparison), Some(reason(found)), enough(found)]
        .into_iter()
        .flatten()
        .collect()
}

fn reason(found: &Assessment) -> String {
    let parts = &found.decomposition;
    let (member, ambiguity) = (number(parts.member_error), number(parts.ambiguity));
    let member = match found.loss {
        Loss::Squared => format!(
            "One member alone has an error of {member}, against {} for the model fitted to all rows.",
            number(found.plain_error)
        ),
        _ => format!("One member alone has a Brier loss of {member}."),
    };
    let correlation = parts
        .member_correlation
        .map_or(String::new(), |rho| format!(" (their predictions correlate at {rho:.3})"));
    let reading = match found.verdict {
        Verdict::Helps => "They disagree by more than resampling costs them.",
        Verdict::Hurts => "They disagree by less than resampling costs them.",
        Verdict::Negligible => {
            "That only repays what resampling cost them, as with any stable model."
        }
        Verdict::Unclear => "The data cannot say whether that repays what resampling cost them.",
    };
    format!(
        "{member} Averaging removes the members' disagreement, {ambiguity}{correlation}, which leaves {}. {reading}",
        number(parts.ensemble_error),
    )
}

fn enough(found: &Assessment) -> Option<String> {
    let needed = found.bags_needed?;
    let verb = if needed == 1 { "is" } else { "are" };
    let more = if needed > found.bags {
        format!(" This run had only {}.", grouped(found.bags))
    } else {
        String::new()
    };
    Some(format!(
        "{} {verb} enough to come within 1% of the error of endless bags.{more}",
        counted(needed, "bag")
    ))
}

fn fields(found: &Assessment) -> Map<String, Value> {
    let parts = &found.decomposition;
    let curve =
        found.curve.points.iter().map(|point| json!({ "bags": point.bags, "error": point.error }));
    let Value::Object(fields) = json!({
        "verdict": found.verdict.to_string(),
        "loss": found.loss.to_string(),
        "plain_error": found.plain_error,
        "bagged_error": found.bagged_error,
        "gain": found.gain,
        "gain_interval": found.gain_interval,
        "difference_interval": found.difference_interval,
        "oob_error": found.oob_error,
        "never_out_of_bag": found.never_out_of_bag,
        "member_error": parts.member_error,
        "ambiguity": parts.ambiguity,
        "ensemble_error": parts.ensemble_error,
        "member_variance": parts.member_variance,
        "member_correlation": parts.member_correlation,
        "error_correlation": parts.error_correlation,
        "curve": curve.collect::<Vec<_>>(),
        "limit_error": found.curve.limit,
        "bags_needed": found.bags_needed,
        "folds": found.folds,
        "repeats": found.repeats,
    }) else {
        return Map::new();
    };
    fields
}
