use std::str::FromStr;

/// One item of `--rows`: data rows from `first` to `last`, counted from 1.
#[derive(Debug, Clone, Copy)]
pub(crate) struct RowRange {
    pub(crate) first: usize,
    pub(crate) last: usize,
}

impl FromStr for RowRange {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        match (first.trim().parse(), last.trim().parse()) {
            (Ok(first), Ok(last)) if 1 <= first && first <= last => Ok(Self { first, last }),
            _ => Err("give row numbers from 1, or rising ranges, as in 3,7,10-20"),
        }
    }
}
