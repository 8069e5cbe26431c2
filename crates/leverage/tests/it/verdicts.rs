use leverage::estimator::{Column, Features};
use leverage::smoothers::Spline;
use leverage::{Dataset, Influence, Linear, Method, Misfit, Plan, Seed, Verdict, Verdicts};

use crate::simulate::{assert_close, columns, dataset, normals};

pub(crate) fn judge(data: &Dataset, seed: Seed) -> Verdicts {
    let fit = Linear::least_squares(data).unwrap().solve(data.sample()).unwrap();
    Verdicts::of_least_squares(&fit, seed).unwrap()
}

/// One data set in twenty has a false alarm, so one stray row is allowed beside the planted ones.
#[track_caller]
fn assert_finds(verdicts: &Verdicts, planted: &[usize]) {
    let bad = verdicts.bad_rows();
    assert!(
        planted.iter().all(|row| bad.contains(row)) && bad.len() <= planted.len() + 1,
        "{bad:?} {:?}",
        verdicts.misfits
    );
}

#[test]
fn about_one_clean_data_set_in_twenty_raises_an_alarm() {
    for (rows, features, sets) in [(20, 1, 200), (1_200, 3, 400), (12, 6, 2_000)] {
        let alarms = |&seed: &Seed| {
            !judge(&dataset(&columns(seed, rows, features)), seed).bad_rows().is_empty()
        };
        let rate = (0..sets).map(Seed).filter(alarms).count() as f64 / sets as f64;
        let error = (0.05 * 0.95 / sets as f64).sqrt();
        assert!((rate - 0.05).abs() < 3.0 * error, "{rate} at {rows} rows");
    }
}

#[test]
fn a_cluster_that_least_squares_passes_through_is_unmasked() {
    for (rows, features) in [(60, 2), (300, 8), (5_000, 40)] {
        let mut all = columns(Seed(1), rows, features);
        let planted: Vec<usize> = (0..rows / 6).collect();
        for column in &mut all {
            planted.iter().for_each(|&row| column[row] = 6.0 + 0.1 * column[row]);
        }
        planted.iter().for_each(|&row| all[features as usize][row] -= 20.0);
        let verdicts = judge(&dataset(&all), Seed(1));
        assert_finds(&verdicts, &planted);
        assert_eq!(verdicts.rows[0], Verdict::BadLeverage);
    }
}

#[test]
fn a_large_factor_is_judged_as_its_indicators_are() {
    let (rows, levels) = (2_000, 45);
    let mut all = columns(Seed(5), rows, 2);
    // Level 0 is the reference, and the last level has one row.
    let codes: Vec<u32> = (0..rows as u32)
        .map(|row| if row == 99 { levels - 1 } else { row % (levels - 1) })
        .collect();
    let planted = [0, 7, 44, 700];
    planted.iter().for_each(|&row| all[2][row] += 9.0);
    all[0][7] = 12.0;
    all[2][7] += 40.0;
    let numeric =
        |name: usize, values: Vec<f64>| Column::numeric(&format!("x{name}"), values).unwrap();
    let indicator = |level: u32| {
        numeric(10 + level as usize, codes.iter().map(|&code| f64::from(code == level)).collect())
    };
    let factor =
        Column::categorical("f", &codes, (0..levels).map(|level| level.to_string()).collect());
    let [found, expected] =
        [vec![factor.unwrap()], (1..levels).map(indicator).collect()].map(|more| {
            let features =
                [vec![numeric(0, all[0].clone()), numeric(1, all[1].clone())], more].concat();
            let data =
                Dataset::new(Features::new(rows, features).unwrap(), numeric(2, all[2].clone()))
                    .unwrap();
            judge(
                &data
                    .with_weights(
                        (0..rows).map(|row| 1.0 + 0.1 * (row % 3) as f64).collect::<Vec<_>>(),
                    )
                    .unwrap(),
                Seed(1),
            )
        });
    assert_finds(&found, &planted);
    assert_eq!((&found.rows, found.scores[99]), (&expected.rows, None));
    assert_close(found.scores, &Vec::from_iter(expected.scores.into_iter().flatten()), 1e-7);
}

#[test]
fn a_wild_response_in_a_level_of_two_rows_is_not_passed_over() {
    for (seed, levels) in (0..4).flat_map(|seed| [(Seed(seed), 5), (Seed(seed), 35)]) {
        let mut all = columns(seed, 1_200, 1);
        all[1][0] = 1_000.0;
        let codes: Vec<u32> =
            (0..1_200).map(|row| if row < 2 { levels - 1 } else { row % (levels - 1) }).collect();
        let factor =
            Column::categorical("f", &codes, (0..levels).map(|level| level.to_string()).collect());
        let [x, y] = [0, 1].map(|j| Column::numeric(["x", "y"][j], all[j].clone()).unwrap());
        let data =
            Dataset::new(Features::new(1_200, vec![x, factor.unwrap()]).unwrap(), y).unwrap();
        // The data cannot say which of the two is wrong.
        let bad = judge(&data, seed).bad_rows();
        assert!(bad.first().is_some_and(|&row| row < 2) && bad.len() <= 3, "{bad:?}");
    }
}

#[test]
fn each_kind_of_row_gets_its_verdict_at_any_size() {
    for far in [12.0, 1e4, 1e13] {
        let mut all = columns(Seed(2), 60, 1);
        (all[0][0], all[1][0]) = (far, far);
        (all[0][1], all[1][1]) = (-far, 2.0 * far);
        (all[0][2], all[1][2]) = (0.0, far);
        (all[0][3], all[1][3]) = (0.0, 0.0);
        let expected =
            [Verdict::GoodLeverage, Verdict::BadLeverage, Verdict::Outlier, Verdict::Ordinary];
        assert_eq!(judge(&dataset(&all), Seed(1)).rows[..4], expected, "{far}");
    }
}

#[test]
fn a_missing_value_code_in_several_rows_is_found() {
    let mut all = columns(Seed(3), 80, 2);
    all[0][..3].fill(999_999_999.0);
    all[1].iter_mut().for_each(|x| *x *= 1e-150);
    assert_finds(&judge(&dataset(&all), Seed(1)), &[0, 1, 2]);
}

#[test]
fn rare_levels_are_not_accused() {
    let [x, y] = &columns(Seed(4), 70, 1)[..] else { panic!() };
    let level = |row: usize| [0, 1, 1, 2, 2, 2].get(row).copied().unwrap_or(3 + row as u32 % 3);
    let codes: Vec<u32> = (0..70).map(level).collect();
    let mut y: Vec<f64> =
        y.iter().zip(&codes).map(|(y, &code)| y + 30.0 * f64::from(code * code)).collect();
    y[20] += 15.0;
    let factor = Column::categorical("f", &codes, (0..6).map(|l| l.to_string()).collect()).unwrap();
    let features = Features::new(70, vec![Column::numeric("x", &x[..]).unwrap(), factor]).unwrap();
    let verdicts =
        judge(&Dataset::new(features, Column::numeric("y", y).unwrap()).unwrap(), Seed(1));
    assert_finds(&verdicts, &[20]);
    assert_eq!((verdicts.rows[0], verdicts.scores[0]), (Verdict::GoodLeverage, None));
}

#[test]
fn weights_say_how_large_a_residual_may_be() {
    let x = normals(Seed(5), 90);
    let deviation = |row: usize| if row.is_multiple_of(3) { 100.0 } else { 1.0 };
    let mut y: Vec<f64> = normals(Seed(6), 90)
        .iter()
        .enumerate()
        .map(|(row, z)| x[row] + deviation(row) * z)
        .collect();
    y[1] += 12.0;
    let weights: Vec<f64> = (0..90).map(|row| deviation(row).powi(-2)).collect();
    assert_finds(&judge(&dataset(&[x, y]).with_weights(weights).unwrap(), Seed(1)), &[1]);
}

#[test]
fn rows_off_an_exact_fit_are_bad_and_no_others() {
    let x = normals(Seed(7), 30);
    let mut y: Vec<f64> = x.iter().map(|x| 0.1 + 0.3 * x).collect();
    assert_eq!(judge(&dataset(&[x.clone(), y.clone()]), Seed(1)).bad_rows(), []);
    (0..8).for_each(|row| y[row] += 0.01 * (row + 1) as f64);
    assert_eq!(judge(&dataset(&[x, y]), Seed(1)).bad_rows(), [0, 1, 2, 3, 4, 5, 6, 7]);
}

#[test]
fn a_poor_model_is_not_a_list_of_errors() {
    let (x, z) = (normals(Seed(8), 3_000), normals(Seed(9), 3_000));
    let x1 = || Some("x1".to_owned());
    type Law = fn(f64, f64) -> f64;
    let cases: [(Law, Misfit); 5] = [
        (|x, z| x + z * z, Misfit::SkewedNoise),
        (|x, z| x + z * (0.5 * x).exp(), Misfit::UnequalNoise(x1())),
        (|x, z| x * x + 0.3 * z, Misfit::Curvature(x1())),
        (|x, z| x + z * z.abs().sqrt(), Misfit::HeavyTails),
        (|x, z| f64::from(x + z > 1.0), Misfit::TiedTarget),
    ];
    for (law, misfit) in cases {
        let y = x.iter().zip(&z).map(|(&x, &z)| law(x, z)).collect();
        let verdicts = judge(&dataset(&[x.clone(), y]), Seed(1));
        assert!(verdicts.misfits.contains(&misfit), "{misfit:?} not in {:?}", verdicts.misfits);
        assert_eq!(verdicts.bad_rows(), [], "{misfit:?}");
    }
}

#[test]
fn a_gross_error_stands_out_even_from_skewed_noise() {
    let x = normals(Seed(8), 2_000);
    let mut y: Vec<f64> = x.iter().zip(normals(Seed(9), 2_000)).map(|(x, z)| x + z * z).collect();
    y[5] = 500.0;
    let verdicts = judge(&dataset(&[x, y]), Seed(1));
    assert_eq!(verdicts.bad_rows(), [5]);
    assert!(verdicts.excused.len() > 10);
}

#[test]
fn tiny_and_saturated_samples_accuse_nobody() {
    for (rows, features) in [(1, 1), (2, 1), (3, 1), (5, 9)] {
        let verdicts = judge(&dataset(&columns(Seed(1), rows, features)), Seed(1));
        assert_eq!((verdicts.method, verdicts.score_cut), (Method::OneAtATime, None));
        assert_eq!(verdicts.bad_rows(), []);
    }
}

#[test]
fn leave_one_out_residuals_find_a_spike_on_a_curve() {
    let x: Vec<f64> = (0..200).map(|i| f64::from(i) / 30.0).collect();
    let mut y: Vec<f64> =
        x.iter().zip(normals(Seed(1), 200)).map(|(x, z)| x.sin() + 0.1 * z).collect();
    y[77] += 1.0;
    let data = dataset(&[x, y]);
    let resamples = Plan { bags: 5, ..Plan::default() }.draw(200).unwrap();
    let influence =
        Influence::of_smoother(&Spline::new(&data, None).unwrap(), &data, &resamples).unwrap();
    let verdicts = Verdicts::of_leave_one_out(&influence, &data).unwrap();
    assert_finds(&verdicts, &[77]);
    assert_eq!((verdicts.rows[77], verdicts.rows[0]), (Verdict::Outlier, Verdict::GoodLeverage));
    assert!(Verdicts::of_leave_one_out(&influence.select(&[1, 2]), &data).is_err());
}
