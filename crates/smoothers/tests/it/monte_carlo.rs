//! The reported Monte Carlo error against the spread over seeds.

use estimator::{Dataset, Seed};
use smoothers::resample::Scheme;
use smoothers::{Linear, Plan, Smoother};

use crate::designs::{normals, random};

const SEEDS: u64 = 500;

/// For each row, the root mean square of the reported error over the true spread; sorted.
fn ratios(data: &Dataset, plan: Plan<'_>) -> Vec<f64> {
    let model = Linear::least_squares(data).unwrap();
    let run = |seed| {
        let resamples = Plan { seed: Seed(seed), ..plan }.draw(data.rows()).unwrap();
        model.bagged(data.sample(), &resamples).unwrap()
    };
    let runs: Vec<_> = (0..SEEDS).map(run).collect();
    let ratio = |row: usize| {
        let mean = runs.iter().map(|run| run.leverage[row]).sum::<f64>() / SEEDS as f64;
        let spread: f64 = runs.iter().map(|run| (run.leverage[row] - mean).powi(2)).sum();
        let reported: f64 = runs.iter().map(|run| run.leverage_error[row].unwrap().powi(2)).sum();
        (reported / spread).sqrt()
    };
    let mut ratios: Vec<f64> = (0..data.rows()).map(ratio).collect();
    ratios.sort_by(f64::total_cmp);
    ratios
}

#[test]
fn errors_match_the_spread_over_seeds_under_every_scheme() {
    let mut x = normals(Seed(1), 50);
    x[..3].copy_from_slice(&[25.0, -9.0, -9.1]);
    let far_rows = Dataset::from_columns(&[x], &normals(Seed(2), 50)).unwrap();
    let designs = [
        ("far rows", far_rows),
        ("tall", random(Seed(3), 300, 2, &[])),
        ("wide", random(Seed(4), 60, 14, &[3])),
    ];
    let mut misses = Vec::new();
    for (name, data) in designs {
        let groups: Vec<u32> = (0..data.rows() as u32).map(|row| row / 2).collect();
        let strata: Vec<u32> = (0..data.rows() as u32).map(|row| row % 2).collect();
        let base = Plan { bags: 100, ..Plan::default() };
        let schemes = Scheme::ALL.into_iter().filter(|&scheme| scheme != Scheme::LeaveOneOut);
        let plans = schemes
            .map(|scheme| Plan {
                scheme,
                bags: if scheme == Scheme::KFold { 10 } else { 100 },
                ..base
            })
            .chain([
                Plan { fraction: Some(0.77), ..base },
                Plan { fraction: Some(2.5), ..base },
                Plan { groups: Some(&groups), ..base },
                Plan { strata: Some(&strata), ..base },
            ]);
        for (index, plan) in plans.enumerate() {
            let ratios = ratios(&data, plan);
            // One draw of folds cannot show what happens when two far rows share a fold, so there
            // the error holds for the median row only.
            let is_blind = plan.scheme == Scheme::KFold && name == "far rows";
            let ends = if is_blind { [data.rows() / 2; 2] } else { [0, data.rows() - 1] };
            let [low, high] = ends.map(|rank| ratios[rank]);
            if low < 0.75 || high > 1.25 {
                misses
                    .push(format!("{name}, plan {index} ({}): {low:.2} to {high:.2}", plan.scheme));
            }
        }
    }
    assert!(misses.is_empty(), "{misses:#?}");
}
