use serde_json::{Map, Value};
use table::Source;

use super::rows::{Column, Rows};

/// Everything that a command has to say.
pub(crate) struct Answer<'a> {
    /// What was fitted, in a sentence.
    pub(crate) description: String,
    /// Paragraphs for a person. The first is the headline.
    pub(crate) conclusion: Vec<String>,
    /// The top-level JSON fields that are not lists of rows.
    pub(crate) fields: Map<String, Value>,
    pub(crate) rows: Option<Rows<'a>>,
    /// The part of `rows` that the terminal shows.
    pub(crate) excerpt: Option<Excerpt>,
    pub(crate) dropped: Rows<'a>,
    pub(crate) notes: Vec<String>,
    pub(crate) warnings: Vec<String>,
}

pub(crate) struct Excerpt {
    pub(crate) caption: String,
    /// The keys of the columns to show. Those that hold nothing are left out.
    pub(crate) columns: Vec<&'static str>,
    pub(crate) entries: Vec<usize>,
}

impl<'a> Answer<'a> {
    pub(crate) fn new(description: String, fields: Map<String, Value>, source: &'a Source) -> Self {
        let columns = vec![
            Column::new("row", |index| source.dropped[index].row),
            Column::new("reason", |index| source.dropped[index].reason.to_string()),
        ];
        Self {
            description,
            conclusion: Vec::new(),
            fields,
            rows: None,
            excerpt: None,
            dropped: Rows { length: source.dropped.len(), columns, nested: None },
            notes: Vec::new(),
            warnings: Vec::new(),
        }
    }
}
