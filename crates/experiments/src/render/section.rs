//! One experiment's part of the report.

use charts::Figure;
use maud::{Markup, html};

use super::claims::{claims_table, explanations};
use super::sheet::Sheet;
use crate::claim::Claim;

/// The text, figure, data and claims of one experiment.
#[derive(Debug)]
pub struct Section {
    pub(super) name: &'static str,
    pub(super) title: &'static str,
    text: String,
    figure: Option<Figure<'static>>,
    sheet: Sheet,
    shows_sheet: bool,
    claims: Vec<Claim>,
}

impl Section {
    pub(super) fn new(title: &'static str, text: impl Into<String>, claims: Vec<Claim>) -> Self {
        let (text, sheet) = (text.into(), Sheet::default());
        Self { name: "", title, text, figure: None, sheet, shows_sheet: false, claims }
    }

    pub(crate) fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    /// Adds a figure, and the data behind it.
    pub(super) fn figure(self, figure: Figure<'static>, sheet: Sheet) -> Self {
        Self { figure: Some(figure), sheet, ..self }
    }

    /// Adds data that the page shows as a table.
    pub(super) fn table(self, sheet: Sheet) -> Self {
        Self { sheet, shows_sheet: true, ..self }
    }

    /// Adds data that the claims show already.
    pub(super) fn data(self, sheet: Sheet) -> Self {
        Self { sheet, ..self }
    }

    /// The claims that the experiment tests.
    pub fn claims(&self) -> &[Claim] {
        &self.claims
    }

    /// The data behind the figure or table.
    pub fn csv(&self) -> String {
        self.sheet.csv()
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = (String, String)> {
        let svg =
            self.figure.as_ref().map(|figure| (format!("{}.svg", self.name), figure.to_svg()));
        svg.into_iter().chain([(format!("{}.csv", self.name), self.csv())])
    }

    pub(super) fn markup(&self) -> Markup {
        html! {
            section id=(self.name) {
                h2 { (self.title) }
                p { (self.text) }
                @if let Some(figure) = &self.figure { (figure) }
                @if self.shows_sheet { (self.sheet.table()) }
                (claims_table(&self.claims))
                (explanations(&self.claims))
            }
            "\n"
        }
    }
}
