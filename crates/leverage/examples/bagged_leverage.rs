//! From data to bagged leverages.

#![allow(clippy::print_stdout, reason = "an example program")]

use leverage::{Dataset, Influence, Linear, Plan};

fn main() -> Result<(), leverage::Error> {
    let data = Dataset::from_columns(&[[1., 2., 3., 4., 5., 30.]], &[1.1, 1.9, 3.2, 3.9, 5.1, 9.])?;
    let resamples = Plan::default().draw(data.rows())?;
    let influence = Influence::of_smoother(&Linear::least_squares(&data)?, &data, &resamples)?;
    println!("{:.2?} becomes {:.2?}", influence.leverage[5], influence.bagged_leverage[5]);
    Ok(())
}
