//! Small weighted learners, ready to be bagged.
//!
//! | Learner | Target | Chosen at set-up |
//! |---|---|---|
//! | [`Mean`], [`Median`] | numbers | |
//! | [`Knn`] | numbers or classes | scales, the number of neighbors |
//! | [`Lda`], [`NaiveBayes`] | classes | |
//! | [`Mlp`] | numbers or classes | scales, the weight decay |
//!
//! Each is set up once from all rows, and can then be fitted to any resample of them.
//!
//! ```
//! use learners::estimator::{Dataset, Error, Features, Learner, Model, Seed};
//! use learners::{Knn, KnnOptions};
//!
//! let data = Dataset::from_rows(&[[0.0], [1.0], [2.0], [9.0]], &[1.0, 3.0, 5.0, 20.0])?;
//! let knn = Knn::new(&data, KnnOptions { neighbors: Some(2), ..KnnOptions::default() })?;
//! let new = Features::from_rows(&[[0.4]])?;
//!
//! let model = knn.fit(data.sample(), Seed::default())?;
//! assert_eq!(model.predict(&new)?.values(), [2.0]);
//!
//! // Two copies of the first row fill both places.
//! let resample = data.sample().with_counts(&[2.0, 1.0, 0.0, 1.0])?;
//! assert_eq!(knn.fit(resample, Seed::default())?.predict(&new)?.values(), [1.0]);
//! # Ok::<(), Error>(())
//! ```

mod gaussian;
mod limits;
mod location;
mod neighbors;
mod network;
mod outputs;
mod scale;
mod validation;

pub use estimator;
pub use gaussian::{Lda, LdaModel, NaiveBayes, NaiveBayesModel};
pub use limits::{MAX_CLASSES, MAX_HIDDEN, MAX_LDA_RANK, MAX_PARAMETERS, MAX_STEPS};
pub use location::{Location, Mean, Median};
pub use neighbors::{Knn, KnnModel, KnnOptions};
pub use network::{Mlp, MlpModel, MlpOptions};
