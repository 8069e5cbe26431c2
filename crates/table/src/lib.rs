//! Turns a user's file into a [`Dataset`](estimator::Dataset) that remembers its source rows.
//!
//! A [`Table`] is delimited text or an `.xlsx` sheet whose dialect and header are known.
//! [`Table::select`] reads the columns that have a [role](Roles) into a [`Design`], and
//! [`Design::align`] reads a second table in the same way. A cell with two possible meanings is an
//! [`Error`] that names it, and whatever was inferred is listed as an [`Assumption`].
//!
//! ```
//! use table::{ReadOptions, Roles, Table};
//!
//! let file = "Harvest 2024\n\nplot;soil;yield\nA;clay;4,5\nB;sand;NA\nC;sand;3,25\nD;clay;5\n";
//! let table = Table::from_bytes(file, &ReadOptions::default())?;
//! let design = table.select(&Roles::new("yield"))?;
//!
//! assert_eq!(design.dataset.target().values(), [4.5, 3.25, 5.0]);
//! assert_eq!(design.source.rows, [1, 3, 4]);
//! assert_eq!(design.source.label(3), Some("C"));
//! assert_eq!(design.source.dropped[0].reason.to_string(), r#"missing value in "yield""#);
//! # Ok::<(), table::Error>(())
//! ```
//!
//! Options carry the names of the `equibag` command's flags, and messages spell them as flags.

mod align;
mod cast;
mod cell;
mod chunks;
mod column;
mod date;
mod decimal;
mod decode;
mod design;
mod dialect;
mod error;
mod factor;
mod footer;
mod grid;
mod head;
mod header;
mod index;
mod kind;
mod lanes;
pub mod limits;
mod load;
mod names;
mod notes;
mod number;
mod parallel;
mod plain;
mod quoted;
mod records;
mod resamples;
mod roles;
mod rows;
mod scan;
mod select;
mod sheet;
mod source;
mod stream;
mod table;
mod texts;
mod totals;
mod variable;

pub use estimator;

pub use crate::design::{Aligned, Design};
pub use crate::error::{Cell, Error};
pub use crate::notes::{Assumption, Warning};
pub use crate::resamples::ResampleFile;
pub use crate::roles::Roles;
pub use crate::source::{Dropped, MissingValues, Reason, Source};
pub use crate::table::{ReadOptions, Table};
