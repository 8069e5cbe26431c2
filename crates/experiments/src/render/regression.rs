//! The experiments of section 4, on least squares and subset selection.

use charts::{Axis, Figure, HeatMap, Layer, Panel};

use super::section::Section;
use super::sheet::{Sheet, Value, row};
use super::styles::{self, from_one};
use crate::paper::bias_variance::BiasVariance;
use crate::paper::coefficient_sets::CoefficientSets;
use crate::paper::equation3::Equation3;
use crate::paper::figure3::Figure3;
use crate::paper::figure4::Figure4;
use crate::paper::figure5::{Figure5, Map, SHIFTS};

/// The title and the leverage axis of the two halves of Figures 4 and 5.
const HALVES: [(&str, &str); 2] =
    [("Least squares", "Leverage"), ("Selection of one variable", "log₁₀ of generalized leverage")];

fn error_curves(result: &Figure3) -> Panel<'static> {
    let sizes = || from_one(&result.errors);
    let crossover =
        result.crossover.map(|size| Layer::vertical(size.value).name("Bagging starts to lose"));
    Panel::new(Axis::integer("Number of variables"), Axis::linear("Prediction error"))
        .layer(styles::plain(sizes().map(|(size, error)| (size, error.plain.value))))
        .layer(styles::bagged(sizes().map(|(size, error)| (size, error.bagged.value))))
        .layers(crossover)
}

pub(crate) fn figure3(result: Figure3) -> Section {
    let caption = format!(
        "The noise alone gives an error of 1. Of {} resamples, the {} with fewer than 32 distinct \
         rows are left out, because least squares has no finite expected error on them.",
        result.drawn, result.left_out
    );
    let rows = from_one(&result.errors)
        .map(|(size, error)| row![size, error.plain, error.bagged, error.drop]);
    Section::new(
        "Figure 3: bagging helps selection and hurts least squares",
        "Each sample has 60 rows and 30 correlated variables, of which 27 matter. Forward selection \
         adds one variable at a time, and with all 30 it is ordinary least squares. A bag repeats \
         the selection in 50 resamples. It helps a great deal while the subset is small, and hurts \
         in the end.",
        result.claims(),
    )
    .figure(
        Figure::new("The error of forward selection.").caption(caption).panel(error_curves(&result)),
        Sheet::new(["Size", "Plain", "Bagged", "Drop"], rows),
    )
}

pub(crate) fn sets(result: CoefficientSets) -> Section {
    let panels = result
        .0
        .iter()
        .map(|(count, curves)| error_curves(curves).title(format!("{count} variables matter")));
    let rows = result.0.iter().flat_map(|(count, curves)| {
        from_one(&curves.errors)
            .map(|(size, error)| row![*count, size, error.plain, error.bagged, error.drop])
    });
    Section::new(
        "Section 4.2: the other two sets of coefficients",
        "The paper says, without showing it, that the picture is the same when fewer of the \
         variables matter.",
        result.claims(),
    )
    .figure(
        panels.fold(Figure::new("Figure 3 for sparser coefficients."), Figure::panel),
        Sheet::new(["Coefficients", "Size", "Plain", "Bagged", "Drop"], rows),
    )
}

pub(crate) fn equation3(result: Equation3) -> Section {
    let rows =
        [row![result.largest_bias, result.slope, result.variance.plain, result.variance.bagged]];
    Section::new(
        "Equation 3: bagged least squares is unbiased",
        "Least squares is unbiased on every resample that determines its coefficients, so the bag \
         is unbiased too. Its loss in Figure 3 must then be added variance, the opposite of what \
         bagging is known for.",
        result.claims(),
    )
    .data(Sheet::new(["Largest bias", "Slope", "Plain variance", "Bagged variance"], rows))
}

pub(crate) fn bias_variance(result: BiasVariance) -> Section {
    let rows = result.0.iter().map(|at| {
        row![
            at.size,
            at.squared_bias.plain,
            at.squared_bias.bagged,
            at.variance.plain,
            at.variance.bagged
        ]
    });
    let headings =
        ["Variables", "Squared bias", "Bagged squared bias", "Variance", "Bagged variance"];
    Section::new(
        "Section 4.3: for selection, bagging lowers variance and leaves bias",
        "Beyond the noise, the prediction error is the squared bias (how far the average fit is \
         from the truth) plus the variance (how far a fit strays from the average one). The claims \
         are for one selected variable.",
        result.claims(),
    )
    .table(Sheet::new(headings, rows))
}

pub(crate) fn figure4(result: Figure4) -> Section {
    let halves = || HALVES.into_iter().zip([&result.least_squares, &result.selection]);
    let panels = halves().map(|((title, axis), half)| {
        let [plain, bagged] = &half.histograms;
        Panel::mirrored_histogram(Axis::linear(axis), "Rows", ("Plain", plain), ("Bagged", bagged))
            .title(title)
    });
    let rows = halves().flat_map(|((title, _), half)| {
        let [plain, bagged] = &half.histograms;
        plain
            .bins()
            .zip(&bagged.counts)
            .map(move |((from, to, plain), &bagged)| row![title, from, to, plain, bagged])
    });
    let figure = Figure::new("The leverage of every row in the samples of Figure 3.").caption(
        "The bagged histogram hangs below the plain one. Values under 10⁻⁵ are not drawn.",
    );
    Section::new(
        "Figure 4: bagging equalizes leverage",
        "This is the paper's main point. For least squares, bagging halves the spread of the \
         leverages and keeps their mean. Selection has no leverage in the usual sense, so the \
         paper's Appendix B measures one by refitting. Most rows then have almost none, and a few, \
         which decide what is selected, have very much. Bagging merges the two groups.",
        result.claims(),
    )
    .figure(
        panels.fold(figure, Figure::panel),
        Sheet::new(["Model", "From", "To", "Plain", "Bagged"], rows),
    )
}

fn gain_map(map: &Map, axis: &str) -> Panel<'static> {
    let heat = HeatMap {
        x_edges: map.edges.clone(),
        y_edges: (0..=SHIFTS.len()).map(|band| band as f64 - 0.5).collect(),
        values: map.levels.iter().map(|level| level.curve.clone()).collect(),
        label: "Plain error − bagged error".to_owned(),
    };
    let leverage = Axis::linear(axis).range(map.edges[0], map.edges[map.edges.len() - 1]);
    let shifts = SHIFTS.map(|shift| shift.to_string());
    Panel::new(leverage, Axis::categories("Badness: shift of the response", shifts))
        .layer(Layer::heat_map(heat))
}

pub(crate) fn figure5(result: Figure5) -> Section {
    let halves = || HALVES.into_iter().zip([&result.least_squares, &result.selection]);
    let panels = halves().map(|((title, axis), map)| gain_map(map, axis).title(title));
    let rows = halves().flat_map(|((title, _), map)| {
        SHIFTS.into_iter().zip(&map.levels).flat_map(move |(shift, level)| {
            let cells = map.edges.windows(2).zip(&level.curve);
            cells.map(move |(ends, &gain)| {
                row![title, shift, ends[0], ends[1], Value::Number(gain), level.r_squared]
            })
        })
    });
    let figure = Figure::new("What bagging gains when one row is wrong.").caption(
        "Purple is a gain and orange a loss. Each band is smoothed along the leverage axis, and is \
         grey where rows are too few. The claimed gains are for the top band.",
    );
    Section::new(
        "Figure 5: bagging pays when the wrong row is influential",
        "Every response is put exactly on the true plane, and then one is shifted. Bagging gains \
         most when that row has high leverage, which it lowers. For least squares it loses when \
         the row has low leverage, which it raises.",
        result.claims(),
    )
    .figure(
        panels.fold(figure, Figure::panel),
        Sheet::new(["Model", "Shift", "From", "To", "Gain", "R2"], rows),
    )
}
