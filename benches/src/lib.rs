//! The workloads that `cargo bench` and `cargo xtask peers` time.
//!
//! A [`Job`] names a task, a model and a [`Recipe`] for simulated data. It runs through the public
//! API of the other crates, from drawing the counts to the answer.

mod job;
mod recipe;
mod solve;

pub use job::{Job, Model, Task};
pub use recipe::Recipe;
pub use solve::{Answer, Input, Output};
