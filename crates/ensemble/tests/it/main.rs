//! The crate through its public API, against closed forms, plain loops and simulation.

mod adapters;
mod assess;
mod learners;
mod out_of_bag;
mod perturb;
mod standard_errors;
