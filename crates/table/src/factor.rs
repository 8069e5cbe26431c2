//! Text as level codes.

use std::borrow::Cow;

use foldhash::HashMap;

use crate::cell::{folded, is_missing, is_missing_number, is_truth, normalized};
use crate::number::{self, Mark};
use crate::texts::Texts;

/// The code of a missing value.
pub(crate) const MISSING: u32 = u32::MAX;
/// Past this, different integers can be the same `f64`.
const LARGEST_EXACT: f64 = (1_u64 << 53) as f64;

/// Which spellings are one level.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Matching {
    /// Those with the same Unicode normalization.
    Text,
    /// True and false in any letter case.
    Truth,
    /// Those with the same value, such as 4 and 4.0.
    Value,
}

impl Matching {
    fn of(spellings: &[&str], mark: Mark) -> Self {
        let mut present = spellings.iter().filter(|cell| !is_missing_number(cell)).peekable();
        if present.peek().is_some() && present.all(|cell| value(cell, mark).is_some()) {
            Self::Value
        } else if spellings.iter().all(|cell| is_truth(cell)) {
            Self::Truth
        } else {
            Self::Text
        }
    }

    /// What all spellings of a level share; `None` for a missing value.
    pub(crate) fn key(self, cell: &str, mark: Mark) -> Option<Cow<'_, str>> {
        match self {
            _ if is_missing(cell) => None,
            Self::Text => Some(normalized(cell)),
            Self::Truth => Some(cell.to_ascii_lowercase().into()),
            Self::Value if is_missing_number(cell) => None,
            Self::Value => Some(value(cell, mark).map_or(cell.into(), |v| v.to_string().into())),
        }
    }
}

fn value(cell: &str, mark: Mark) -> Option<f64> {
    let (value, _) = number::parse(cell, mark)?;
    // Adding 0 turns -0 into 0.
    (value.abs() < LARGEST_EXACT).then_some(value + 0.0)
}

/// A categorical column with its levels in sorted order.
#[derive(Debug, Clone)]
pub(crate) struct Factor {
    pub codes: Vec<u32>,
    pub levels: Vec<String>,
    pub matching: Matching,
}

impl Factor {
    pub(crate) fn new(cells: Texts, mark: Mark) -> Self {
        let (indices, spellings) = number_spellings(&cells);
        let present: Vec<&str> =
            spellings.iter().copied().filter(|cell| !is_missing(cell)).collect();
        let matching = Matching::of(&present, mark);
        let keyed = |(index, cell): (usize, &&'_ str)| {
            let key = matching.key(cell, mark)?.into_owned();
            let rank = if matching == Matching::Value { value(cell, mark)? } else { 0.0 };
            Some((rank, key, index))
        };
        let mut sorted: Vec<_> = spellings.iter().enumerate().filter_map(keyed).collect();
        sorted.sort_by(|a, b| a.0.total_cmp(&b.0).then_with(|| a.1.cmp(&b.1)));

        let (mut levels, mut level_of) = (Vec::new(), vec![MISSING; spellings.len()]);
        for same in sorted.chunk_by(|a, b| a.1 == b.1) {
            same.iter().for_each(|&(_, _, index)| level_of[index] = levels.len() as u32);
            let (_, key, index) = &same[0];
            levels
                .push(if matching == Matching::Truth { spellings[*index] } else { key }.to_owned());
        }
        let codes = cells.into_codes(|stored| level_of[indices[stored] as usize]);
        Self { codes, levels, matching }
    }

    /// Removes the levels that no row has. No code may be missing.
    pub(crate) fn drop_unused_levels(&mut self) {
        let mut is_used = vec![false; self.levels.len()];
        self.codes.iter().for_each(|&code| is_used[code as usize] = true);
        let before = |count: &mut u32, &used: &bool| {
            Some(std::mem::replace(count, *count + u32::from(used)))
        };
        let new_code: Vec<u32> = is_used.iter().scan(0, before).collect();
        self.codes.iter_mut().for_each(|code| *code = new_code[*code as usize]);
        let mut is_used = is_used.into_iter();
        self.levels.retain(|_| is_used.next() == Some(true));
    }

    /// The pairs of levels that differ only in case, width, inner spaces or a final period.
    pub(crate) fn similar_levels(&self) -> impl Iterator<Item = (&str, &str)> {
        let mut seen: HashMap<String, &str> = HashMap::default();
        self.levels.iter().filter_map(move |level| {
            // Only capitals show that "ß" is "SS".
            let key =
                folded(level.trim_end_matches('.')).to_uppercase().split_whitespace().collect();
            Some((seen.insert(key, level)?, level.as_str()))
        })
    }
}

/// Each stored spelling's index among the different ones, and those in order of appearance.
pub(crate) fn number_spellings(cells: &Texts) -> (Vec<u32>, Vec<&str>) {
    let mut index_of: HashMap<&str, u32> = HashMap::default();
    let mut spellings = Vec::new();
    let index = |cell| {
        *index_of.entry(cell).or_insert_with(|| {
            spellings.push(cell);
            spellings.len() as u32 - 1
        })
    };
    (cells.spellings().map(index).collect(), spellings)
}
