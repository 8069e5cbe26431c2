//! The experiments that compare sampling with and without replacement.

use charts::{Axis, Color, Dash, Figure, Layer, Panel, Shape};

use super::section::Section;
use super::sheet::{Sheet, row};
use super::styles::from_one;
use crate::paper::figure8::{Figure8, Match};
use crate::paper::figure10::{Figure10, Gaps, Half};
use crate::paper::note5::Note5;

pub(crate) fn figure8(result: Figure8) -> Section {
    let colors = [Color::Blue, Color::Orange, Color::Green, Color::Vermilion, Color::Purple];
    let mut panel =
        Panel::new(Axis::integer("Rows in the cluster"), Axis::linear("Probability of absence"))
            .layer(
                Layer::points([]).name("With replacement").shape(Shape::Ring).color(Color::Black),
            )
            .layer(
                Layer::points([])
                    .name("Without replacement")
                    .shape(Shape::Cross)
                    .color(Color::Black),
            );
    for (Match { with_replacement: with, exponential: without, .. }, color) in
        result.0.iter().zip(colors)
    {
        let layers = [
            Layer::line(from_one(with.chances.clone()))
                .thin()
                .name(format!("{} / {}", with.size, without.size)),
            Layer::points(from_one(with.chances.clone())).shape(Shape::Ring),
            Layer::points(from_one(without.chances.clone())).shape(Shape::Cross),
        ];
        panel = panel.layers(layers.map(|layer| layer.color(color)));
    }
    let rows = result.0.iter().flat_map(
        |Match { with_replacement: with, exponential: without, .. }| {
            let chances = from_one(with.chances.iter().zip(&without.chances));
            chances
                .map(|(cluster, (&one, &other))| row![with.size, without.size, cluster, one, other])
        },
    );
    let figure = Figure::new("The chance that a resample of 50 rows misses a whole cluster.")
        .caption("The legend gives the number of rows drawn with / without replacement.");
    Section::new(
        "Figure 8: a subsample can miss rows as the bootstrap does",
        "If absence is what counts, drawing with replacement is not needed. A share 1 − exp(−P) of \
         the rows, drawn without replacement, misses any cluster about as often as a share P drawn \
         with it. For the ordinary bootstrap that is 63% of the rows.",
        result.claims(),
    )
    .figure(
        figure.panel(panel),
        Sheet::new(
            ["Size with", "Size without", "Cluster", "Absence with", "Absence without"],
            rows,
        ),
    )
}

fn rules(half: &Half) -> [(&'static str, &Gaps); 2] {
    [("P/(P + 1)", &half.ratio), ("1 − exp(−P)", &half.exponential)]
}

fn gap_panel(half: &Half) -> Panel<'static> {
    // The two sets of bars stand a little apart, so that neither hides the other.
    let layers = |(name, gaps): (&str, &Gaps), offset: f64, color| {
        let bars = from_one(&gaps.range).map(|(size, &[low, high])| (size + offset, low, high));
        let means = from_one(&gaps.mean).map(|(size, mean)| (size + offset, mean.value));
        (Layer::error_bars(bars).color(color), Layer::line(means).name(name).color(color))
    };
    let [ratio, exponential] = rules(half);
    let (ratio_bars, ratio) = layers(ratio, -0.2, Color::Vermilion);
    let (exponential_bars, exponential) = layers(exponential, 0.2, Color::Blue);
    Panel::new(
        Axis::integer("Number of variables"),
        Axis::linear("Error with replacement − without"),
    )
    .title(format!("P = {}", half.fraction))
    .layer(Layer::horizontal(0.0).dash(Dash::Solid))
    .layers([ratio_bars, exponential_bars, ratio.thin(), exponential])
}

pub(crate) fn figure10(result: Figure10) -> Section {
    let figure = Figure::new("How far two subsampling rules are from the bootstrap.")
        .caption("Lines are means, and bars cover 90% of the samples. Zero is a perfect match.");
    let rows = result.0.iter().flat_map(|half| {
        rules(half).into_iter().flat_map(move |(name, gaps)| {
            let sizes = from_one(gaps.mean.iter().zip(&gaps.range));
            sizes.map(move |(size, (&mean, &[low, high]))| {
                row![half.fraction, name, size, mean, low, high]
            })
        })
    });
    Section::new(
        "Figure 10: matching absence matches the error",
        "Earlier theory says that a share P drawn with replacement acts like a share P/(P + 1) \
         drawn without. The paper proposes 1 − exp(−P). Both are tried on the problem of Figure 3, \
         with a small ridge penalty and bags of 1,000. A gap is the absolute mean difference in \
         prediction error from the bag drawn with replacement.",
        result.claims(),
    )
    .figure(
        result.0.iter().map(gap_panel).fold(figure, Figure::panel),
        Sheet::new(["P", "Rule", "Size", "Gap", "Percentile 5", "Percentile 95"], rows),
    )
}

pub(crate) fn note5(result: Note5) -> Section {
    let rows = result.0.iter().map(|at| row![at.lambda, at.least_squares, at.selection]);
    Section::new(
        "Note 5: P/(P + 1) suits least squares worst",
        "The paper notes that the older rule is further off with all 30 variables than with a \
         subset. The table gives the gaps of Figure 10 at P = 1 for three ridge penalties λ. The \
         gap for selection is the mean over the sizes 1 to 29.",
        result.claims(),
    )
    .table(Sheet::new(["Penalty", "Least squares", "Selection"], rows))
}
