//! Turning layers into SVG elements.

use maud::{Markup, html};

use crate::frame::{Frame, Px};
use crate::labels::Labels;
use crate::layer::{BoxPlot, Geometry, HeatMap, Layer};
use crate::style::{Shape, Style, diverging};
use crate::{text, thin};

type Point = (f64, f64);

pub(crate) const BAND_OPACITY: f64 = 0.22;
/// Hover texts are cut to this many pixels, which bounds the size of a figure.
const WIDEST_TITLE: f64 = 900.0;

/// Draws `layer`, and notes in `labels` where its symbols lie.
pub(crate) fn layer<'a>(layer: &'a Layer<'_>, frame: &Frame, labels: &mut Labels<'a>) -> Markup {
    let style = layer.style;
    let line = |points: &[Point]| stroke(&polyline(points, frame), style);
    let (x, y) = (&frame.x, &frame.y);
    match &layer.geometry {
        Geometry::Line(points) => line(points),
        Geometry::Points(points) => scatter(layer, points, frame, labels),
        Geometry::ErrorBars(spans) => {
            let bars = spans.iter().map(|&(x, low, high)| whisker(frame, x, low, high));
            stroke(&bars.flatten().collect::<String>(), style)
        }
        Geometry::Band(spans) => {
            let lower = spans.iter().map(|&(x, low, _)| (x, low));
            let around = lower.chain(spans.iter().rev().map(|&(x, _, high)| (x, high)));
            let pixels: Vec<Point> = around.filter_map(|point| frame.pixel(point)).collect();
            fill(&path(&pixels), style, BAND_OPACITY)
        }
        Geometry::Bars(bars) => {
            let bar =
                |&(left, right, top): &(f64, f64, f64)| rectangle(frame, (left, 0.0), (right, top));
            fill(&bars.iter().filter_map(bar).collect::<String>(), style, 1.0)
        }
        Geometry::Boxes(boxes, width) => html! {
            @for plot in boxes { (box_plot(plot, *width, frame, style)) }
        },
        Geometry::Heat(map) => heat_map(map, frame),
        Geometry::Horizontal(level) => line(&[(x.value(0.0), *level), (x.value(1.0), *level)]),
        Geometry::Vertical(place) => line(&[(*place, y.value(0.0)), (*place, y.value(1.0))]),
        // In pieces, because it bends when only one axis is logarithmic.
        Geometry::Diagonal => {
            let (low, high) =
                (x.fraction(y.value(0.0)).max(0.0), x.fraction(y.value(1.0)).min(1.0));
            let along = (0..=32).map(|piece| x.value(low + (high - low) * f64::from(piece) / 32.0));
            line(&along.map(|value| (value, value)).collect::<Vec<_>>())
        }
    }
}

pub(crate) fn stroke(path: &str, style: Style) -> Markup {
    html! {
        path d=(path) fill="none" stroke=(style.color.hex()) stroke-width=(style.line_width())
            stroke-dasharray=[style.dash.pattern()] stroke-linejoin="round" pointer-events="none" {}
    }
}

pub(crate) fn fill(path: &str, style: Style, opacity: f64) -> Markup {
    html! { path d=(path) fill=(style.color.hex()) fill-opacity=(opacity) {} }
}

/// A symbol at each pixel, with its hover text.
pub(crate) fn symbols(
    points: impl IntoIterator<Item = (Point, Option<String>)>,
    style: Style,
) -> Markup {
    let color = style.color.hex();
    html! {
        g fill=(if style.shape == Shape::Ring { "none" } else { color }) stroke=(color)
            fill-opacity="0.7" stroke-width="1.3" pointer-events="all" {
            @for ((x, y), title) in points {
                path d={ "M" (Px(x)) " " (Px(y)) (style.shape.outline()) } {
                    @if let Some(title) = title { title { (text::fit(&title, text::SMALL, WIDEST_TITLE)) } }
                }
            }
        }
    }
}

fn path(pixels: &[Point]) -> String {
    let step = |(index, (x, y)): (usize, Point)| {
        format!("{}{} {}", if index == 0 { 'M' } else { 'L' }, Px(x), Px(y))
    };
    thin::line(pixels).into_iter().enumerate().map(step).collect()
}

fn polyline(points: &[Point], frame: &Frame) -> String {
    let pieces = points.split(|&point| frame.pixel(point).is_none());
    pieces
        .map(|piece| {
            path(&piece.iter().filter_map(|&point| frame.pixel(point)).collect::<Vec<_>>())
        })
        .collect()
}

fn rectangle(frame: &Frame, corner: Point, opposite: Point) -> Option<String> {
    let ((left, bottom), (right, top)) = (frame.pixel(corner)?, frame.pixel(opposite)?);
    Some(format!("M{0} {1}H{2}V{3}H{0}z", Px(left), Px(bottom), Px(right), Px(top)))
}

/// A vertical stroke with a cap at each end.
fn whisker(frame: &Frame, x: f64, from: f64, to: f64) -> Option<String> {
    let ((x, from), (_, to)) = (frame.pixel((x, from))?, frame.pixel((x, to))?);
    Some(format!("M{} {}h4h-2V{}h-2h4", Px(x - 2.0), Px(from), Px(to)))
}

fn scatter<'a>(
    layer: &'a Layer<'_>,
    points: &[Point],
    frame: &Frame,
    labels: &mut Labels<'a>,
) -> Markup {
    let pixels = points.iter().map(|&point| frame.pixel(point).filter(|&at| frame.contains(at)));
    let visible = pixels.enumerate().filter_map(|(index, pixel)| Some((index, pixel?))).collect();
    let drawn = thin::scatter(visible, |index| layer.keep_all || layer.labels.contains_key(&index));
    for &(index, pixel) in &drawn {
        labels.symbols.push(pixel);
        labels.wanted.extend(layer.labels.get(&index).map(|(rank, text)| (*rank, pixel, &**text)));
    }
    let title = |index| layer.titles.as_ref().map(|title| title(index));
    symbols(drawn.into_iter().map(|(index, pixel)| (pixel, title(index))), layer.style)
}

fn box_plot(plot: &BoxPlot, width: f64, frame: &Frame, style: Style) -> Markup {
    let [lower, median, upper] = plot.quartiles;
    let (left, right) = (plot.x - width / 2.0, plot.x + width / 2.0);
    let body = rectangle(frame, (left, lower), (right, upper)).unwrap_or_default();
    let whiskers = [(lower, plot.whiskers[0]), (upper, plot.whiskers[1])]
        .map(|(from, to)| whisker(frame, plot.x, from, to).unwrap_or_default());
    let outliers = plot.outliers.iter().filter_map(|&y| frame.pixel((plot.x, y)));
    let mut outliers: Vec<String> =
        outliers.map(|(x, y)| format!("M{} {}h.1", Px(x), Px(y))).collect();
    outliers.sort_unstable();
    outliers.dedup();
    html! {
        (fill(&body, style, BAND_OPACITY))
        (stroke(&(body + &whiskers.concat()), style))
        (stroke(&polyline(&[(left, median), (right, median)], frame), Style { thin: false, ..style }))
        path d=(outliers.concat()) stroke=(style.color.hex()) stroke-width="2.6" stroke-linecap="round" {}
    }
}

fn heat_map(map: &HeatMap, frame: &Frame) -> Markup {
    let reach = map.reach();
    html! {
        g shape-rendering="crispEdges" {
            @for (y, row) in map.y_edges.windows(2).zip(&map.values) {
                @for (x, value) in map.x_edges.windows(2).zip(row) {
                    @let shade = value.filter(|value| value.is_finite()).map(|value| diverging(value / reach));
                    path d=[rectangle(frame, (x[0], y[0]), (x[1], y[1]))]
                        fill=(shade.as_deref().unwrap_or("#bbb")) {}
                }
            }
        }
    }
}
