//! The learners against R, scikit-learn, plain refits and degenerate data.

mod contract;
mod degenerate;
mod gaussian;
mod location;
mod neighbors;
mod network;
mod support;
