use ensemble::estimator::contract::Contract;
use ensemble::estimator::{Dataset, Learner, Model};
use ensemble::resample::{Resamples, Seed};
use ensemble::{Bag, InputNoise, OutputNoise, ResampledResiduals};

use crate::learners::*;

/// The first output at `x` of 4,000 members that differ by their noise alone.
fn members_at(learner: impl Learner, data: &Dataset, x: f64) -> Vec<f64> {
    let alone = Resamples::identity(data.rows(), 4000).unwrap();
    let bag = Bag::new(learner, &alone).fit(data.sample(), Seed(1)).unwrap();
    bag.members().iter().map(|member| member.predict(&at(&[x])).unwrap().values()[0]).collect()
}

#[test]
fn input_noise_shrinks_a_slope_as_ridge_does() {
    let x: Vec<f64> = (-100..=100).map(|x| 1e3 * f64::from(x)).collect();
    let data = Dataset::from_columns(&[&x], &x).unwrap();
    let noisy = InputNoise::new(Line, data.features(), 0.5).unwrap();
    assert_close(mean(&members_at(noisy, &data, 1e5)), 1e5 / 1.25, 0.01);
}

#[test]
fn output_noise_has_the_given_size() {
    let data = noisy_line(25, Seed(2));
    let means = members_at(OutputNoise::new(Mean, 3.0).unwrap(), &data, 0.0);
    assert_close(standard_deviation(&means), 3.0 / 5.0, 0.05);
}

#[test]
fn flipped_labels_keep_the_shares_of_the_classes() {
    let x: Vec<f64> = (0..20).map(f64::from).collect();
    let data = labelled(&x, &(0..20).map(|row| u32::from(row < 4)).collect::<Vec<_>>());
    assert_close(mean(&members_at(OutputNoise::new(Mean, 0.5).unwrap(), &data, 0.0)), 0.8, 0.01);
    assert_close(mean(&members_at(OutputNoise::new(Nearest, 0.5).unwrap(), &data, 0.0)), 0.4, 0.08);
    assert!(OutputNoise::new(Mean, 1.5).unwrap().fit(data.sample(), Seed(1)).is_err());
    assert!(ResampledResiduals(Mean).fit(data.sample(), Seed(1)).is_err());
}

#[test]
fn resampled_residuals_leave_a_linear_fit_unchanged_on_average() {
    let weights: Vec<f64> = (0..30).map(|row| f64::from(1 + row % 3 * 10)).collect();
    let data = noisy_line(30, Seed(3)).with_weights(weights.clone()).unwrap();
    let plain = members_at(Mean, &data, 0.0)[0];
    let members = members_at(ResampledResiduals(Mean), &data, 0.0);
    let spread = standard_deviation(&members);
    assert!((mean(&members) - plain).abs() < 3.0 * spread / 4000_f64.sqrt());

    let pairs = data.target().values().iter().zip(&weights);
    let residuals: Vec<f64> = pairs.map(|(y, weight)| (y - plain) * weight.sqrt()).collect();
    let total: f64 = weights.iter().sum();
    assert_close(spread, standard_deviation(&residuals) * (29.0 / 30.0 / total).sqrt(), 0.05);
}

#[test]
fn all_perturbations_compose_and_keep_the_contract() {
    let data = noisy_line(15, Seed(4));
    let inner = InputNoise::new(Line, data.features(), 0.2).unwrap();
    let all = ResampledResiduals(OutputNoise::new(inner, 0.3).unwrap());
    Contract { counts_are_copies: false, ..Contract::default() }.check(&all, &data).unwrap();
    assert!(OutputNoise::new(Line, -1.0).is_err());
    assert!(InputNoise::new(Line, data.features(), f64::NAN).is_err());
}
