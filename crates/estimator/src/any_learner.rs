use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use resample::{Resamples, Seed};

use crate::{Edit, Error, Features, Learner, Model, Predictions, Reaction, Sample};

/// A learner chosen at run time. [`boxed`] makes one, and a reference to one is a [`Learner`].
pub type AnyLearner<'a> = dyn Learner<Model = AnyModel> + 'a;

/// Erases the type of `learner` and of its models, and keeps their fast paths.
pub fn boxed<'a>(learner: impl Learner<Model: 'static> + 'a) -> Box<AnyLearner<'a>> {
    Box::new(Erased(learner))
}

/// A model of an [`AnyLearner`]. The members of one bag are kept, and dropped, together.
#[derive(Clone)]
pub struct AnyModel {
    models: Arc<dyn Models>,
    index: usize,
}

/// Models of one type, which is hidden.
trait Models: Send + Sync {
    fn get(&self, index: usize) -> &dyn Model;
    fn predict(
        &self,
        indices: Range<usize>,
        features: &Features,
    ) -> Result<Vec<Predictions>, Error>;
}

impl<M: Model> Models for Vec<M> {
    fn get(&self, index: usize) -> &dyn Model {
        &self[index]
    }

    fn predict(
        &self,
        indices: Range<usize>,
        features: &Features,
    ) -> Result<Vec<Predictions>, Error> {
        M::predict_together(&self[indices], features)
    }
}

impl Model for AnyModel {
    fn predict(&self, features: &Features) -> Result<Predictions, Error> {
        self.models.get(self.index).predict(features)
    }

    fn predict_together(models: &[Self], features: &Features) -> Result<Vec<Predictions>, Error> {
        let follows =
            |a: &Self, b: &Self| Arc::ptr_eq(&a.models, &b.models) && a.index + 1 == b.index;
        let mut all = Vec::with_capacity(models.len());
        for run in models.chunk_by(follows) {
            all.extend(run[0].models.predict(run[0].index..run[0].index + run.len(), features)?);
        }
        Ok(all)
    }
}

impl fmt::Debug for AnyModel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("AnyModel").finish_non_exhaustive()
    }
}

struct Erased<L>(L);

impl<L: Learner<Model: 'static>> Learner for Erased<L> {
    type Model = AnyModel;

    fn fit(&self, sample: Sample<'_>, seed: Seed) -> Result<AnyModel, Error> {
        Ok(AnyModel { models: Arc::new(vec![self.0.fit(sample, seed)?]), index: 0 })
    }

    fn fit_members(
        &self,
        sample: Sample<'_>,
        resamples: &Resamples,
        seed: Seed,
    ) -> Result<Vec<AnyModel>, Error> {
        let models = Arc::new(self.0.fit_members(sample, resamples, seed)?);
        Ok((0..models.len()).map(|index| AnyModel { models: models.clone(), index }).collect())
    }

    fn react(
        &self,
        sample: Sample<'_>,
        edits: &[Edit],
        seed: Seed,
    ) -> Result<Vec<Reaction>, Error> {
        self.0.react(sample, edits, seed)
    }
}
