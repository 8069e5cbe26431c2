//! The cells of a column of text, stored so that work on a spelling is not repeated for each row.

use std::collections::TryReserveError;
use std::ops::Range;

use foldhash::HashMap;

use crate::cell::{is_missing, trim};

/// Further spellings in one chunk are too rare to be worth sharing.
const SHARED_SPELLINGS: usize = 800;

/// Many short strings. Equal ones may share a spelling, but need not.
#[derive(Debug, Clone, Default)]
pub(crate) struct Texts {
    /// The spellings in order of appearance, and where each ends.
    joined: String,
    ends: Vec<usize>,
    /// Each string's index among the spellings.
    codes: Vec<u32>,
}

impl Texts {
    /// The trimmed cells at some `places` of `text`.
    pub(crate) fn shared(text: &str, places: impl ExactSizeIterator<Item = Range<usize>>) -> Self {
        let mut texts = Self { codes: vec![0; places.len()], ..Self::default() };
        let mut short = HashMap::with_capacity_and_hasher(SHARED_SPELLINGS, Default::default());
        let mut long = HashMap::default();
        for (row, place) in places.enumerate() {
            let key = packed(text, &place);
            if let Some(&code) = key.and_then(|key| short.get(&key)) {
                texts.codes[row] = code;
                continue;
            }
            let mut spell = || texts.spell(trim(&text[place.clone()]));
            texts.codes[row] = match key {
                _ if short.len() + long.len() >= SHARED_SPELLINGS => spell(),
                Some(key) => *short.entry(key).or_insert_with(spell),
                None => *long.entry(&text[place.clone()]).or_insert_with(spell),
            };
        }
        texts
    }

    pub(crate) fn push(&mut self, text: &str) {
        let code = self.spell(text);
        self.codes.push(code);
    }

    fn spell(&mut self, text: &str) -> u32 {
        self.joined.push_str(text);
        self.ends.push(self.joined.len());
        self.ends.len() as u32 - 1
    }

    pub(crate) fn append(&mut self, other: &Self) -> Result<(), TryReserveError> {
        self.joined.try_reserve(other.joined.len())?;
        self.ends.try_reserve(other.ends.len())?;
        self.codes.try_reserve(other.len())?;
        let (bytes, spellings) = (self.joined.len(), self.ends.len() as u32);
        self.joined.push_str(&other.joined);
        self.ends.extend(other.ends.iter().map(|end| bytes + end));
        self.codes.extend(other.codes.iter().map(|code| spellings + code));
        Ok(())
    }

    pub(crate) fn len(&self) -> usize {
        self.codes.len()
    }

    pub(crate) fn bytes(&self) -> usize {
        self.joined.len()
    }

    /// The string at `index`, which is empty past the end.
    #[inline]
    pub(crate) fn get(&self, index: usize) -> &str {
        self.codes.get(index).map_or("", |&code| self.spelling(code as usize))
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &str> + Clone {
        self.codes.iter().map(|&code| self.spelling(code as usize))
    }

    #[inline]
    fn spelling(&self, code: usize) -> &str {
        &self.joined[code.checked_sub(1).map_or(0, |previous| self.ends[previous])..self.ends[code]]
    }

    pub(crate) fn spellings(&self) -> impl Iterator<Item = &str> {
        (0..self.ends.len()).map(|code| self.spelling(code))
    }

    /// Replaces each string by the `value` of its index among the [`spellings`](Self::spellings).
    pub(crate) fn into_codes(mut self, value: impl Fn(usize) -> u32) -> Vec<u32> {
        self.codes.iter_mut().for_each(|code| *code = value(*code as usize));
        self.codes
    }

    /// The number of strings that are not missing.
    pub(crate) fn present(&self) -> usize {
        let is_present = self.presence();
        self.codes.iter().filter(|&&code| is_present[code as usize]).count()
    }

    /// At most `size` of the strings that are not missing, evenly spread.
    pub(crate) fn sample(&self, size: usize) -> impl Iterator<Item = &str> {
        let (is_present, stride) = (self.presence(), self.present().div_ceil(size).max(1));
        let present = self.codes.iter().filter(move |&&code| is_present[code as usize]);
        present.step_by(stride).map(|&code| self.spelling(code as usize))
    }

    fn presence(&self) -> Vec<bool> {
        self.spellings().map(|spelling| !is_missing(spelling)).collect()
    }
}

/// A short cell's bytes and length as one number, which compares with no branch on the length.
#[inline]
fn packed(text: &str, place: &Range<usize>) -> Option<u128> {
    let window = u128::from_le_bytes(*text.as_bytes()[place.start..].first_chunk()?);
    let length = place.end - place.start;
    (length < 16).then(|| window.unbounded_shl(128 - 8 * length as u32) | length as u128)
}

impl<'a> FromIterator<&'a str> for Texts {
    fn from_iter<I: IntoIterator<Item = &'a str>>(items: I) -> Self {
        let mut texts = Self::default();
        items.into_iter().for_each(|item| texts.push(item));
        texts
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sharing_and_appending_change_no_cell() {
        let words = (0..20).flat_map(|length| ["a", "b", " "].map(|end| "a".repeat(length) + end));
        let many = (0..2 * SHARED_SPELLINGS).map(|number| number.to_string());
        let cells: Vec<String> =
            words.cycle().take(200).chain([String::new()]).chain(many).collect();
        let place = |end: &mut usize, cell: &String| {
            *end += cell.len();
            Some(*end - cell.len()..*end)
        };
        let places: Vec<_> = cells.iter().scan(0, place).collect();
        let mut texts = Texts::shared(&cells.concat(), places.into_iter());
        assert!(texts.spellings().count() < cells.len());
        texts.append(&texts.clone()).unwrap();
        assert!(texts.iter().eq(cells.iter().chain(&cells).map(|cell| cell.trim())));
    }
}
