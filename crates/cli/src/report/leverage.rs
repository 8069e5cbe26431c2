//! The figures of `influence`.

use charts::{Axis, Color, Dash, Figure, Histogram, Layer, Panel, Shape};
use leverage::Verdict;
use maud::{Markup, html};

use crate::influence::{Findings, Labels, Regression};
use crate::study::Study;
use crate::wording::{capitalized, label, name, row_name};

/// How many rows of a figure carry their name.
const LABELLED: usize = 12;

const STYLES: [(Option<Verdict>, Color, Shape); 5] = [
    (None, Color::Blue, Shape::Circle),
    (Some(Verdict::Ordinary), Color::Grey, Shape::Circle),
    (Some(Verdict::GoodLeverage), Color::Blue, Shape::Square),
    (Some(Verdict::Outlier), Color::Orange, Shape::Triangle),
    (Some(Verdict::BadLeverage), Color::Vermilion, Shape::Diamond),
];

pub(super) fn figures(study: &Study, findings: &Findings) -> Markup {
    match findings {
        Findings::Regression(found) => html! { (leverage_figure(study, found)) (histogram(found)) },
        Findings::Labels(found) => html! { (support_figure(study, found)) },
    }
}

/// The analysed rows, to be drawn as points in the style of their verdicts.
struct Points<'a> {
    study: &'a Study,
    rows: &'a [usize],
    verdicts: Vec<Option<Verdict>>,
    labelled: Vec<usize>,
}

impl<'a> Points<'a> {
    fn layers(&self, at: impl Fn(usize) -> Option<(f64, f64)>) -> Vec<Layer<'a>> {
        let (source, rows) = (self.study.source(), self.rows);
        let row = move |entry: usize| source.rows[rows[entry]];
        let layer = |(verdict, color, shape): (Option<Verdict>, Color, Shape)| {
            let with_verdict = (0..rows.len()).filter(|&entry| self.verdicts[entry] == verdict);
            let (entries, points): (Vec<usize>, Vec<_>) =
                with_verdict.filter_map(|entry| Some((entry, at(entry)?))).unzip();
            entries.first()?;
            let text =
                |entry: usize| label(source, row(entry)).unwrap_or_else(|| row(entry).to_string());
            let labels = self
                .labelled
                .iter()
                .filter_map(|&entry| Some((entries.binary_search(&entry).ok()?, text(entry))));
            let layer =
                Layer::points(points).color(color).shape(shape).labels(labels.collect::<Vec<_>>());
            let legend = verdict
                .map_or("Row".to_owned(), |verdict| capitalized(&verdict.name().replace('-', " ")));
            Some(layer.name(legend).titles(move |index| row_name(source, row(entries[index]))))
        };
        STYLES.into_iter().filter_map(layer).collect()
    }
}

fn leverage_figure<'a>(study: &'a Study, found: &'a Regression) -> Figure<'a> {
    let influence = &found.influence;
    let verdicts: Vec<_> = (0..influence.rows.len()).map(|entry| found.verdict(entry)).collect();
    let mut labelled = found.notable_entries(LABELLED);
    // Ordinary rows get a name only while there is room to spare.
    let notable =
        labelled.iter().filter(|&&entry| verdicts[entry] != Some(Verdict::Ordinary)).count();
    labelled.sort_by_key(|&entry| verdicts[entry] == Some(Verdict::Ordinary));
    labelled.truncate(notable.max(4));
    let points = Points { study, rows: &influence.rows, verdicts, labelled };

    let bagging = Panel::new(Axis::linear("Leverage"), Axis::linear("Bagged leverage"))
        .title("What bagging does")
        .layer(Layer::diagonal())
        .layers(
            points.layers(|entry| influence.leverage[entry].zip(influence.bagged_leverage[entry])),
        );
    let figure =
        Figure::new("Leverage, before and after bagging, and against the residual.").panel(bagging);
    let caption = "Bagging has taken leverage from the rows below the diagonal. Hover over a point for its row.";
    let Some(verdicts) = found.verdicts.as_ref().filter(|verdicts| verdicts.score_cut.is_some())
    else {
        return figure.caption(caption);
    };

    let cuts = verdicts.score_cut.into_iter().flat_map(|cut| [cut, -cut]).map(Layer::horizontal);
    let judged = Panel::new(
        Axis::linear("Leverage among the sound rows"),
        Axis::linear("Residual in standard errors (score)"),
    )
    .title("Good and bad rows")
    .layers(
        cuts.chain([Layer::vertical(verdicts.leverage_cut)]).map(|line| line.dash(Dash::Dotted)),
    )
    .layers(
        points.layers(|entry| verdicts.leverage[influence.rows[entry]].zip(found.score(entry))),
    );
    figure.panel(judged).caption(format!(
        "{caption} A row is bad above or below the dotted lines, and has an unusual position to the right of the upright one."
    ))
}

fn histogram(found: &Regression) -> Figure<'static> {
    let defined = |all: &[Option<f64>]| all.iter().flatten().copied().collect::<Vec<f64>>();
    let (plain, bagged) =
        (defined(&found.influence.leverage), defined(&found.influence.bagged_leverage));
    let bins = (2 * plain.len().isqrt()).clamp(10, 50);
    let [plain, bagged] = Histogram::shared([&plain, &bagged], bins);
    let panel = Panel::mirrored_histogram(
        Axis::linear("Leverage"),
        "Rows",
        ("Plain", &plain),
        ("Bagged", &bagged),
    );
    Figure::new("All leverages.")
        .panel(panel)
        .caption("Where bagging equalizes influence, the lower histogram is the narrower.")
}

fn support_figure<'a>(study: &'a Study, found: &'a Labels) -> Figure<'a> {
    let target = study.design.dataset.target();
    let verdict =
        |entry| Some(if found.is_suspect(entry) { Verdict::Outlier } else { Verdict::Ordinary });
    let labelled = found
        .ranked_entries()
        .into_iter()
        .take(LABELLED)
        .filter(|&entry| found.is_suspect(entry))
        .collect();
    let points = Points {
        study,
        rows: &found.rows,
        verdicts: (0..found.rows.len()).map(verdict).collect(),
        labelled,
    };
    // Steps of the golden ratio spread a class's rows evenly across its column.
    let across = |entry: usize| {
        target.values()[found.rows[entry]] + 0.7 * ((entry as f64 * 0.618_034).fract() - 0.5)
    };
    let classes = target.levels().unwrap_or_default().iter().map(|class| name(class));
    let panel = Panel::new(
        Axis::categories(study.target_name(), classes),
        Axis::linear("Out-of-bag support for the label"),
    )
    .layers(points.layers(|entry| Some((across(entry), found.support[entry]?.support))));
    Figure::new("Support for each row's label.")
        .panel(panel)
        .caption("Each row is judged against its own class. Hover over a point for its row.")
}
