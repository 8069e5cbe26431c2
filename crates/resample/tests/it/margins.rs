//! Sizes, totals, groups and strata: what holds in every draw.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use resample::{Plan, Scheme, Seed, subsample_rows};

use crate::{matrix, plan, row_totals};

fn assert_margins(plan: Plan, rows: usize) {
    let resamples = plan.draw(rows).unwrap();
    assert_eq!((resamples.rows(), resamples.bags()), (rows, plan.bags));
    let totals = row_totals(&resamples);
    let stratum = |row: usize| plan.strata.map_or(0, |strata| strata[row]);
    let replace = matches!(plan.scheme, Scheme::Balanced | Scheme::Bootstrap);
    let balanced = matches!(plan.scheme, Scheme::Balanced | Scheme::BalancedSubsample);
    for label in 0..3 {
        let members: Vec<_> = (0..rows).filter(|&row| stratum(row) == label).collect();
        let size = (plan.fraction.unwrap() * members.len() as f64).round().max(1.0);
        for counts in resamples.iter().filter(|_| !members.is_empty()) {
            assert_eq!(members.iter().map(|&row| counts.get(row)).sum::<f64>(), size);
            assert!(replace || counts.iter().all(|count| count <= 1.0));
        }
        let mean = size * plan.bags as f64 / members.len() as f64;
        for row in members {
            assert_eq!(resamples.balance(row).is_some(), balanced);
            if let Some(variance) = resamples.balance(row) {
                assert!((totals[row] - mean).abs() < 1.0, "{} against {mean}", totals[row]);
                assert!((variance - mean.fract() * (1.0 - mean.fract())).abs() < 1e-9);
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn sizes_and_totals_are_exact(
        strata in prop::collection::vec(0..3u32, 10..900),
        stratified: bool,
        bags in 1..40usize,
        fraction in 0.06..1.0,
        seed: u64,
    ) {
        for (scheme, most) in [(Scheme::Balanced, 3.0), (Scheme::Bootstrap, 3.0), (Scheme::Subsample, 1.0), (Scheme::BalancedSubsample, 1.0)] {
            let (rows, strata) = (strata.len(), stratified.then_some(&strata[..]));
            assert_margins(Plan { seed: Seed(seed), strata, ..plan(scheme, bags, Some(fraction * most)) }, rows);
        }
    }
}

#[test]
fn margins_hold_at_extreme_shapes() {
    for scheme in
        [Scheme::Balanced, Scheme::Bootstrap, Scheme::Subsample, Scheme::BalancedSubsample]
    {
        for (rows, bags, fraction) in [
            (1, 1, 1.0),
            (1, 7, 1.0),
            (2, 5, 0.5),
            (256, 9, 1.0),
            (257, 9, 1.0),
            (20_000, 16, 0.9),
            (9000, 3, 1.2e-4),
            (3000, 9, 0.9997),
            (40, 9000, 0.9),
            (70, 5000, 0.9),
            (2048, 1, 1.0),
        ] {
            assert_margins(plan(scheme, bags, Some(fraction)), rows);
        }
    }
}

#[test]
fn counts_past_a_byte_are_kept_whole() {
    for scheme in [Scheme::Balanced, Scheme::Bootstrap] {
        for (rows, fraction, bytes) in [
            (3, 100.0, true),
            (3, 256.0, false),
            (300, 225.0, false),
            (2100, 100.0, true),
            (2100, 225.0, false),
            (1, 229.0, true),
            (1, 256.0, false),
        ] {
            let plan = plan(scheme, 12, Some(fraction));
            assert_margins(plan, rows);
            assert_eq!(plan.draw(rows).unwrap().get(0).unwrap().as_bytes().is_some(), bytes);
        }
    }
}

#[test]
fn default_sizes() {
    let size = |scheme| plan(scheme, 3, None).draw(51).unwrap().get(2).unwrap().iter().sum::<f64>();
    let sizes = Scheme::ALL.map(|scheme| (size(scheme) * 1e9).round() / 1e9);
    assert_eq!(sizes, [51.0, 51.0, 32.0, 32.0, 25.0, 51.0, 50.0, 34.0]);
}

#[test]
fn leave_one_out_goes_through_the_groups_in_order() {
    let plan = Plan {
        groups: Some(&[9, 4, 9, 7]),
        strata: Some(&[0, 1, 0, 0]),
        ..plan(Scheme::LeaveOneOut, 0, None)
    };
    let expected = [[0.0, 1.0, 0.0, 1.0], [1.0, 0.0, 1.0, 1.0], [1.0, 1.0, 1.0, 0.0]];
    assert_eq!(matrix(&plan.draw(4).unwrap()), expected);
}

#[test]
fn leave_one_out_lacks_each_row_in_turn() {
    let lacking = |rows: &[usize]| -> Vec<Vec<f64>> {
        (0..4).map(|bag| rows.iter().map(|&row| f64::from(row != bag)).collect()).collect()
    };
    for groups in [None, Some(&[7, 2, u32::MAX, 0][..])] {
        let resamples = Plan { groups, ..plan(Scheme::LeaveOneOut, 0, None) }.draw(4).unwrap();
        assert_eq!(matrix(&resamples), lacking(&[0, 1, 2, 3]));
        assert_eq!(matrix(&resamples.select_rows(&[3, 1]).unwrap()), lacking(&[3, 1]));
    }
}

#[test]
fn folds_partition_every_stratum_evenly() {
    let strata: Vec<u32> = (0..47).map(|row| row % 7 % 3).collect();
    let resamples =
        Plan { strata: Some(&strata), ..plan(Scheme::KFold, 5, None) }.draw(47).unwrap();
    assert_eq!(row_totals(&resamples), [4.0; 47]);
    assert_eq!(resamples.balance(46), Some(0.0));
    for label in [None, Some(0), Some(1), Some(2)] {
        let members = (0..47).filter(|&row| label.is_none_or(|label| strata[row] == label));
        for counts in resamples.iter() {
            let held_out = members.clone().filter(|&row| counts.get(row) == 0.0).count();
            assert!((held_out as f64 - members.clone().count() as f64 / 5.0).abs() < 1.0);
        }
    }
}

#[test]
fn groups_are_drawn_as_rows_would_be() {
    let groups = [70, 3, 70, 8, 8, 5, 3, 1, 70];
    let codes = [0, 1, 0, 2, 2, 3, 1, 4, 0];
    for scheme in Scheme::ALL {
        let plain = plan(scheme, 4, None);
        let grouped = Plan { groups: Some(&groups), ..plain }.draw(9).unwrap();
        let expanded = plain.draw(5).unwrap().select_rows(&codes.map(|code| code as usize));
        assert_eq!(matrix(&grouped), matrix(&expanded.unwrap()));
        assert_eq!((grouped.groups(), grouped.scheme()), (Some(&codes[..]), Some(scheme)));
    }
}

#[test]
fn groups_nest_in_strata() {
    let (groups, strata) = ([0, 1, 2, 0, 3, 4, 4], [6, 2, 6, 6, 2, 2, 2]);
    let plan = Plan { groups: Some(&groups), strata: Some(&strata), ..Plan::default() };
    for counts in matrix(&plan.draw(7).unwrap()) {
        assert_eq!((counts[0], counts[5]), (counts[3], counts[6]));
        assert_eq!((counts[0] + counts[2], counts[1] + counts[4] + counts[5]), (2.0, 3.0));
    }
}

#[test]
fn a_small_subsample_of_many_rows_is_distinct() {
    let mut rng = Seed(1).rng();
    for (rows, size) in [(1_000_000_000, 20), (6, 6), (0, 0)] {
        let picked = subsample_rows(&mut rng, rows, size).unwrap();
        let distinct: std::collections::BTreeSet<_> =
            picked.iter().filter(|&&row| row < rows).collect();
        assert_eq!(distinct.len(), size);
    }
}
