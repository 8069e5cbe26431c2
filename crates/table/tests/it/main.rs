//! The reader as its callers see it.

mod align;
mod columns;
mod forms;
mod large;
mod layout;
mod notation;
mod resamples;
mod support;
mod workbook;
