use std::fmt;

use estimator::{Edit, Error, Learner, Reaction, Sample, parallel, validate};
use resample::{Resamples, Seed};

use crate::{BaggedModel, Tally};

/// The average of a learner's fits to fixed resamples. It is itself a [`Learner`].
///
/// The resamples are part of the bag, so that it is a fixed function of the data, as Appendix B
/// needs. An edit passes to each member, and costs nothing in those that lack the row.
#[derive(Clone, Copy)]
pub struct Bag<'a, L> {
    learner: L,
    resamples: &'a Resamples,
    on_member: &'a (dyn Fn() + Sync),
}

impl<'a, L: Learner> Bag<'a, L> {
    /// A bag with one member per resample.
    pub fn new(learner: L, resamples: &'a Resamples) -> Self {
        Self { learner, resamples, on_member: &|| () }
    }

    /// Calls `on_member` each time that a member has answered a call of [`Learner::react`].
    pub fn with_progress(self, on_member: &'a (dyn Fn() + Sync)) -> Self {
        Self { on_member, ..self }
    }
}

impl<L: fmt::Debug> fmt::Debug for Bag<'_, L> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut bag = formatter.debug_struct("Bag");
        bag.field("learner", &self.learner).field("bags", &self.resamples.bags());
        bag.finish_non_exhaustive()
    }
}

impl<L: Learner> Learner for Bag<'_, L> {
    type Model = BaggedModel<L::Model>;

    fn fit(&self, sample: Sample<'_>, seed: Seed) -> Result<Self::Model, Error> {
        Ok(BaggedModel::new(self.learner.fit_members(sample, self.resamples, seed)?))
    }

    fn react(
        &self,
        sample: Sample<'_>,
        edits: &[Edit],
        seed: Seed,
    ) -> Result<Vec<Reaction>, Error> {
        let ask_member = |bag: usize| {
            let counts = sample.member_counts(self.resamples, bag)?;
            let member = sample.with_counts(&counts)?;
            let reactions = self.learner.react(member, edits, seed.child(bag as u64))?;
            validate::length("a member's list of reactions", edits.len(), reactions.len())?;
            (self.on_member)();
            let each =
                |value: fn(&Reaction) -> f64| reactions.iter().map(value).collect::<Vec<_>>();
            let counts: Vec<f64> = edits.iter().map(|edit| member.count(edit.row)).collect();
            let slopes: Vec<_> = reactions.iter().map(|reaction| reaction.frozen_slope).collect();
            Ok::<_, Error>((counts, each(|r| r.fitted), each(|r| r.shift), slopes))
        };

        let bags = self.resamples.bags();
        let mut tally = Tally::new(edits.len());
        let mut slope_sums = vec![Some(0.0); edits.len()];
        let cost = parallel::fit_cost(sample);
        parallel::try_for_each(bags, cost, ask_member, |(counts, fitted, shifts, slopes)| {
            tally.add(&counts, &fitted, &shifts);
            for (sum, slope) in slope_sums.iter_mut().zip(slopes) {
                *sum = sum.zip(slope).map(|(sum, slope)| sum + slope);
            }
        })?;

        let summaries = tally.summarize(self.resamples, edits.iter().map(|edit| edit.row));
        let reactions = summaries.zip(slope_sums).map(|(summary, slope_sum)| {
            let slope = slope_sum.map(|sum| sum / bags as f64);
            let mut reaction = Reaction::new(summary.fitted, summary.effect, slope);
            reaction.shift_error = summary.effect_error;
            reaction.out_of_bag = summary.out_of_bag;
            reaction
        });
        Ok(reactions.collect())
    }
}
