//! Figure 2: the weight of each rank in the average and the median, plain and bagged.

use charts::BoxPlot;
use estimator::Error;
use learners::{Mean, Median};
use resample::Resamples;
use statrs::statistics::{Data, OrderStatistics, Statistics};

use crate::claim::{Claim, Expected, ROUNDING};
use crate::estimate::Estimate;
use crate::problems::location::{self, BAGS, ROWS};
use crate::run::{Run, balanced};

/// The distribution of the weights.
#[derive(Debug, Clone, PartialEq)]
pub struct Figure2 {
    /// A box per rank for the average, the bagged average, the median and the bagged median.
    pub boxes: [Vec<BoxPlot>; 4],
    /// The weights in the median of infinitely many bags.
    pub limit: Vec<f64>,
    /// The largest change that bagging makes to a weight in the average.
    pub average_change: f64,
    /// The weight of each of the two middle ranks in the bagged median.
    pub middle_weight: Estimate,
}

/// Weighs the ranks in the samples of Table 1.
pub fn run(run: &Run<'_>) -> Result<Figure2, Error> {
    let whole = Resamples::identity(ROWS, 1)?;
    let weights = run.replicate(run.size(1000, 100), |seed| {
        let data = location::dataset(&location::draw(0.0, seed))?;
        let resamples = balanced(ROWS, BAGS, seed)?;
        Ok([
            Mean::rank_weights(&data, &whole)?,
            Mean::rank_weights(&data, &resamples)?,
            Median::rank_weights(&data, &whole)?,
            Median::rank_weights(&data, &resamples)?,
        ])
    })?;
    let boxes = |estimate: usize| {
        let at = |rank| weights.iter().map(|weights| weights[estimate][rank]).collect();
        (0..ROWS).map(|rank| box_plot(rank + 1, at(rank))).collect()
    };
    let changes = weights.iter().flat_map(|[plain, bagged, ..]| plain.iter().zip(bagged));
    Ok(Figure2 {
        boxes: [0, 1, 2, 3].map(boxes),
        limit: Median::limiting_rank_weights(ROWS),
        average_change: changes.map(|(plain, bagged)| plain - bagged).abs_max(),
        middle_weight: Estimate::mean(&weights, |[.., bagged]| bagged[9].midpoint(bagged[10])),
    })
}

/// Tukey's box plot: whiskers reach the last values within 1.5 box lengths of the box.
fn box_plot(rank: usize, weights: Vec<f64>) -> BoxPlot {
    let mut data = Data::new(weights);
    let quartiles = [data.lower_quartile(), data.median(), data.upper_quartile()];
    let reach = 1.5 * data.interquartile_range() + ROUNDING;
    let fences = quartiles[0] - reach..=quartiles[2] + reach;
    let (inside, outliers): (Vec<f64>, _) =
        data.iter().partition(|weight| fences.contains(*weight));
    let whiskers = [Statistics::min(&inside), Statistics::max(&inside)];
    BoxPlot { x: rank as f64, quartiles, whiskers, outliers }
}

impl Figure2 {
    /// Bagging leaves the average alone and spreads the median's weight.
    pub fn claims(&self) -> Vec<Claim> {
        vec![
            Claim::new(
                "fig2-average",
                "Largest change that bagging makes to a weight in the average",
                Expected::Exactly(0.0),
                Estimate::exact(self.average_change),
            ),
            Claim::new(
                "fig2-median",
                "Weight of each of the two middle values in the bagged median",
                Expected::Below(0.5),
                self.middle_weight,
            ),
        ]
    }
}
