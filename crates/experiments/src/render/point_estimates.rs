//! The experiments on the average and the median.

use charts::{Axis, BoxPlot, Color, Figure, Layer, Panel};

use super::section::Section;
use super::sheet::{Sheet, row};
use super::styles::from_one;
use crate::paper::breakdown::Breakdown;
use crate::paper::figure2::Figure2;
use crate::paper::table1::Table1;

pub(crate) fn table1(result: Table1) -> Section {
    let rows = result
        .0
        .iter()
        .map(|at| row![at.contamination, at.average, at.median.plain, at.median.bagged]);
    Section::new(
        "Table 1: bagging does not always lower variance",
        "The task is to estimate the centre of 20 normal values, of which a share P is ten times as \
         spread out as the rest. The table gives the variance of three estimates. Bagging cannot \
         change the average. It improves the median, except at P = 0.7, where only the values in \
         the very middle can be trusted.",
        result.claims(),
    )
    .table(Sheet::new(["P", "Average", "Median", "Bagged median"], rows))
}

pub(crate) fn figure2(result: Figure2) -> Section {
    const NAMES: [&str; 4] = ["Average", "Bagged average", "Median", "Bagged median"];
    let mut figure = Figure::new("The weight of each value in four estimates.")
        .caption("The boxes show the spread over the samples of Table 1.");
    for (index, (name, boxes)) in NAMES.into_iter().zip(&result.boxes).enumerate() {
        let weight = Axis::linear("Weight").range(-0.02, 0.53);
        let color = [Color::Orange, Color::Blue][index % 2];
        let limit = Layer::line(from_one(result.limit.clone())).color(Color::Black).thin();
        let panel = Panel::new(Axis::integer("Rank of the value").range(0.3, 20.7), weight)
            .title(name)
            .layer(Layer::boxes(boxes.clone(), 0.7).color(color))
            .layers((index == 3).then(|| limit.name("Infinitely many bags")));
        figure = figure.panel(panel);
    }
    let rows = NAMES.into_iter().zip(&result.boxes).flat_map(|(name, boxes)| {
        boxes.iter().map(
            move |&BoxPlot {
                      x, quartiles: [lower, median, upper], whiskers: [low, high], ..
                  }| { row![name, x, low, lower, median, upper, high] },
        )
    });
    let headings = [
        "Estimate",
        "Rank",
        "Lower whisker",
        "Lower quartile",
        "Median",
        "Upper quartile",
        "Upper whisker",
    ];
    Section::new(
        "Figure 2: bagging spreads the median's weight",
        "Each of these estimates is a weighted sum of the sorted values. The median puts all its \
         weight on the two in the middle. In a resample other values take their place, so the \
         bagged median shares the weight out. This one effect explains both the gains and the loss \
         in Table 1.",
        result.claims(),
    )
    .figure(figure, Sheet::new(headings, rows))
}

pub(crate) fn breakdown(result: Breakdown) -> Section {
    let rows = result.0.iter().map(|&(bags, share)| row![bags, share.plain.value, share.bagged]);
    Section::new(
        "Section 6: bagging is no robust method",
        "The median of 20 values ignores up to nine wild ones. A resample can repeat a few wild \
         values until they make up half of it, and one such member carries off the mean of the bag. \
         The table gives the largest share of wild values that each estimate withstands. It falls \
         as the bag grows.",
        result.claims(),
    )
    .table(Sheet::new(["Bags", "Median", "Bagged median"], rows))
}
