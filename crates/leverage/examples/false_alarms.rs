//! How often does a data set with no wrong row have a row called bad?
//!
//! `cargo run --release -p equibag-leverage --example false_alarms [DATA_SETS]`

#![allow(clippy::print_stdout, reason = "an example program")]

use leverage::estimator::parallel;
use leverage::{Dataset, Error, Linear, Seed, Verdicts};
use rand::RngExt;
use rand_distr::StandardNormal;

/// A name, the law of each feature, and the noise at a first feature; both from standard normals.
type Case = (&'static str, fn(f64) -> f64, fn(f64, f64) -> f64);

const CASES: [Case; 5] = [
    ("Gaussian", |z| z, |_, z| z),
    ("Gaussian, lognormal features", f64::exp, |_, z| z),
    ("Skewed (lognormal, σ = 0.7)", |z| z, |_, z| (0.7 * z).exp()),
    ("Unequal (sd = exp(x/2))", |z| z, |x, z| z * (0.5 * x).exp()),
    ("Gaussian, about a parabola", |z| z, |x, z| z + x * x),
];
const SHAPES: [(usize, usize); 6] = [(20, 1), (20, 4), (50, 3), (50, 15), (200, 8), (2_000, 8)];

fn bad_rows(
    (_, feature, noise): Case,
    (rows, features): (usize, usize),
    seed: Seed,
) -> Result<usize, Error> {
    let mut rng = seed.child(0).rng();
    let mut normal = || rng.sample(StandardNormal);
    let x: Vec<Vec<f64>> =
        (0..rows).map(|_| (0..features).map(|_| feature(normal())).collect()).collect();
    let y: Vec<f64> = x.iter().map(|x| x.iter().sum::<f64>() + noise(x[0], normal())).collect();
    let data = Dataset::from_rows(&x, &y)?;
    let fit = Linear::least_squares(&data)?.solve(data.sample())?;
    Ok(Verdicts::of_least_squares(&fit, seed.child(1))?.bad_rows().len())
}

fn main() -> Result<(), Error> {
    let sets: usize = std::env::args().nth(1).and_then(|sets| sets.parse().ok()).unwrap_or(1_000);
    let header = SHAPES.map(|(rows, features)| format!(" {rows} × {features} |")).concat();
    println!("| Noise |{header}\n|---|{}", "---|".repeat(SHAPES.len()));
    for (index, case) in CASES.into_iter().enumerate() {
        // Only the Gaussian cases have a rate to meet, and the others are slower.
        let sets = if index < 2 { sets } else { sets / 5 };
        print!("| {} |", case.0);
        for shape in SHAPES {
            let bad = parallel::try_map(sets, 1_000_000, |set| {
                bad_rows(case, shape, Seed(index as u64).child(set as u64))
            })?;
            let alarms = bad.iter().filter(|&&rows| rows > 0).count() as f64 / sets as f64;
            print!(
                " {:.1}% ({:.2}) |",
                100.0 * alarms,
                bad.iter().sum::<usize>() as f64 / sets as f64
            );
        }
        println!();
    }
    Ok(())
}
