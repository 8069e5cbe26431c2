//! The workloads that have a stated target.

use resample::Scheme;
use workloads::Model::{Forward, Ols, Spline, Tree};
use workloads::Task::{Diagnostics, Influence, Path, Predict, Read};
use workloads::{Job, Recipe};

use crate::case::{Case, Peer};
use crate::catalog::*;

/// The targets against R are set for a loop on one core. The forked loop is given for scale.
fn r_loop(peer: Peer, target: f64) -> [Peer; 2] {
    [peer.target(target), peer.forked()]
}

pub(crate) fn cases() -> Vec<Case> {
    let job =
        |task, model, rows, columns, bags| Job::new(task, model, Recipe::new(rows, columns), bags);
    let linear = |rows, columns, bags| job(Influence, Ols, rows, columns, bags);
    let (numpy, scaling) = (NUMPY_LINEAR.target(3.0), ONE_THREAD.target(1.7));
    let with_errors = |job| Job { errors: true, ..job };
    let bootstrap = Job::counts(Scheme::Bootstrap, 100_000, 1000);
    let balanced = Job::counts(Scheme::Balanced, 100_000, 100);
    vec![
        Case::new(linear(1000, 10, 1000), [numpy, NUMPY_LINEAR_BLAS, SKLEARN_LINEAR]),
        Case::new(
            linear(100_000, 50, 100),
            [numpy, NUMPY_LINEAR_BLAS, PRODUCT_RATE.target(1.0 / 1.4), scaling],
        ),
        Case::new(
            linear(1_000_000, 20, 100),
            [numpy, NUMPY_LINEAR_BLAS, PRODUCT_RATE.target(1.0 / 1.7), scaling],
        ),
        Case::new(
            linear(5000, 200, 50),
            [SKLEARN_LINEAR.target(4.0), SKLEARN_CHOLESKY, NUMPY_LINEAR],
        ),
        // For scale: NumPy gives neither Monte Carlo errors nor out-of-bag predictions.
        Case::new(with_errors(linear(1000, 10, 1000)), [NUMPY_LINEAR]),
        Case::new(with_errors(linear(100_000, 50, 100)), [NUMPY_LINEAR, PRODUCT_RATE]),
        Case::new(with_errors(linear(1_000_000, 20, 100)), [NUMPY_LINEAR, PRODUCT_RATE]),
        Case::new(job(Diagnostics, Ols, 1_000_000, 20, 0), [LM.target(5.0), NUMPY_PLAIN]),
        Case::new(bootstrap, [NUMPY_COUNTS.target(8.0), NUMPY_COUNTS_SERIAL, scaling]),
        Case::new(balanced, [BOOT.target(30.0), NUMPY_COUNTS]),
        Case::new(job(Path, Forward, 5000, 50, 100), r_loop(LEAPS_PATH, 15.0)),
        Case::new(job(Influence, Forward, 500, 20, 50), r_loop(LEAPS_REFITS.part(16), 200.0)),
        Case::new(job(Influence, Spline, 10_000, 1, 100), r_loop(SMOOTH_SPLINE, 50.0)),
        Case::new(
            job(Predict, Tree, 50_000, 20, 20),
            [SKLEARN_TREES.target(5.0), RANGER.target(5.0), scaling],
        ),
        Case::new(job(Influence, Tree, 2000, 10, 50), [SKLEARN_REFITS.part(12).target(50.0)]),
        Case::new(linear(100_000, 50, 100), [NUMPY_LINEAR.target(2.0), NUMPY_LINEAR_BLAS])
            .command("table"),
        Case::new(linear(100_000, 50, 100), [NUMPY_LINEAR.target(2.0)]).command("csv"),
        Case::new(linear(100_000, 50, 100), [NUMPY_LINEAR.target(2.0)]).command("json"),
        Case::new(job(Read, Ols, 100_000, 50, 0), [PANDAS.target(2.0), PYARROW]),
        // Small inputs pay nothing for threads, give or take the noise of a timing.
        Case::new(linear(60, 10, 50), [ONE_THREAD.target(0.9)]),
        Case { opt_in: true, ..Case::new(linear(10_000_000, 20, 100), [scaling]) },
    ]
}
