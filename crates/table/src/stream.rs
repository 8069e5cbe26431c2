//! Reads a large file piece by piece, so that its text never has to be in memory.
//!
//! The layout comes from an excerpt of the first and last lines. This serves UTF-8 files of regular
//! rows; at the first piece that is anything else, the caller reads the whole file instead.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::limits::{MAX_CELLS, MAX_FILE_BYTES, MAX_ROWS};
use crate::records::count_line_ends;
use crate::{head, sheet};

/// A smaller file is read whole.
const SMALLEST_FILE: u64 = 1 << 22;
const FIRST_BYTES: u64 = 1 << 20;
const LAST_BYTES: u64 = 1 << 18;
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// The first and last lines of a large UTF-8 file.
pub(crate) struct Excerpt {
    pub text: String,
    path: PathBuf,
    size: u64,
    /// The bytes of the file before `text`.
    skipped: u64,
    /// Where the last lines start in `text`.
    seam: usize,
}

impl Excerpt {
    pub(crate) fn read(path: &Path) -> Option<Self> {
        let size = path.metadata().ok()?.len();
        if !(SMALLEST_FILE..=MAX_FILE_BYTES).contains(&size) {
            return None;
        }
        let (mut first, mut last) = (Vec::new(), Vec::new());
        let file = File::open(path).ok()?;
        read_range(&file, 0..FIRST_BYTES, &mut first)?;
        read_range(&file, size - LAST_BYTES..size, &mut last)?;
        let first = &first[..=memchr::memrchr(b'\n', &first)?];
        let last = &last[memchr::memchr(b'\n', &last)? + 1..];
        if sheet::is_workbook(first) || head::length(first) == first.len() {
            return None;
        }
        let bare = str::from_utf8(first).ok()?.trim_start_matches(BYTE_ORDER_MARK);
        let (skipped, seam) = ((first.len() - bare.len()) as u64, bare.len());
        let text = [bare, str::from_utf8(last).ok()?].concat();
        Some(Self { text, path: path.to_owned(), size, skipped, seam })
    }

    /// The file's data rows, given where they are in the excerpt and how many `columns` they have.
    ///
    /// `None` if the file may be past a limit, which counting all its lines will tell soonest.
    pub(crate) fn stream(self, body: &Range<usize>, columns: usize) -> Option<Stream> {
        let line_bytes = self.text.len().div_ceil(count_line_ends(self.text.as_bytes())) as u64;
        let rows = self.size / line_bytes;
        let is_within_limits = 2 * rows < MAX_ROWS && 2 * rows * (columns as u64) < MAX_CELLS;
        let end = self.size - (self.text.len() - body.end) as u64;
        (is_within_limits && body.start < self.seam && self.seam < body.end).then(|| Stream {
            path: self.path,
            body: self.skipped + body.start as u64..end,
            overhang: 1024 + 4 * line_bytes,
        })
    }
}

/// The data rows of a file on disk.
#[derive(Debug)]
pub(crate) struct Stream {
    pub path: PathBuf,
    pub body: Range<u64>,
    /// How far a piece is read past its end, to finish its last line.
    overhang: u64,
}

impl Stream {
    pub(crate) fn open(&self) -> Option<Pieces<'_>> {
        Some(Pieces { stream: self, file: File::open(&self.path).ok()?, buffer: Vec::new() })
    }
}

/// One thread's view of a [`Stream`].
pub(crate) struct Pieces<'a> {
    stream: &'a Stream,
    file: File,
    buffer: Vec<u8>,
}

impl Pieces<'_> {
    /// The whole lines that start within `range`.
    pub(crate) fn lines(&mut self, range: Range<u64>) -> Option<&[u8]> {
        let Self { stream: Stream { body, overhang, .. }, file, buffer } = self;
        // The header comes before the body, so there is always a byte before the range.
        let from = range.start - 1;
        for overhang in [*overhang, 1000 * overhang] {
            let to = body.end.min(range.end + overhang);
            read_range(file, from..to, buffer)?;
            let line_from = |position: u64| {
                let before = (position - 1 - from) as usize;
                let line_feed = memchr::memchr(b'\n', &buffer[before..]);
                line_feed.map(|end| before + end + 1).or((to == body.end).then_some(buffer.len()))
            };
            let start = if range.start == body.start { Some(1) } else { line_from(range.start) };
            if let Some((start, end)) = start.zip(line_from(range.end)) {
                return buffer.get(start..end);
            }
        }
        None
    }
}

fn read_range(mut file: &File, range: Range<u64>, buffer: &mut Vec<u8>) -> Option<()> {
    buffer.resize((range.end - range.start) as usize, 0);
    file.seek(SeekFrom::Start(range.start)).and_then(|_| file.read_exact(buffer)).ok()
}
