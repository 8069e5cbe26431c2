//! The experiments on a smoothing spline.

use charts::{Axis, Color, Dash, Figure, Layer, Panel, Shape};

use super::numbers::rounded;
use super::section::Section;
use super::sheet::{Sheet, row};
use super::styles;
use crate::paper::figure6::{Figure6, Fit};
use crate::paper::figure7::Figure7;
use crate::paper::figure9::Figure9;

const MARKS: [&str; 3] = ["1", "2", "3"];

fn curve_panel(points: &[(f64, f64)], marked: [usize; 3]) -> Panel<'static> {
    Panel::new(Axis::linear("x").range(-0.07, 1.07), Axis::linear("y"))
        .title("Fitted curves")
        .layer(styles::data(points).labels(marked.into_iter().zip(MARKS)))
}

fn leverage_panel(label: &str) -> Panel<'static> {
    let unit = |label| Axis::linear(label).range(0.0, 1.05);
    Panel::new(unit("Plain leverage"), unit(label))
        .title("Leverages")
        .layer(Layer::diagonal().name("No change"))
}

fn leverages(plain: &Fit, bagged: &Fit) -> Layer<'static> {
    Layer::points(plain.leverage.iter().copied().zip(bagged.leverage.iter().copied()))
}

/// The data, then each fit's curve and its leverage at each x.
fn sheet(points: &[(f64, f64)], fits: &[(&str, &Fit)]) -> Sheet {
    let mut rows: Vec<_> = points.iter().map(|&(x, y)| row!["data", "y", x, y]).collect();
    for &(name, fit) in fits {
        rows.extend(fit.curve.iter().map(|&(x, y)| row![name, "curve", x, y]));
        rows.extend(
            points
                .iter()
                .zip(&fit.leverage)
                .map(|(&(x, _), &leverage)| row![name, "leverage", x, leverage]),
        );
    }
    Sheet::new(["Series", "Quantity", "x", "Value"], rows)
}

pub(crate) fn figure6(result: Figure6) -> Section {
    let Figure6 { points, marked, plain, bagged, .. } = &result;
    let curves = [styles::plain(plain.curve.clone()), styles::bagged(bagged.curve.clone())];
    let figure = Figure::new("A smoothing spline and its bag of 1,000.")
        .caption("Row 1 stands alone, and rows 2 and 3 form a pair.")
        .panel(curve_panel(points, *marked).layers(curves))
        .panel(
            leverage_panel("Bagged leverage")
                .layer(leverages(plain, bagged).labels(marked.iter().copied().zip(MARKS))),
        );
    Section::new(
        "Figure 6: isolated rows lose leverage, and clusters lose less",
        "A flexible curve passes almost through a row that has no neighbours. Bagging loosens that \
         hold, and leaves the crowded middle as it was. A pair of rows resists better than a single \
         one, so bagging does little against a cluster of bad rows.",
        result.claims(),
    )
    .figure(figure, sheet(points, &[("plain", plain), ("bagged", bagged)]))
}

/// The corners of the cumulative distribution of `sorted` values, which are merged at three digits.
fn staircase(sorted: &[f64]) -> Vec<(f64, f64)> {
    let values: Vec<f64> = sorted.iter().map(|&value| rounded(value, 3)).collect();
    let mut below = 0;
    let corner = |tied: &[f64]| {
        below += tied.len();
        (tied[0], below as f64 / values.len() as f64)
    };
    values.chunk_by(|a, b| a == b).map(corner).collect()
}

pub(crate) fn figure7(result: Figure7) -> Section {
    let looks = [
        ("Row 1", Color::Blue, Dash::Solid),
        ("Row 2", Color::Orange, Dash::Dashed),
        ("Row 3", Color::Green, Dash::DashDot),
        ("Rows 2 + 3", Color::Black, Dash::Dotted),
    ];
    let series = || looks.into_iter().zip(result.leverages.iter().map(|sorted| staircase(sorted)));
    let layers = series().map(|((name, color, dash), corners)| {
        let whole = [(0.0, 0.0)].into_iter().chain(corners).chain([(1.0, 1.0)]);
        Layer::steps(whole).name(name).color(color).dash(dash)
    });
    let panel = Panel::new(
        Axis::linear("Leverage in a resample"),
        Axis::linear("Cumulative share of resamples"),
    );
    let rows = series().flat_map(|((name, ..), corners)| {
        corners.into_iter().map(move |(at, share)| row![name, at, share])
    });
    Section::new(
        "Figure 7: the cause is absence",
        "A bagged leverage is the mean of the row's leverages in the resamples. Those are of two \
         kinds: zero when the row is absent, and nearly the plain value when it is present, however \
         many times. A pair is absent together far less often than one row, which explains the \
         shares in Figure 6.",
        result.claims(),
    )
    .figure(
        Figure::new("The leverage of the marked rows over 1,000 resamples.").panel(panel.layers(layers)),
        Sheet::new(["Series", "Leverage", "Cumulative share"], rows),
    )
}

pub(crate) fn figure9(result: Figure9) -> Section {
    const RESTORED: &str = "w′: no row absent";
    const PRESENCE: &str = "w″: no row repeated";
    let Figure9 { points, marked, plain, restored, presence, subsample, .. } = &result;
    let curves = [
        Layer::line(restored.fit.curve.clone())
            .name(RESTORED)
            .color(Color::Vermilion)
            .dash(Dash::Dashed),
        Layer::line(presence.fit.curve.clone()).name(PRESENCE).color(Color::Green),
    ];
    let marks = marked.iter().copied().zip(MARKS);
    let scatters = [
        leverages(plain, &restored.fit).name("w′").color(Color::Vermilion).shape(Shape::Plus),
        leverages(plain, &presence.fit)
            .name("w″")
            .color(Color::Green)
            .shape(Shape::Cross)
            .labels(marks),
    ];
    let figure = Figure::new("The spline of Figure 6 under two other kinds of case weights.")
        .panel(curve_panel(points, *marked).layers(curves))
        .panel(leverage_panel("Pseudo-bagged leverage").layers(scatters));
    let fits = [
        ("plain", plain),
        ("restored", &restored.fit),
        ("presence", &presence.fit),
        ("subsample", &subsample.fit),
    ];
    Section::new(
        "Figure 9: repeats do not matter",
        "A resample's counts w both omit rows and repeat them, and two changes separate the effects. \
         The weights w′ keep the repeats and give the absent rows a tiny weight: most of bagging's \
         effect is gone. The weights w″ keep the absences and count every other row once: the \
         result is nearly the bagged fit.",
        result.claims(),
    )
    .figure(figure, sheet(points, &fits))
}
