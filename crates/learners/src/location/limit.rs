//! The rank weights of the median under infinitely many bootstrap resamples.

pub(super) fn median_rank_weights(rows: usize) -> Vec<f64> {
    let m = rows.div_ceil(2);
    let whole = 2.0 * beta_mass_below(0.5, m);
    let mut weights = vec![0.0; rows];
    let mut below = 0.0;
    for rank in 0..rows / 2 {
        let through = beta_mass_below((rank + 1) as f64 / rows as f64, m) / whole;
        weights[rank] = through - below;
        weights[rows - 1 - rank] = through - below;
        below = through;
    }
    if rows % 2 == 1 {
        weights[rows / 2] = 1.0 - 2.0 * below;
    }
    weights
}

/// The mass of Beta(m, m) below `u` ≤ ½, up to a factor that depends on `m` alone.
///
/// It is the chance of at least m successes in 2m - 1 trials. statrs's incomplete beta function
/// stops after a fixed number of terms, too few for large m.
fn beta_mass_below(u: f64, m: usize) -> f64 {
    let off_centre = 1.0 - 2.0 * u;
    let mut term = u * ((m as f64 - 1.0) * (-off_centre * off_centre).ln_1p()).exp();
    let mut sum = 0.0;
    for successes in m..2 * m {
        if sum + term == sum {
            break;
        }
        sum += term;
        term *= (2 * m - 1 - successes) as f64 / (successes + 1) as f64 * u / (1.0 - u);
    }
    sum
}
