//! Linear models against NIST, dense linear algebra, plain refits and the spread over seeds.

mod bagging;
mod degenerate;
mod designs;
mod many_levels;
mod monte_carlo;
mod nist;
mod shortest;
mod textbook;
