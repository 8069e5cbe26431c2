//! The plain and the bagged fit, when there is one numeric feature to draw them along.

use charts::{Axis, Color, Dash, Figure, Layer, Panel};
use ensemble::Bag;
use estimator::{Column, Features, Learner, Model};
use maud::{Markup, html};

use crate::failure::Result;
use crate::influence::Findings;
use crate::study::Study;
use crate::wording::{name, row_name};

const GRID: usize = 400;

pub(super) fn figure(study: &Study, findings: Option<&Findings>) -> Result<Markup> {
    let data = &study.design.dataset;
    let [feature] = data.features().columns() else { return Ok(html! {}) };
    if feature.levels().or(data.target().levels()).is_some() {
        return Ok(html! {});
    }
    let x = feature.values();
    let (low, high) =
        x.iter().fold((f64::MAX, f64::MIN), |(low, high), &x| (low.min(x), high.max(x)));
    let grid: Vec<f64> =
        (0..=GRID).map(|step| low + (high - low) * (step as f64 / GRID as f64)).collect();
    let along = Features::new(grid.len(), vec![Column::numeric(feature.name(), &grid[..])?])?;

    let (learner, resampling) = (study.model.learner(), study.resampling());
    let (resamples, seed) = (resampling.resamples(data.rows())?, resampling.fit_seed());
    let plain = learner.fit(data.sample(), seed)?.predict(&along)?;
    let bagged = Bag::new(&*learner, &resamples).fit(data.sample(), seed)?.predict(&along)?;
    let correction = findings.and_then(|findings| match findings {
        Findings::Regression(found) => found.correction.as_ref(),
        Findings::Labels(_) => None,
    });
    // After selection with powers, the corrected model takes other columns and is not drawn.
    let corrected = correction.and_then(|correction| correction.model.predict(&along).ok());
    let curve = |values: Vec<f64>| Layer::line(grid.iter().copied().zip(values));

    let source = study.source();
    let rows = Layer::points(x.iter().copied().zip(data.target().values().iter().copied()));
    let panel = Panel::new(Axis::linear(name(feature.name())), Axis::linear(study.target_name()))
        .layer(rows.color(Color::Grey).titles(|index| row_name(source, source.rows[index])))
        .layer(curve(plain.into_values()).name("Plain").color(Color::Orange).dash(Dash::Dashed))
        .layer(curve(bagged.into_values()).name("Bagged").color(Color::Blue))
        .layers(corrected.map(|fit| {
            curve(fit.into_values())
                .name("Without the bad rows")
                .color(Color::Green)
                .dash(Dash::DashDot)
        }));
    let caption =
        "The two differ where few rows decide the fit, since many resamples lack those rows.";
    Ok(html! { (Figure::new("The plain and the bagged fit.").panel(panel).caption(caption)) })
}
