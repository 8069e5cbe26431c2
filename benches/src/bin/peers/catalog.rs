//! The peers, each with the check that suits it.

use crate::case::Check::{Moments, TestError, Typical, Values};
use crate::case::Engine::{OneThread, ProductRate, Python, R};
use crate::case::{EXACT, Peer};

pub(crate) const NUMPY_LINEAR: Peer = Peer::new("NumPy", Python("linear.BAGGED"), EXACT);
pub(crate) const NUMPY_LINEAR_BLAS: Peer =
    Peer::new("NumPy, OpenBLAS's threads only", Python("linear.BAGGED:blas"), EXACT);
pub(crate) const NUMPY_INFLUENCE: Peer = Peer::new("NumPy", Python("columns.INFLUENCE"), EXACT);
pub(crate) const NUMPY_PREDICTION: Peer = Peer::new("NumPy", Python("columns.PREDICTION"), EXACT);
pub(crate) const NUMPY_COUNTS_SERIAL: Peer =
    Peer::new("NumPy, one thread", Python("counts.NUMPY:blas"), Moments);
pub(crate) const NUMPY_PLAIN: Peer = Peer::new("NumPy", Python("linear.PLAIN"), EXACT);
pub(crate) const NUMPY_FORWARD: Peer = Peer::new("NumPy", Python("levels.FORWARD"), EXACT);
pub(crate) const NUMPY_KERNEL: Peer = Peer::new("NumPy", Python("kernel.BAGGED"), EXACT);
pub(crate) const NUMPY_LOCATION: Peer = Peer::new("NumPy", Python("location.BAGGED"), EXACT);
pub(crate) const NUMPY_COUNTS: Peer = Peer::new("NumPy", Python("counts.NUMPY"), Moments);
pub(crate) const PANDAS: Peer = Peer::new("pandas, default", Python("files.DEFAULT"), EXACT);
pub(crate) const PYARROW: Peer = Peer::new("pandas, pyarrow", Python("files.PYARROW"), EXACT);

pub(crate) const SKLEARN: Peer = Peer::new("scikit-learn", Python("learners.BAG"), EXACT);
pub(crate) const SKLEARN_LINEAR: Peer =
    Peer { label: "scikit-learn LinearRegression, fit only", ..SKLEARN };
pub(crate) const SKLEARN_CHOLESKY: Peer =
    Peer::new("scikit-learn Ridge(0), fit only", Python("learners.RIDGE_OF_ZERO"), EXACT);
pub(crate) const SKLEARN_NEIGHBORS: Peer =
    Peer::new("scikit-learn and NumPy", Python("learners.NEIGHBORS"), EXACT);
pub(crate) const SKLEARN_TREES: Peer = Peer { check: TestError(0.03), ..SKLEARN };
pub(crate) const SKLEARN_REFITS: Peer =
    Peer::new("scikit-learn refits", Python("learners.REFITS"), Typical(0.1));

pub(crate) const BOOT: Peer = Peer::new("R boot", R("boot_counts"), Moments);
pub(crate) const LM: Peer = Peer::new("R lm", R("lm_diagnostics"), EXACT);
pub(crate) const RANGER: Peer = Peer::new("R ranger", R("ranger_trees"), TestError(0.05));
pub(crate) const RPART: Peer = Peer::new("R rpart", R("rpart_trees"), TestError(0.05));
pub(crate) const LEAPS_PATH: Peer = Peer::new("R leaps", R("leaps_path"), EXACT);
pub(crate) const LEAPS_BAG: Peer = Peer::new("R leaps", R("leaps_bag"), EXACT);
pub(crate) const LEAPS_REFITS: Peer = Peer::new("R leaps refits", R("leaps_refits"), EXACT);
/// R fits a spline with fewer knots, and integrates the penalty approximately.
pub(crate) const SMOOTH_SPLINE: Peer =
    Peer::new("R smooth.spline", R("smooth_spline"), Values(0.02));

pub(crate) const ONE_THREAD: Peer = Peer::new("ours, one thread", OneThread, Values(0.0));
pub(crate) const PRODUCT_RATE: Peer = Peer::new("faer's product rate", ProductRate, Values(0.0));
