//! One pair of axes and its layout.

use maud::{Markup, html};

use crate::axis::{Axis, Kind};
use crate::draw;
use crate::frame::{Frame, Px};
use crate::histogram::Histogram;
use crate::labels::Labels;
use crate::layer::{Geometry, Layer};
use crate::legend::{color_bar, legend, upright_label, widest};
use crate::scale::Scale;
use crate::style::{Color, Dash};
use crate::text::{self, LARGE};

/// Narrow enough for its text to stay legible on a phone.
pub(crate) const WIDTH: f64 = 440.0;
const PLOT_HEIGHT: f64 = 260.0;
/// The height from the top of the plotting area to the bottom of the panel.
pub(crate) const BODY_HEIGHT: f64 = PLOT_HEIGHT + 46.0;
const TITLE_HEIGHT: f64 = 22.0;

/// Two axes and the layers drawn between them, with a legend of the named layers above.
#[derive(Debug)]
pub struct Panel<'a> {
    pub(crate) title: Option<String>,
    x: Axis,
    y: Axis,
    layers: Vec<Layer<'a>>,
}

/// A panel drawn with the top of its plotting area at height zero.
#[derive(Debug)]
pub(crate) struct Drawing {
    pub(crate) markup: Markup,
    /// How far the title and the legend reach above zero.
    pub(crate) head: f64,
}

impl<'a> Panel<'a> {
    /// An empty panel.
    pub fn new(x: Axis, y: Axis) -> Self {
        Self { title: None, x, y, layers: Vec::new() }
    }

    /// Two named histograms back to back: one upwards in orange, the other downwards in blue.
    pub fn mirrored_histogram(
        x: Axis,
        count_label: &str,
        (upper_name, upper): (&str, &Histogram),
        (lower_name, lower): (&str, &Histogram),
    ) -> Self {
        Self::new(x, Axis::new(count_label, Kind::Mirrored))
            .layer(Layer::histogram(upper, 1.0).name(upper_name).color(Color::Orange))
            .layer(Layer::histogram(lower, -1.0).name(lower_name).color(Color::Blue))
            .layer(Layer::horizontal(0.0).color(Color::Black).dash(Dash::Solid))
    }

    /// Sets the heading.
    #[must_use]
    pub fn title(mut self, title: impl Into<String>) -> Self {
        self.title = Some(title.into());
        self
    }

    /// Adds a layer on top.
    #[must_use]
    pub fn layer(self, layer: Layer<'a>) -> Self {
        self.layers([layer])
    }

    /// Adds several layers on top.
    #[must_use]
    pub fn layers(mut self, layers: impl IntoIterator<Item = Layer<'a>>) -> Self {
        self.layers.extend(layers);
        self
    }

    pub(crate) fn draw(&self) -> Drawing {
        let corners = || self.layers.iter().flat_map(|layer| layer.geometry.corners());
        let x = Scale::new(&self.x, corners().map(|(x, _)| x));
        let y = Scale::new(&self.y, corners().map(|(_, y)| y));
        let y_ticks = y.ticks(8);
        let (bar, bar_width) = self
            .layers
            .iter()
            .find_map(|layer| match &layer.geometry {
                Geometry::Heat(map) => Some(color_bar(map, PLOT_HEIGHT)),
                _ => None,
            })
            .unwrap_or_default();
        let left = 32.0 + widest(&y_ticks).max(14.0).ceil();
        let frame = Frame { x, y, width: WIDTH - left - bar_width - 14.0, height: PLOT_HEIGHT };
        let room = WIDTH - left - 4.0;
        let (legend, legend_height) = legend(&self.layers, room);
        let head = 10.0 + legend_height + self.title.as_ref().map_or(0.0, |_| TITLE_HEIGHT);

        let mut labels = Labels::default();
        let markup = html! {
            g transform={ "translate(" (Px(left)) ")" } {
                @if let Some(title) = &self.title {
                    // Bold type is about 7% wider.
                    text y=(Px(17.0 - head)) font-size=(LARGE) font-weight="bold" {
                        (text::fit(title, LARGE, room / 1.07))
                    }
                }
                g transform={ "translate(0 " (Px(-5.0 - legend_height)) ")" } { (legend) }
                (frame.axes(&y_ticks, room))
                // A nested viewport clips its content, and needs no id to do so.
                svg width=(Px(frame.width)) height=(Px(frame.height)) overflow="hidden" {
                    @for layer in &self.layers { (draw::layer(layer, &frame, &mut labels)) }
                }
                rect width=(Px(frame.width)) height=(Px(frame.height)) fill="none" stroke="#555" {}
                (labels.place(&frame))
                text x=(Px(frame.width / 2.0)) y=(Px(PLOT_HEIGHT + 38.0)) text-anchor="middle" font-size=(LARGE) {
                    (text::fit(&self.x.label, LARGE, frame.width + 20.0))
                }
                (upright_label(&self.y.label, 16.0 - left, PLOT_HEIGHT))
                g transform={ "translate(" (Px(frame.width)) ")" } { (bar) }
            }
        };
        Drawing { markup, head }
    }
}
