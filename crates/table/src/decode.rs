//! From a file to UTF-8 bytes.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use rayon::prelude::*;

use crate::Error;
use crate::limits::{self, MAX_FILE_BYTES};

/// A larger file is read in parts of this size, on all cores.
const PARALLEL_BYTES: u64 = 1 << 22;
/// How much text the encoding is guessed from.
const GUESS_BYTES: usize = 1 << 18;

pub(crate) fn read_file(path: &Path) -> Result<Vec<u8>, Error> {
    let name = path.display().to_string();
    let opened = File::open(path).and_then(|file| Ok((file.metadata()?.len(), file)));
    let (size, file) = opened.map_err(|cause| Error::Io { name: name.clone(), cause })?;
    if size < PARALLEL_BYTES {
        return read_all(file, size, &name);
    }
    check_size(size)?;
    // `vec!` cannot report a lack of memory, but it leaves the page faults to the threads.
    Vec::<u8>::new().try_reserve_exact(size as usize).map_err(|_| Error::OutOfMemory)?;
    let mut bytes = vec![0; size as usize];
    let read_part = |(index, part): (usize, &mut [u8])| {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start(index as u64 * PARALLEL_BYTES))?;
        file.read_exact(part)
    };
    let parts = bytes.par_chunks_mut(PARALLEL_BYTES as usize).enumerate();
    parts.try_for_each(read_part).map_err(|cause| Error::Io { name, cause })?;
    Ok(bytes)
}

pub(crate) fn read_all(reader: impl Read, expected: u64, name: &str) -> Result<Vec<u8>, Error> {
    check_size(expected)?;
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(expected as usize).map_err(|_| Error::OutOfMemory)?;
    let outcome = reader.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes);
    outcome.map_err(|cause| Error::Io { name: name.to_owned(), cause })?;
    Ok(bytes)
}

pub(crate) fn check_size(bytes: u64) -> Result<(), Error> {
    limits::check(bytes, MAX_FILE_BYTES, "bytes in a file", "use a sample of its rows")
}

/// The text without its byte-order mark, and its encoding. UTF-8 is not copied.
pub(crate) fn decode(
    mut bytes: Vec<u8>,
    label: Option<&str>,
) -> Result<(Vec<u8>, &'static Encoding), Error> {
    let encoding = match label {
        Some(label) => Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
            let requirement = "a name such as utf-8, utf-16le, latin1 or windows-1252";
            Error::InvalidOption { option: "--encoding", value: label.to_owned(), requirement }
        })?,
        None => match Encoding::utf8_valid_up_to(&bytes) {
            valid if valid < bytes.len() => guess(&bytes, valid),
            _ if Encoding::for_bom(&bytes).is_none() => return Ok((bytes, UTF_8)),
            _ => UTF_8,
        },
    };
    let (text, encoding, has_errors) = encoding.decode(&bytes);
    if has_errors {
        return Err(Error::Undecodable { encoding: encoding.name() });
    }
    if encoding == UTF_8 {
        bytes.drain(..bytes.len() - text.len());
        return Ok((bytes, encoding));
    }
    Ok((text.into_owned().into_bytes(), encoding))
}

/// Guesses from the text around the first byte that is not `valid` UTF-8.
fn guess(bytes: &[u8], valid: usize) -> &'static Encoding {
    let start = memchr::memrchr(b'\n', &bytes[..valid]).unwrap_or(0);
    let end = bytes.len().min(valid + GUESS_BYTES);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[start..end], end == bytes.len());
    // A table has too few words to go by, and £ would pass for Ł. The hint favours Windows-1252.
    detector.guess(Some(b"uk"), Utf8Detection::Deny)
}
