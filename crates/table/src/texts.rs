//! The cells of a column of text, stored so that work on a spelling is not repeated for each row.

use std::borrow::Cow;
use std::collections::TryReserveError;
use std::ops::Range;

use foldhash::HashMap;

use crate::cell::is_missing;
use crate::grid::Grid;

/// Room for so many keeps the search among a few levels free of collisions.
const USUAL_SPELLINGS: usize = 400;
/// Sharing stops for a chunk once the spellings are so many more than three for every four cells.
const SPARE_SPELLINGS: usize = 32;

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
    /// Adds a whole column of a grid.
    pub(crate) fn extend(&mut self, grid: &Grid, column: usize) {
        let mut short =
            HashMap::with_capacity_and_hasher(grid.rows().min(USUAL_SPELLINGS), Default::default());
        let mut long = HashMap::default();
        let mut places = (0..grid.rows()).map(grid.places(column));
        self.codes.reserve(places.len());
        for (row, place) in places.by_ref().enumerate() {
            let key = packed(grid.text, &place);
            if let Some(&code) = key.and_then(|key| short.get(&key)) {
                self.codes.push(code);
                continue;
            }
            let spell = || self.spell(&grid.content(place.clone()));
            let code = match key {
                Some(key) => *short.entry(key).or_insert_with(spell),
                None => *long.entry(&grid.text[place.clone()]).or_insert_with(spell),
            };
            self.codes.push(code);
            if short.len() + long.len() > SPARE_SPELLINGS + row * 3 / 4 {
                break;
            }
        }
        places.for_each(|place| self.push(&grid.content(place)));
    }

    pub(crate) fn clear(&mut self) {
        self.joined.clear();
        self.ends.clear();
        self.codes.clear();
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
        let mut start = 0;
        self.ends.iter().map(move |&end| &self.joined[std::mem::replace(&mut start, end)..end])
    }

    /// Replaces each string by the `value` of its index among the [`spellings`](Self::spellings).
    pub(crate) fn into_codes(mut self, value: impl Fn(usize) -> u32) -> Vec<u32> {
        self.codes.iter_mut().for_each(|code| *code = value(*code as usize));
        self.codes
    }

    /// The number of strings that are not missing.
    pub(crate) fn present(&self) -> usize {
        self.present_codes().len()
    }

    /// The spellings of at most `size` strings that are not missing, evenly spread, each with how
    /// many of those strings have it.
    pub(crate) fn sample(&self, size: usize) -> Vec<(&str, usize)> {
        let present = self.present_codes();
        let mut sample = Vec::with_capacity(size.min(self.ends.len()));
        // Each spelling's place in the sample, counted from 1.
        let mut places = vec![0_u32; self.ends.len()];
        for &code in present.iter().step_by(present.len().div_ceil(size).max(1)) {
            let place = &mut places[code as usize];
            if *place == 0 {
                sample.push((self.spelling(code as usize), 0));
                *place = sample.len() as u32;
            }
            sample[*place as usize - 1].1 += 1;
        }
        sample
    }

    fn present_codes(&self) -> Cow<'_, [u32]> {
        let is_absent: Vec<bool> = self.spellings().map(is_missing).collect();
        if is_absent.contains(&true) {
            self.codes.iter().copied().filter(|&code| !is_absent[code as usize]).collect()
        } else {
            self.codes.as_slice().into()
        }
    }
}

/// A short cell's bytes and length as two numbers, which compare with no branch on the length.
#[inline]
fn packed(text: &str, place: &Range<usize>) -> Option<(u128, u128)> {
    // Sliding along this gives a mask for any length. The last byte is left for the length itself.
    const KEEP: [[u8; 32]; 2] = [[u8::MAX; 32], [0; 32]];
    let (window, length) = (text.as_bytes()[place.start..].first_chunk::<32>()?, place.len());
    let keep = KEEP.as_flattened().get(31_usize.checked_sub(length)? + 1..)?.first_chunk::<32>()?;
    let half = |bytes: &[u8; 32], index: usize| u128::from_le_bytes(bytes.as_chunks().0[index]);
    let kept = |index| half(window, index) & half(keep, index);
    Some((kept(0), kept(1) | (length as u128) << 120))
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
        let words = (1..40).flat_map(|n| ["a", "b", " "].map(|end| "a".repeat(n) + end));
        let thrice = words.flat_map(|word| vec![word; 3]);
        let cells: Vec<String> = thrice.chain((0..2000).map(|n| n.to_string())).collect();
        let (text, mut texts) = (cells.join("\n"), Texts::default());
        texts.extend(&Grid::new(text.as_bytes(), b',', 1).unwrap(), 0);
        assert!(texts.spellings().count() < cells.len());
        texts.append(&texts.clone()).unwrap();
        assert!(texts.iter().eq(cells.iter().chain(&cells).map(|cell| cell.trim())));
    }
}
