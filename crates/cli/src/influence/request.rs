use estimator::{Dataset, Seed};

use crate::failure::Result;
use crate::output::progress::Progress;
use crate::study::Study;

/// What to analyse, beyond what the [`Study`] fixes.
pub(crate) struct Request<'a> {
    /// Indices into the data set, rising.
    pub(crate) rows: Vec<usize>,
    pub(crate) validation: Option<&'a Dataset>,
    pub(crate) dfbetas: bool,
    /// Whether nobody will see more rows than the short table's.
    pub(crate) only_excerpt: bool,
}

impl Request<'_> {
    /// Each row's `error_change` by refits, if there is a validation file.
    pub(super) fn error_change(&self, study: &Study, seed: Seed) -> Result<Option<Vec<f64>>> {
        let Some(validation) = self.validation else { return Ok(None) };
        let progress = Progress::bar("Leaving out each row", self.rows.len());
        let (learner, sample) = (study.model.learner(), study.design.dataset.sample());
        Ok(Some(leverage::error_change(&&*learner, sample, &self.rows, validation, seed, &|| {
            progress.step()
        })?))
    }
}
