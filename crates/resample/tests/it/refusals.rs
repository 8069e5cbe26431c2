//! Bad requests get an error that names the cause.

use resample::{Error, MAX_BAGS, Plan, Resamples, Scheme, Seed, subsample_rows};

use crate::plan;

#[track_caller]
fn assert_refused<T>(result: Result<T, Error>, cause: &str) {
    let message = result.err().expect("a refusal").to_string();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn sizes_past_the_limits() {
    assert_refused(Plan::default().draw(0), "no rows");
    assert_refused(Plan::default().draw(usize::MAX), "too many");
    assert_refused(Resamples::identity(3, 0), "bags");
    for bags in [0, MAX_BAGS + 1, usize::MAX] {
        assert_refused(plan(Scheme::Balanced, bags, None).draw(5), "bags must be from 1");
    }
    assert_refused(plan(Scheme::Balanced, 1001, None).draw(10_000_000), "at most 1000 bags");
    assert_refused(plan(Scheme::Bayesian, 1000, None).draw(10_000_000), "at most 125 bags");
    assert_refused(plan(Scheme::Bootstrap, 1000, Some(100.0)).draw(10_000_000), "at most 10 bags");
    assert_refused(plan(Scheme::LeaveOneOut, 1, None).draw(100_001), "use k-fold");
}

#[test]
fn fractions_that_do_not_suit_the_scheme() {
    for fraction in [0.0, -1.0, f64::NAN, f64::INFINITY, 1001.0] {
        assert_refused(plan(Scheme::Balanced, 5, Some(fraction)).draw(5), "above 0");
    }
    assert_refused(plan(Scheme::Subsample, 5, Some(1.1)).draw(5), "at most 1 ");
    assert_refused(plan(Scheme::Bootstrap, 5, Some(0.01)).draw(5), "raise the fraction");
    for scheme in [Scheme::Half, Scheme::Bayesian, Scheme::LeaveOneOut, Scheme::KFold] {
        assert_refused(plan(scheme, 5, Some(0.5)).draw(5), "does not apply");
    }
}

#[test]
fn folds_and_labels() {
    assert_refused(plan(Scheme::KFold, 6, None).draw(5), "from 2 to 5 bags");
    assert_refused(plan(Scheme::KFold, 1, None).draw(5), "from 2 to 5 bags");
    let one_group = Plan { groups: Some(&[4, 4]), ..plan(Scheme::LeaveOneOut, 1, None) };
    assert_refused(one_group.draw(2), "at least 2 groups");
    assert_refused(one_group.draw(3), "groups have 2 entries for 3 rows");
    let split = Plan { scheme: Scheme::Bootstrap, strata: Some(&[0, 1]), ..one_group };
    assert_refused(split.draw(2), "row 2 is in another stratum");
}

#[test]
fn supplied_counts() {
    assert_refused(Resamples::from_counts(0, vec![]), "no rows");
    assert_refused(Resamples::from_counts(2, vec![]), "bags");
    assert_refused(Resamples::from_counts(2, vec![1.0; 3]), "whole resamples");
    assert_refused(Resamples::from_counts(2, vec![1.0, 1.0, 0.0, 0.0]), "resample 2 is empty");
    for count in [-1.0, f64::NAN, f64::INFINITY] {
        assert_refused(
            Resamples::from_counts(2, vec![1.0, 1.0, count, 1.0]),
            "resample 2 gives row 1",
        );
    }
    let resamples = Resamples::from_counts(2, vec![1.0, 0.0]).unwrap();
    assert_refused(resamples.select_rows(&[1]), "resample 1 is empty");
    assert_refused(resamples.select_rows(&[2]), "no row 3");
    assert_refused(resamples.select_rows(&[]), "no rows");
    assert_refused(subsample_rows(&mut Seed(1).rng(), 2, 3), "cannot pick 3");
}

#[test]
fn scheme_names_parse_back() {
    for scheme in Scheme::ALL {
        assert_eq!(scheme.to_string().parse(), Ok(scheme));
    }
    assert_refused("jackknife".parse::<Scheme>(), "leave-one-out");
}
