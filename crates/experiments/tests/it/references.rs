//! Values from an independent NumPy implementation, from quadrature and from closed forms.

use experiments::paper::{figure2, figure6, figure8, table1};
use experiments::{Estimate, Run};

fn quick() -> Run<'static> {
    Run { quick: true, ..Run::default() }
}

fn assert_within_chance(ours: Estimate, truth: f64) {
    assert!((ours.value - truth).abs() < 4.0 * ours.standard_error, "{ours:?} against {truth}");
}

#[test]
fn table_1_agrees_with_the_moments_of_order_statistics() {
    let medians = [0.07344, 0.08117, 0.11402, 1.1695, 7.3437];
    let bagged = [0.06285, 0.07008, 0.10487, 1.5678, 6.2854];
    for (index, row) in table1::run(&Run::default()).unwrap().0.iter().enumerate() {
        assert_within_chance(row.average, (1.0 + 99.0 * row.contamination) / 20.0);
        assert_within_chance(row.median.plain, medians[index]);
        assert_within_chance(row.median.bagged, bagged[index]);
    }
}

#[test]
fn the_middle_ranks_get_their_known_weight() {
    assert_within_chance(figure2::run(&quick()).unwrap().middle_weight, 0.1717);
}

#[test]
fn the_spline_has_the_reference_leverages() {
    let result = figure6::run(&quick()).unwrap();
    let expected = [(0.96936, 0.23723), (0.48756, -0.04080), (0.49724, -0.02940)];
    for (row, (leverage, fitted)) in result.marked.into_iter().zip(expected) {
        assert!((result.plain.leverage[row] - leverage).abs() < 1e-5);
        assert!((result.plain.fitted[row] - fitted).abs() < 1e-5);
    }
}

#[test]
fn the_absence_curves_have_the_reference_gaps() {
    let gap = figure8::run(&quick()).unwrap().claims()[1].measured.unwrap();
    assert!((gap.value - 0.016).abs() < 5e-4, "{gap:?}");
}
