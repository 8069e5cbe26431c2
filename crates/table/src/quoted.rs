//! Users' text inside a one-line message.

use std::fmt::{self, Display, Write};

const LONGEST_TEXT: usize = 60;
const LONGEST_LIST: usize = 12;

/// Text in quotes, shortened, with control characters escaped.
pub(crate) struct Quoted<'a>(pub &'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.char_indices().nth(LONGEST_TEXT) {
            Some((end, _)) => write!(f, "{:?}", format!("{}…", &self.0[..end])),
            None => write!(f, "{:?}", self.0),
        }
    }
}

/// The first few of some names, each [`Quoted`].
pub(crate) struct QuotedList<'a>(pub &'a [String]);

impl Display for QuotedList<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, name) in self.0.iter().take(LONGEST_LIST).enumerate() {
            write!(f, "{}{}", if index == 0 { "" } else { ", " }, Quoted(name))?;
        }
        match self.0.len().saturating_sub(LONGEST_LIST) {
            0 => Ok(()),
            more => write!(f, " and {more} more"),
        }
    }
}

/// A count and its noun, such as "1 row" or "2 rows".
pub(crate) struct Counted(pub usize, pub &'static str);

impl Display for Counted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.0, self.1)?;
        if self.0 == 1 { Ok(()) } else { f.write_char('s') }
    }
}
