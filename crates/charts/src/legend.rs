//! The legend above a panel and the colour bar beside it. Neither can cover the data.

use maud::{Markup, html};

use crate::axis::Axis;
use crate::draw::{self, BAND_OPACITY};
use crate::frame::Px;
use crate::layer::{Geometry, HeatMap, Layer};
use crate::scale::{Scale, Tick, extent};
use crate::style::diverging;
use crate::text::{self, LARGE, SMALL};

const LINE_HEIGHT: f64 = 17.0;
const KEY_WIDTH: f64 = 28.0;

/// The legend of the named layers, wrapped to `width`, and its height.
pub(crate) fn legend(layers: &[Layer<'_>], width: f64) -> (Markup, f64) {
    let mut entries: Vec<(&str, String, f64, f64)> = Vec::new();
    let (mut x, mut height) = (f64::INFINITY, 0.0);
    for name in layers.iter().filter_map(|layer| layer.name.as_deref()) {
        if entries.iter().any(|entry| entry.0 == name) {
            continue;
        }
        let label = text::fit(name, SMALL, width - KEY_WIDTH);
        let needed = KEY_WIDTH + text::width(&label, SMALL);
        if x + needed > width {
            (x, height) = (0.0, height + LINE_HEIGHT);
        }
        entries.push((name, label, x, height - LINE_HEIGHT / 2.0));
        x += needed + 12.0;
    }
    let markup = html! {
        @for (name, label, x, y) in entries {
            g transform={ "translate(" (Px(x)) " " (Px(y)) ")" } {
                @for layer in layers.iter().filter(|layer| layer.name.as_deref() == Some(name)) {
                    (key(layer))
                }
                text x=(KEY_WIDTH) y="4" { (label) }
            }
        }
    };
    (markup, height)
}

fn key(layer: &Layer<'_>) -> Markup {
    const SWATCH: &str = "M3 -5h18v10H3z";
    let style = layer.style;
    match layer.geometry {
        Geometry::Points(_) => draw::symbols([((12.0, 0.0), None)], style),
        Geometry::ErrorBars(_) => draw::stroke("M10 -6h4h-2V6h-2h4", style),
        Geometry::Bars(_) | Geometry::Heat(_) => draw::fill(SWATCH, style, 1.0),
        Geometry::Band(_) => draw::fill(SWATCH, style, BAND_OPACITY),
        Geometry::Boxes(..) => {
            html! { (draw::fill(SWATCH, style, BAND_OPACITY)) (draw::stroke(SWATCH, style)) }
        }
        _ => draw::stroke("M0 0h24", style),
    }
}

/// The width of the widest tick label.
pub(crate) fn widest(ticks: &[Tick]) -> f64 {
    ticks.iter().map(|tick| text::width(&tick.label, SMALL)).fold(0.0, f64::max)
}

/// An axis label that reads upwards, centred beside a plotting area of this `height`.
pub(crate) fn upright_label(label: &str, x: f64, height: f64) -> Markup {
    html! {
        text transform={ "translate(" (Px(x)) " " (Px(height / 2.0)) ") rotate(-90)" }
            text-anchor="middle" font-size=(LARGE) { (text::fit(label, LARGE, height + 20.0)) }
    }
}

/// The colour bar of `map`, and its width with its labels.
pub(crate) fn color_bar(map: &HeatMap, height: f64) -> (Markup, f64) {
    const SHADES: u32 = 64;
    let (low, high) = extent(map.finite_values().chain([0.0])).unwrap_or_default();
    let scale = Scale::new(&Axis::linear("").range(low, high), [].into_iter());
    let (ticks, reach) = (scale.ticks(7), map.reach());
    let width = 46.0 + widest(&ticks);
    let step = height / f64::from(SHADES);
    let markup = html! {
        g shape-rendering="crispEdges" {
            @for shade in (0..SHADES).map(f64::from) {
                @let value = scale.value(1.0 - (shade + 0.5) / f64::from(SHADES));
                path d={ "M10 " (Px(shade * step)) "h12V" (Px((shade + 1.0) * step)) "H10z" }
                    fill=(diverging((value / reach).clamp(-1.0, 1.0))) {}
            }
        }
        rect x="10" width="12" height=(Px(height)) fill="none" stroke="#555" {}
        @for tick in &ticks {
            @let y = height * (1.0 - scale.fraction(tick.value));
            path d={ "M22 " (Px(y)) "h3" } stroke="#555" {}
            text x="27" y=(Px(y + 4.0)) { (tick.label) }
        }
        (upright_label(&map.label, width - 2.0, height))
    };
    (markup, width)
}
