//! Writing a file without losing one.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use same_file::Handle;

use crate::failure::{Failure, Result};
use crate::input::is_standard_input;

/// A place that was checked for `--report`. What is there stays until the whole page is written.
pub(crate) struct OutputFile(PathBuf);

impl OutputFile {
    pub(crate) fn new(path: &Path, inputs: &[&Path]) -> Result<Self> {
        // Following a link keeps it a link.
        let file = Self(fs::canonicalize(path).unwrap_or_else(|_| path.to_owned()));
        if is_standard_input(path) || (file.0.exists() && !file.0.is_file()) {
            return Err(file.refusal("it is not an ordinary file"));
        }
        if Handle::from_path(&file.0).is_ok_and(|handle| is_among(&handle, inputs)) {
            return Err(file.refusal("it is an input of this run"));
        }
        AtomicWriteFile::open(&file.0)
            .and_then(AtomicWriteFile::discard)
            .map_err(|error| file.refusal(error))?;
        Ok(file)
    }

    pub(crate) fn write(self, text: &str) -> Result<()> {
        let write = || {
            let mut file = AtomicWriteFile::open(&self.0)?;
            file.write_all(text.as_bytes())?;
            file.commit()
        };
        write().map_err(|error: io::Error| self.refusal(error))
    }

    fn refusal(&self, cause: impl std::fmt::Display) -> Failure {
        Failure::Refusal(format!("cannot write the report to {}: {cause}", self.0.display()))
    }
}

pub(crate) fn check_standard_output(inputs: &[&Path]) -> Result<()> {
    let is_file = |handle: &Handle| handle.as_file().metadata().is_ok_and(|about| about.is_file());
    if Handle::stdout().is_ok_and(|out| is_file(&out) && is_among(&out, inputs)) {
        return Err(Failure::Refusal("standard output is an input of this run".to_owned()));
    }
    Ok(())
}

fn is_among(file: &Handle, inputs: &[&Path]) -> bool {
    let is_same = |input: io::Result<Handle>| input.is_ok_and(|input| input == *file);
    inputs.iter().any(|input| match is_standard_input(input) {
        true => is_same(Handle::stdin()),
        // Opening a named pipe would use it up.
        false => input.is_file() && is_same(Handle::from_path(input)),
    })
}
