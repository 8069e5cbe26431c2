//! The plotting area of a panel: its size in pixels, its grid and its axes.

use std::fmt;

use maud::{Markup, Render, html};

use crate::scale::{Scale, Tick};
use crate::text::{self, SMALL};

/// A coordinate, written to a tenth of a pixel.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Px(pub(crate) f64);

impl fmt::Display for Px {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Adding zero turns -0 into 0.
        write!(formatter, "{}", (self.0.clamp(-1e6, 1e6) * 10.0).round() / 10.0 + 0.0)
    }
}

impl Render for Px {
    fn render_to(&self, buffer: &mut String) {
        buffer.push_str(&self.to_string());
    }
}

/// Pixels count from the top left corner of the plotting area.
#[derive(Debug)]
pub(crate) struct Frame {
    pub(crate) x: Scale,
    pub(crate) y: Scale,
    pub(crate) width: f64,
    pub(crate) height: f64,
}

impl Frame {
    /// The pixel of a point, if both axes can express it.
    pub(crate) fn pixel(&self, (x, y): (f64, f64)) -> Option<(f64, f64)> {
        let pixel = (self.column(x), self.row(y));
        (pixel.0.is_finite() && pixel.1.is_finite()).then_some(pixel)
    }

    pub(crate) fn contains(&self, (column, row): (f64, f64)) -> bool {
        (0.0..=self.width).contains(&column) && (0.0..=self.height).contains(&row)
    }

    fn column(&self, x: f64) -> f64 {
        self.width * self.x.fraction(x)
    }

    fn row(&self, y: f64) -> f64 {
        self.height * (1.0 - self.y.fraction(y))
    }

    /// The grid, the tick marks and their labels, which stay left of the pixel `right`.
    pub(crate) fn axes(&self, y_ticks: &[Tick], right: f64) -> Markup {
        let x_ticks = self.x.horizontal_ticks(self.width);
        let lines = |across: f64, down: f64| -> String {
            let columns = x_ticks.iter().map(|tick| {
                format!("M{} {}v{}", Px(self.column(tick.value)), Px(self.height), Px(down))
            });
            let rows =
                y_ticks.iter().map(|t| format!("M0 {}h{}", Px(self.row(t.value)), Px(across)));
            columns.chain(rows).collect()
        };
        html! {
            path d=(lines(self.width, -self.height)) stroke="#e9e9e9" {}
            path d=(lines(-4.0, 4.0)) stroke="#555" {}
            g text-anchor="middle" {
                @for tick in &x_ticks {
                    @let x = self.column(tick.value).min(right - text::width(&tick.label, SMALL) / 2.0);
                    text x=(Px(x)) y=(Px(self.height + 18.0)) { (tick.label) }
                }
            }
            g text-anchor="end" {
                @for tick in y_ticks {
                    text x="-7" y=(Px(self.row(tick.value) + 4.0)) { (tick.label) }
                }
            }
        }
    }
}
