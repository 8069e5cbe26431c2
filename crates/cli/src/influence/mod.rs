//! `equibag influence`.

mod advice;
mod labels;
mod poor_model;
mod present;
mod regression;
mod request;
mod warnings;

use ensemble::Resampling;

pub(crate) use self::labels::Labels;
pub(crate) use self::regression::Regression;
pub(crate) use self::request::Request;
use crate::args::Kind;
use crate::failure::{Failure, Result};
use crate::output::Answer;
use crate::study::Study;

/// Up to this many rows, Appendix B takes no longer than an assessment does.
const QUICK_ROWS: usize = 2_000;

pub(crate) enum Findings {
    Regression(Box<Regression>),
    Labels(Labels),
}

pub(crate) fn analyse(
    study: &Study,
    resampling: Resampling<'_>,
    request: Request<'_>,
) -> Result<Findings> {
    if request.dfbetas && study.model.kind != Kind::Ols {
        let message =
            format!("--dfbetas does not apply to --model {}; it is for ols", study.model.kind);
        return Err(Failure::WrongCall(message));
    }
    Ok(match study.design.dataset.target().levels() {
        Some(_) => Findings::Labels(Labels::new(study, resampling, request)?),
        None => Findings::Regression(Box::new(Regression::new(study, resampling, request)?)),
    })
}

/// Whether [`analyse`] is cheap enough to run unasked, for the report of an assessment.
pub(crate) fn is_quick(study: &Study) -> bool {
    let (kind, data) = (study.model.kind, &study.design.dataset);
    kind.is_smoother()
        || data.target().levels().is_some()
        || (kind != Kind::Mlp && data.rows() <= QUICK_ROWS)
}

impl Findings {
    pub(crate) fn answer<'a>(&'a self, study: &'a Study) -> Answer<'a> {
        match self {
            Self::Regression(found) => present::answer(study, found),
            Self::Labels(found) => found.answer(study),
        }
    }
}
