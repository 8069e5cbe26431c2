use resample::{Resamples, Seed};

use crate::{Edit, Error, Features, Predictions, Reaction, Sample, parallel, validate};

/// A way of fitting a [`Model`] to a [`Sample`].
///
/// Only [`fit`](Self::fit) is required. The other two methods are answered by calling it many
/// times, and a learner overrides them where algebra is faster.
///
/// Whatever depends on the data but must not vary between resamples (a penalty, the scales of the
/// columns) is fixed when the learner is built. From then on:
///
/// 1. A fit is a pure function of the sample and the seed.
/// 2. A row with count 0 has no effect, whatever it holds.
/// 3. Unless the learner is random, count k equals k copies. Counts may be fractions.
/// 4. An override agrees with refitting.
///
/// The `contract` feature has a check of these rules.
pub trait Learner: Sync {
    /// What a fit gives.
    type Model: Model;

    /// Fits a model to the rows that are present in `sample`.
    ///
    /// # Errors
    /// If the learner does not apply to this sample.
    fn fit(&self, sample: Sample<'_>, seed: Seed) -> Result<Self::Model, Error>;

    /// Fits the members of a bag: one model per resample, the b-th with `seed.child(b)`.
    ///
    /// # Errors
    /// If the resamples are for another number of rows, or a fit fails.
    fn fit_members(
        &self,
        sample: Sample<'_>,
        resamples: &Resamples,
        seed: Seed,
    ) -> Result<Vec<Self::Model>, Error> {
        parallel::try_map(resamples.bags(), parallel::fit_cost(sample), |bag| {
            let counts = sample.member_counts(resamples, bag)?;
            self.fit(sample.with_counts(&counts)?, seed.child(bag as u64))
        })
    }

    /// For each edit, made alone: how does the prediction at the edited row react?
    ///
    /// An edit of an absent row shifts nothing. This default refits once for each other edit, and
    /// looks at the model's first output.
    ///
    /// # Errors
    /// As [`Edit::check_all`], or if a fit fails.
    fn react(
        &self,
        sample: Sample<'_>,
        edits: &[Edit],
        seed: Seed,
    ) -> Result<Vec<Reaction>, Error> {
        Edit::check_all(edits, sample)?;
        let predict = |sample: Sample<'_>, rows: &[usize]| {
            let at = sample.features().select_rows(rows)?;
            let predictions = self.fit(sample, seed)?.predict(&at)?;
            validate::length("the predictions", rows.len(), predictions.rows())?;
            Ok::<Vec<f64>, Error>(predictions.iter().map(|outputs| outputs[0]).collect())
        };
        let fitted = predict(sample, &edits.iter().map(|edit| edit.row).collect::<Vec<_>>())?;
        parallel::try_map(edits.len(), parallel::fit_cost(sample), |index| {
            let (edit, fitted) = (edits[index], fitted[index]);
            if sample.loss_weight(edit.row) == 0.0 {
                return Ok(Reaction::new(fitted, 0.0, None));
            }
            let edited = edit.apply(sample, |edited| predict(edited, &[edit.row]))?;
            Ok(Reaction::new(fitted, edited[0] - fitted, None))
        })
    }
}

/// A fitted model.
pub trait Model: Send + Sync {
    /// Predicts each row of `features`: a number in regression, and in classification the
    /// probability of every class of the target, also of those that the sample lacked.
    ///
    /// # Errors
    /// If the features differ in kind from the training data's.
    fn predict(&self, features: &Features) -> Result<Predictions, Error>;

    /// What each of `models` predicts. A bag asks this of a few dozen members at a time, and a model
    /// overrides it where they can share work. The answers must be those of `predict`, to rounding.
    ///
    /// # Errors
    /// As [`predict`](Self::predict).
    fn predict_together(models: &[Self], features: &Features) -> Result<Vec<Predictions>, Error>
    where
        Self: Sized,
    {
        models.iter().map(|model| model.predict(features)).collect()
    }

    /// One model that predicts the mean of what `models` do, to rounding, if there is one. A bag of
    /// models whose coefficients average then predicts at the cost of one member.
    fn merge(_models: &[Self]) -> Option<Self>
    where
        Self: Sized,
    {
        None
    }
}

impl<L: Learner + ?Sized> Learner for &L {
    type Model = L::Model;

    fn fit(&self, sample: Sample<'_>, seed: Seed) -> Result<Self::Model, Error> {
        L::fit(self, sample, seed)
    }

    fn fit_members(
        &self,
        sample: Sample<'_>,
        resamples: &Resamples,
        seed: Seed,
    ) -> Result<Vec<Self::Model>, Error> {
        L::fit_members(self, sample, resamples, seed)
    }

    fn react(
        &self,
        sample: Sample<'_>,
        edits: &[Edit],
        seed: Seed,
    ) -> Result<Vec<Reaction>, Error> {
        L::react(self, sample, edits, seed)
    }
}

impl<M: Model + ?Sized> Model for Box<M> {
    fn predict(&self, features: &Features) -> Result<Predictions, Error> {
        M::predict(self, features)
    }
}

/// Hides a learner's overrides, so that everything is answered by plain refits.
///
/// This is the oracle that each fast path is tested against.
#[derive(Debug, Clone, Copy)]
pub struct Refitting<L>(pub L);

impl<L: Learner> Learner for Refitting<L> {
    type Model = L::Model;

    fn fit(&self, sample: Sample<'_>, seed: Seed) -> Result<Self::Model, Error> {
        self.0.fit(sample, seed)
    }
}
