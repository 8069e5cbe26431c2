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
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Where the first and last lines of a large UTF-8 file came from.
pub(crate) struct Excerpt {
    path: PathBuf,
    size: u64,
    /// The bytes of the file before the text.
    skipped: u64,
    /// Where the last lines start in the text, and where they end.
    seam: usize,
    length: usize,
}

impl Excerpt {
    /// An excerpt and its text.
    pub(crate) fn read(path: &Path) -> Option<(Self, Vec<u8>)> {
        let size = path.metadata().ok()?.len();
        if !(SMALLEST_FILE..=MAX_FILE_BYTES).contains(&size) {
            return None;
        }
        let file = File::open(path).ok()?;
        let (mut text, mut last) =
            (Vec::with_capacity((FIRST_BYTES + LAST_BYTES) as usize), Vec::new());
        read_range(&file, 0..FIRST_BYTES, &mut text)?;
        read_range(&file, size - LAST_BYTES..size, &mut last)?;
        text.truncate(memchr::memrchr(b'\n', &text)? + 1);
        if sheet::is_workbook(&text) || head::length(&text) == text.len() {
            return None;
        }
        let marks = text.chunks(BYTE_ORDER_MARK.len()).take_while(|&part| part == BYTE_ORDER_MARK);
        let skipped = marks.count() * BYTE_ORDER_MARK.len();
        text.drain(..skipped);
        let seam = text.len();
        text.extend(&last[memchr::memchr(b'\n', &last)? + 1..]);
        let length = simdutf8::basic::from_utf8(&text).ok()?.len();
        Some((Self { path: path.to_owned(), size, skipped: skipped as u64, seam, length }, text))
    }

    /// The file's data rows, given where they are in the `text` and how many `columns` they have.
    ///
    /// `None` if the text was rewritten, or if the file may be past a limit, which counting all its
    /// lines will tell soonest.
    pub(crate) fn stream(self, text: &[u8], body: &Range<usize>, columns: usize) -> Option<Stream> {
        if text.len() != self.length {
            return None;
        }
        let line_bytes = text.len().div_ceil(count_line_ends(text)) as u64;
        let rows = self.size / line_bytes;
        let is_within_limits = 2 * rows < MAX_ROWS && 2 * rows * (columns as u64) < MAX_CELLS;
        let end = self.size - (text.len() - body.end) as u64;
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
