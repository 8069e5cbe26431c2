use leverage::estimator::{Column, Features};
use leverage::{Dataset, Deletion, Linear, Seed, dfbetas};

use crate::simulate::{assert_close, columns, dataset};

fn deletion(data: &Dataset) -> Deletion {
    Deletion::new(&Linear::least_squares(data).unwrap().solve(data.sample()).unwrap()).unwrap()
}

/// R 4.2: `lm(stack.loss ~ Air.Flow + Water.Temp, head(stackloss, 12), weights = w)`.
#[test]
#[rustfmt::skip]
fn weighted_diagnostics_equal_rs() {
    let data = dataset(&[
        vec![80., 80., 75., 62., 62., 62., 62., 62., 58., 58., 58., 58.],
        vec![27., 27., 25., 24., 22., 23., 24., 24., 23., 18., 18., 17.],
        vec![42., 37., 37., 28., 18., 18., 19., 20., 15., 14., 14., 13.],
    ]);
    let data = data.with_weights([1., 2., 0.5, 1., 3., 1., 0.25, 2., 1., 1., 4., 1.]).unwrap();
    let found = deletion(&data);
    assert_close(found.studentized, &[
        1.093105306576, -1.535267850608, 0.8319007407528, 4.237669401243, -0.9177378481923,
        -0.6628126389692, -0.2462402442116, -0.3275857141639, -0.4595916470625, 0.1202202922189,
        0.3474179868433, -0.02357172469733,
    ], 1e-11);
    assert_close(found.cooks_distance, &[
        0.1654611730156, 1.006874931712, 0.02372663836204, 0.4115752074211, 0.06994456904711,
        0.01740038045794, 0.000973943768845, 0.01964534335922, 0.02264794543018,
        0.0009281470596299, 0.06304864875992, 5.943550322699e-05,
    ], 1e-11);
    assert_close(found.dffits, &[
        0.7121318932222, -1.864425860378, 0.2621916199886, 1.887114568728, -0.454043631941,
        -0.2212445021153, -0.05115533373426, -0.2304133501781, -0.2489761461027, 0.04979488230397,
        0.4131178666257, -0.01258990402054,
    ], 1e-11);
    let found = dfbetas(&Linear::least_squares(&data).unwrap().solve(data.sample()).unwrap()).unwrap();
    assert_close(found.iter().map(|row| row[0]), &[
        -0.5917391569225, 1.549226761594, -0.1880960644279, 0.406625586861, -0.1501718936738,
        -0.06021003157672, -0.01102268402007, -0.04964826475794, -0.1084250900343,
        0.02602296902756, 0.2158967538533, -0.005304432578255,
    ], 1e-11);
    assert_close(found.iter().map(|row| row[2]), &[
        -0.1000358626724, 0.261902958015, -0.06725525815697, 1.511227447128, -0.1394759318435,
        -0.1412972980297, -0.04096589877862, -0.1845181976463, -0.1955003927638,
        -0.03172476789286, -0.2632011127387, 0.00981725378263,
    ], 1e-11);
}

#[test]
fn a_row_that_alone_fixes_a_coefficient_has_no_diagnostics() {
    let [x, y] = &columns(Seed(1), 6, 1)[..] else { panic!() };
    let level = Column::from_labels("f", &["a", "a", "b", "a", "a", "a"]).unwrap();
    let dummy = Column::numeric("d", level.values()).unwrap();
    for lone in [level, dummy] {
        let features = Features::new(6, vec![Column::numeric("x", &x[..]).unwrap(), lone]).unwrap();
        let found =
            deletion(&Dataset::new(features, Column::numeric("y", &y[..]).unwrap()).unwrap());
        for values in [found.studentized, found.cooks_distance, found.dffits] {
            assert!(values.iter().enumerate().all(|(row, value)| value.is_none() == (row == 2)));
        }
    }
}

#[test]
fn an_exact_fit_has_no_diagnostics_made_of_rounding() {
    let x: Vec<f64> = (0..20).map(|i| 1e6 + 0.1 * f64::from(i)).collect();
    let mut y: Vec<f64> = (0..20).map(|i| 0.3 * f64::from(i)).collect();
    assert_eq!(deletion(&dataset(&[x.clone(), y.clone()])).cooks_distance, [None; 20]);

    y[4] += 1.0;
    let found = deletion(&dataset(&[x, y]));
    assert!(found.studentized[4].is_none() && found.cooks_distance[4].is_some());
    assert!(found.studentized[5].is_some());
}

/// A row's studentized residual is its prediction error under the other rows, over its standard error.
#[test]
fn a_wild_cell_keeps_its_diagnostics() {
    for wild_column in [0, 1] {
        let mut all = columns(Seed(2), 12, 1);
        all[wild_column][11] = 1e12;
        let (x, y) = (&all[0][..11], &all[1][..11]);
        let [mean_x, mean_y] = [x, y].map(|values| values.iter().sum::<f64>() / 11.0);
        let pairs = || x.iter().zip(y).map(|(x, y)| (x - mean_x, y - mean_y));
        let spread: f64 = pairs().map(|(x, _)| x * x).sum();
        let slope = pairs().map(|(x, y)| x * y).sum::<f64>() / spread;
        let variance = pairs().map(|(x, y)| (y - slope * x).powi(2)).sum::<f64>() / 9.0;
        let away = all[0][11] - mean_x;
        let error = (variance * (1.0 + 1.0 / 11.0 + away * away / spread)).sqrt();
        let expected = (all[1][11] - mean_y - slope * away) / error;
        assert_close([deletion(&dataset(&all)).studentized[11]], &[expected], 1e-12);
    }
}

#[test]
fn a_penalized_fit_is_refused() {
    let data = dataset(&columns(Seed(3), 10, 1));
    assert!(
        Deletion::new(&Linear::ridge(&data, Some(1.0)).unwrap().solve(data.sample()).unwrap())
            .is_err()
    );
}
