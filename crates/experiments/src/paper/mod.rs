//! Yves Grandvalet, "Bagging Equalizes Influence", Machine Learning, 2004.
//!
//! The `run` of each module fails only if a library call does.

pub mod bias_variance;
pub mod breakdown;
pub mod coefficient_sets;
pub mod equation3;
pub mod figure1;
pub mod figure10;
pub mod figure2;
pub mod figure3;
pub mod figure4;
pub mod figure5;
pub mod figure6;
pub mod figure7;
pub mod figure8;
pub mod figure9;
pub mod good_and_bad;
pub mod note3;
pub mod note5;
pub mod table1;
