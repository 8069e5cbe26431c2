use ensemble::estimator::contract::Contract;
use ensemble::estimator::{Dataset, Error, Learner, Model, Sample};
use ensemble::resample::{Resamples, Seed};
use ensemble::{Bag, RepeatRows, Vote, most_probable};

use crate::learners::*;

/// A mean that treats every row as present once.
struct Unweighted;

impl Learner for Unweighted {
    type Model = Curve;

    fn fit(&self, sample: Sample<'_>, seed: Seed) -> Result<Curve, Error> {
        Mean.fit(sample.with_counts(&vec![1.0; sample.rows()])?, seed)
    }
}

fn five_labels() -> Dataset {
    labelled(&[0.0; 5], &[0, 0, 1, 1, 2])
}

#[test]
fn repeated_rows_stand_for_counts_and_keep_absent_classes() {
    let data = five_labels();
    let sample = data.sample().with_counts(&[3.0, 0.0, 0.0, 1.0, 0.0]).unwrap();
    let model = RepeatRows(Unweighted).fit(sample, Seed(1)).unwrap();
    assert_eq!(model.predict(&at(&[0.0])).unwrap().values(), [0.75, 0.25, 0.0]);
    Contract::default().check(&RepeatRows(Unweighted), &data).unwrap();
}

#[test]
fn what_repeated_rows_cannot_express_is_refused() {
    let refusal = |sample| RepeatRows(Unweighted).fit(sample, Seed(1)).err().unwrap().to_string();
    let data = five_labels();
    let weighted = five_labels().with_weights([1.0, 2.0, 1.0, 1.0, 1.0]).unwrap();
    assert!(refusal(data.sample().with_counts(&[0.5; 5]).unwrap()).contains("whole counts"));
    assert!(refusal(data.sample().with_counts(&[1e12; 5]).unwrap()).contains("limit"));
    assert!(refusal(weighted.sample()).contains("equal precision weights"));
}

#[test]
fn a_majority_can_differ_from_the_mean_probability() {
    let (mild, sure, tied) = ([2., 1., 1., 1., 0.], [0., 0., 1., 1., 0.], [1., 0., 0., 0., 1.]);
    let resamples = Resamples::from_counts(5, [mild, mild, sure, tied].concat()).unwrap();
    let (data, new) = (five_labels(), at(&[0.0]));
    let votes = Bag::new(Vote(Mean), &resamples).fit(data.sample(), Seed(1)).unwrap();
    let means = Bag::new(Mean, &resamples).fit(data.sample(), Seed(1)).unwrap();
    assert_eq!(votes.predict(&new).unwrap().values(), [0.625, 0.25, 0.125]);
    assert_eq!(most_probable(means.predict(&new).unwrap().values()), Some(1));
    assert!(Vote(Mean).fit(noisy_line(3, Seed(1)).sample(), Seed(1)).is_err());
}

#[test]
fn the_order_of_a_sum_cannot_break_a_tie() {
    let (upward, downward) = (0.1 + 0.2 + 0.3, 0.3 + 0.2 + 0.1);
    assert_ne!(upward, downward);
    assert_eq!(most_probable(&[0.0, upward, downward]), Some(1));
    assert_eq!(most_probable(&[0.0, downward, upward]), Some(1));
    assert_eq!(most_probable(&[]), None);
}

#[test]
fn a_bag_keeps_the_contract_of_its_members() {
    let resamples = plan(ensemble::resample::Scheme::Balanced, 5).draw(20).unwrap();
    let contract = Contract { counts_are_copies: false, ..Contract::default() };
    contract.check(&Bag::new(Line, &resamples), &noisy_line(20, Seed(1))).unwrap();
}
