use resample::{Resamples, Seed};

use crate::{Edit, Error, Learner, Model, Reaction, Sample};

/// A learner chosen at run time. [`boxed`] makes one, and a reference to one is a [`Learner`].
pub type AnyLearner<'a> = dyn Learner<Model = Box<dyn Model>> + 'a;

/// Erases the type of `learner` and of its models, and keeps its fast paths.
pub fn boxed<'a>(learner: impl Learner<Model: 'static> + 'a) -> Box<AnyLearner<'a>> {
    Box::new(BoxedModels(learner))
}

struct BoxedModels<L>(L);

impl<L: Learner<Model: 'static>> Learner for BoxedModels<L> {
    type Model = Box<dyn Model>;

    fn fit(&self, sample: Sample<'_>, seed: Seed) -> Result<Self::Model, Error> {
        Ok(Box::new(self.0.fit(sample, seed)?))
    }

    fn fit_members(
        &self,
        sample: Sample<'_>,
        resamples: &Resamples,
        seed: Seed,
    ) -> Result<Vec<Self::Model>, Error> {
        let members = self.0.fit_members(sample, resamples, seed)?;
        Ok(members.into_iter().map(|member| Box::new(member) as Self::Model).collect())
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
