//! Snapshots of a quick run, reference values, and the `reproduce` command.

mod command;
mod references;
mod snapshots;
