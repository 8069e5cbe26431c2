//! Results as figures, tables and text. Nothing here computes a statistic.

mod claims;
mod claims_json;
pub(crate) mod ensembles;
mod index;
pub(crate) mod lines;
mod numbers;
pub(crate) mod point_estimates;
pub(crate) mod regression;
pub(crate) mod schemes;
mod section;
mod sheet;
pub(crate) mod splines;
mod styles;

pub(crate) use claims_json::claims_json;
pub(crate) use index::index_html;
pub use section::Section;
