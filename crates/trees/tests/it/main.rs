//! Trees against refits, against a brute-force search, and against R and scikit-learn.

mod problems;
mod refits;
