//! A neural network with one hidden layer.

mod inputs;
mod layers;
mod learner;
mod training;

pub use learner::{Mlp, MlpModel, MlpOptions};
