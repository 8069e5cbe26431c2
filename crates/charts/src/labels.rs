//! Placing labels beside their points without overlap.

use maud::{Markup, html};

use crate::frame::{Frame, Px};
use crate::text::{self, SMALL};

const WIDEST: f64 = 130.0;
/// More labels than a panel has room for are not tried.
const MOST_LABELS: usize = 100;
const DISTANCES: [f64; 6] = [7.0, 16.0, 28.0, 42.0, 58.0, 76.0];
const DIRECTIONS: [(f64, f64); 8] = [
    (1.0, 0.0),
    (-1.0, 0.0),
    (0.0, -1.0),
    (0.0, 1.0),
    (0.7, -0.7),
    (-0.7, -0.7),
    (0.7, 0.7),
    (-0.7, 0.7),
];

/// What the layers of a panel have drawn: the pixels of all symbols, and those to be labelled.
#[derive(Debug, Default)]
pub(crate) struct Labels<'a> {
    pub(crate) symbols: Vec<(f64, f64)>,
    pub(crate) wanted: Vec<(usize, (f64, f64), &'a str)>,
}

/// A place for a label.
#[derive(Debug, Clone, Copy)]
struct Spot {
    centre: (f64, f64),
    half_width: f64,
    /// The place on the label's edge that faces its point.
    near: (f64, f64),
    distance: f64,
}

impl Spot {
    const HALF_HEIGHT: f64 = SMALL / 2.0 + 1.0;

    fn around(point: (f64, f64), half_width: f64) -> impl Iterator<Item = Self> {
        let side = |step: f64| if step == 0.0 { 0.0 } else { step.signum() };
        DISTANCES.into_iter().flat_map(move |distance| {
            DIRECTIONS.map(|(dx, dy)| {
                let near = (point.0 + dx * distance, point.1 + dy * distance);
                let centre =
                    (near.0 + side(dx) * half_width, near.1 + side(dy) * Self::HALF_HEIGHT);
                Self { centre, half_width, near, distance }
            })
        })
    }

    /// Whether it meets the rectangle with this centre and these half sides.
    fn meets(&self, (x, y): (f64, f64), half_width: f64, half_height: f64) -> bool {
        (self.centre.0 - x).abs() < self.half_width + half_width
            && (self.centre.1 - y).abs() < Self::HALF_HEIGHT + half_height
    }

    fn lies_in(&self, frame: &Frame) -> bool {
        [-1.0, 1.0].into_iter().all(|side| {
            let (x, y) = self.centre;
            frame.contains((x + side * (self.half_width + 2.0), y + side * Self::HALF_HEIGHT))
        })
    }
}

impl Labels<'_> {
    /// Gives each label in turn the free spot that is nearest and hides the fewest symbols.
    pub(crate) fn place(mut self, frame: &Frame) -> Markup {
        self.wanted.sort_by_key(|&(rank, ..)| rank);
        self.wanted.truncate(MOST_LABELS);
        let mut placed: Vec<(Spot, (f64, f64), String)> = Vec::new();
        for &(_, point, label) in &self.wanted {
            let label = text::fit(label, SMALL, WIDEST);
            let is_free = |spot: &Spot| {
                let meets = |other: &Spot| {
                    spot.meets(other.centre, other.half_width + 3.0, Spot::HALF_HEIGHT)
                };
                spot.lies_in(frame)
                    && !placed.iter().any(|(other, ..)| meets(other))
                    && !self.wanted.iter().any(|&(_, point, _)| spot.meets(point, 4.0, 4.0))
            };
            let cost = |spot: &Spot| {
                let hidden = self.symbols.iter().filter(|&&symbol| spot.meets(symbol, 3.0, 3.0));
                spot.distance as usize + 25 * hidden.take(4).count()
            };
            let spots = Spot::around(point, text::width(&label, SMALL) / 2.0);
            if let Some(spot) = spots.filter(is_free).min_by_key(cost) {
                placed.push((spot, point, label));
            }
        }
        html! {
            g text-anchor="middle" pointer-events="none" {
                @for (spot, (x, y), _) in placed.iter().filter(|(spot, ..)| spot.distance > DISTANCES[0]) {
                    line x1=(Px(*x)) y1=(Px(*y)) x2=(Px(spot.near.0)) y2=(Px(spot.near.1))
                        stroke="#777" stroke-width="0.6" {}
                }
                @for (spot, _, label) in &placed {
                    text x=(Px(spot.centre.0)) y=(Px(spot.centre.1 + 4.0))
                        stroke="#fff" stroke-width="3" stroke-linejoin="round" paint-order="stroke" { (label) }
                }
            }
        }
    }
}
