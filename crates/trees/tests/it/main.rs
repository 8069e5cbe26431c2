//! Trees against refits, against a brute-force search, and against R and scikit-learn.

mod behavior;
mod brute_force;
mod peers;
mod problems;
mod refits;
