//! The user's own counts, views of a resample, and transformations.

use resample::{Plan, Resamples, Scheme};

use crate::{matrix, plan};

fn two_resamples() -> Resamples {
    Resamples::from_counts(4, vec![3.0, 0.0, 1.0, 0.0, 1.0, 1.0, 1.0, 1.0]).unwrap()
}

#[test]
fn stacking_keeps_every_resample_in_order() {
    let bytes = Resamples::from_counts(2, vec![1.0, 0.0, 0.0, 3.0]).unwrap();
    let fractions = Resamples::from_counts(2, vec![0.5, 2.0]).unwrap();
    for parts in [[bytes.clone(), bytes.clone()], [fractions, bytes.clone()]] {
        let stacked = Resamples::stack(&parts).unwrap();
        let expected = parts.iter().flat_map(Resamples::iter).map(|counts| counts.to_vec());
        assert!(stacked.iter().map(|counts| counts.to_vec()).eq(expected));
    }
    assert!(Resamples::stack(&[]).is_err());
    assert!(Resamples::stack(&[bytes, Resamples::identity(3, 1).unwrap()]).is_err());
}

#[test]
fn counts_are_bytes_only_where_nothing_is_lost() {
    for (count, bytes) in [(255.0, true), (256.0, false), (0.5, false), (1e300, false)] {
        let resamples = Resamples::from_counts(2, vec![1.0, count]).unwrap();
        assert_eq!(matrix(&resamples), [[1.0, count]]);
        assert_eq!(resamples.get(0).unwrap().as_bytes().is_some(), bytes);
    }
}

#[test]
fn views_are_zero_past_the_end() {
    for last in [2.0, 2.5] {
        let resamples = Resamples::from_counts(3, vec![1.0, 0.0, last, 7.0, 7.0, 7.0]).unwrap();
        let counts = resamples.get(0).unwrap();
        let mut out = [9.0; 4];
        counts.copy_to(1, &mut out);
        assert_eq!(out, [0.0, last, 0.0, 0.0]);
        counts.copy_to(usize::MAX, &mut out);
        assert_eq!((out, counts.get(3)), ([0.0; 4], 0.0));
        assert!(resamples.get(2).is_none());
    }
}

#[test]
fn the_two_case_weights_of_the_paper() {
    let resamples = two_resamples();
    assert_eq!(
        matrix(&resamples.with_absent_restored().unwrap()),
        [[3.0, 0.5, 1.0, 0.5], [1.0; 4]]
    );
    assert_eq!(matrix(&resamples.presence_only().unwrap()), [[1.0, 0.0, 1.0, 0.0], [1.0; 4]]);
    let transformed = Plan::default().draw(9).unwrap().presence_only().unwrap();
    assert_eq!((transformed.scheme(), transformed.balance(0)), (None, None));
}

#[test]
fn equal_totals_are_recognized() {
    assert_eq!(two_resamples().balance(0), None);
    let rounded = Resamples::from_counts(2, vec![0.1, 0.3, 0.2, 0.2, 0.3, 0.1]).unwrap();
    assert_eq!((rounded.balance(1), rounded.balance(2)), (Some(0.0), None));
    let identity = Resamples::identity(3, 2).unwrap();
    assert_eq!(identity, Resamples::from_counts(3, vec![1.0; 6]).unwrap());
}

#[test]
fn selected_rows_keep_their_counts_and_balance() {
    assert_eq!(matrix(&two_resamples().select_rows(&[2, 0]).unwrap()), [[1.0, 3.0], [1.0, 1.0]]);
    let strata = [5, 5, 5, 8, 8, 8, 8];
    let all =
        Plan { strata: Some(&strata), ..plan(Scheme::Balanced, 2, Some(0.7)) }.draw(7).unwrap();
    let kept = all.select_rows(&[6, 5, 4, 3, 0]).unwrap();
    assert_eq!(kept.strata(), Some(&[0, 0, 0, 0, 1][..]));
    assert_eq!((kept.balance(0), kept.balance(4)), (Some(0.25), all.balance(0)));
    assert_ne!(all.balance(0), Some(0.25));
}
