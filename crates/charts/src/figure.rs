//! Panels side by side, as an SVG file or as part of a page.

use maud::{Markup, Render, html};

use crate::frame::Px;
use crate::panel::{BODY_HEIGHT, Drawing, Panel, WIDTH};
use crate::text::{SMALL, printable};

const COLUMNS: usize = 2;

/// One or more panels, two to a row.
///
/// Inside [`html!`](maud::html) a figure becomes a `<figure>` with its caption, whose panels
/// stack on a narrow screen.
#[derive(Debug)]
pub struct Figure<'a> {
    title: String,
    caption: Option<String>,
    panels: Vec<Panel<'a>>,
}

impl<'a> Figure<'a> {
    /// An empty figure. The title opens the caption, and is what a screen reader says.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), caption: None, panels: Vec::new() }
    }

    /// Adds a panel.
    #[must_use]
    pub fn panel(mut self, panel: Panel<'a>) -> Self {
        self.panels.push(panel);
        self
    }

    /// Sets the text that follows the title under the figure in a page.
    #[must_use]
    pub fn caption(mut self, caption: impl Into<String>) -> Self {
        self.caption = Some(caption.into());
        self
    }

    /// The figure as a standalone SVG document, on a white background.
    pub fn to_svg(&self) -> String {
        let (drawings, head) = self.draw();
        svg(&self.title, &drawings, head).into_string() + "\n"
    }

    /// The panels, and the room above them that lines up their plotting areas.
    fn draw(&self) -> (Vec<Drawing>, f64) {
        let drawings: Vec<Drawing> = self.panels.iter().map(Panel::draw).collect();
        let head = drawings.iter().map(|drawing| drawing.head).fold(0.0, f64::max);
        (drawings, head)
    }
}

impl Render for Figure<'_> {
    fn render(&self) -> Markup {
        let (drawings, head) = self.draw();
        html! {
            figure {
                div.panels {
                    @for (panel, drawing) in self.panels.iter().zip(drawings.chunks(1)) {
                        (svg(panel.title.as_ref().unwrap_or(&self.title), drawing, head))
                    }
                }
                figcaption {
                    strong { (printable(&self.title)) }
                    @if let Some(caption) = &self.caption { " " (printable(caption)) }
                }
            }
        }
    }
}

fn svg(title: &str, drawings: &[Drawing], head: f64) -> Markup {
    let row_height = head + BODY_HEIGHT;
    let width = Px(WIDTH * drawings.len().clamp(1, COLUMNS) as f64);
    let height = Px(row_height * drawings.len().div_ceil(COLUMNS).max(1) as f64);
    html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height)
            viewBox={ "0 0 " (width) " " (height) } role="img" aria-label=(printable(title))
            font-family="Helvetica, Arial, 'Liberation Sans', sans-serif" font-size=(SMALL) fill="#222" {
            rect width=(width) height=(height) fill="#fff" {}
            @for (index, drawing) in drawings.iter().enumerate() {
                @let x = WIDTH * (index % COLUMNS) as f64;
                @let y = head + row_height * (index / COLUMNS) as f64;
                g transform={ "translate(" (Px(x)) " " (Px(y)) ")" } { (drawing.markup) }
            }
        }
    }
}
