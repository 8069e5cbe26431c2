//! The files of a run: writing them, and comparing them with an earlier run's.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::render::{Section, claims_json, index_html};
use crate::run::Run;

const CLAIMS: &str = "claims.json";
const INDEX: &str = "index.html";

/// A file or directory could not be read or written.
#[derive(Debug, thiserror::Error)]
#[error("{}: {source}", path.display())]
pub struct FileError {
    path: PathBuf,
    source: io::Error,
}

fn at(path: &Path) -> impl Fn(io::Error) -> FileError {
    |source| FileError { path: path.to_owned(), source }
}

/// `index.html`, `claims.json`, and each section's SVG and CSV files.
#[derive(Debug, Clone, PartialEq)]
pub struct Report {
    files: BTreeMap<String, String>,
    is_complete: bool,
}

impl Report {
    /// Renders the `sections` of `run`.
    pub fn new(sections: &[Section], run: &Run<'_>) -> Self {
        let mut files: BTreeMap<_, _> = sections.iter().flat_map(Section::files).collect();
        files.insert(CLAIMS.to_owned(), claims_json(sections));
        files.insert(INDEX.to_owned(), index_html(sections, run));
        Self { files, is_complete: sections.len() == crate::EXPERIMENTS.len() }
    }

    /// Writes the files into `directory`, which is created if need be.
    ///
    /// # Errors
    /// If that fails.
    pub fn write(&self, directory: &Path) -> Result<(), FileError> {
        fs::create_dir_all(directory).map_err(at(directory))?;
        self.files.iter().try_for_each(|(name, text)| {
            let path = directory.join(name);
            fs::write(&path, text).map_err(at(&path))
        })
    }

    /// The names of the files that `directory` lacks or holds in another version.
    ///
    /// A report of only some experiments skips the page, and looks only for its own claims.
    ///
    /// # Errors
    /// If a file exists and cannot be read.
    pub fn differences(&self, directory: &Path) -> Result<Vec<&str>, FileError> {
        let mut differing = Vec::new();
        for (name, ours) in &self.files {
            let path = directory.join(name);
            let theirs = match fs::read_to_string(&path) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
                read => read.map_err(at(&path))?,
            };
            let agrees = match name.as_str() {
                INDEX if !self.is_complete => true,
                // There is one claim to a line.
                CLAIMS if !self.is_complete => {
                    ours.lines().all(|line| theirs.contains(line.trim_end_matches(',')))
                }
                _ => ours.lines().eq(theirs.lines()),
            };
            differing.extend((!agrees).then_some(name.as_str()));
        }
        Ok(differing)
    }
}
