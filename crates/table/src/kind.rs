//! What a column with words in it is.

use std::borrow::Cow;
use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::hash_table::{Entry, HashTable};

use crate::cell::{is_missing_number, is_truth, normalized};
use crate::date;
use crate::number::is_number;
use crate::texts::Texts;

/// A column is judged by at most so many of its values, evenly spread.
const SAMPLE: usize = 100_000;
/// Dates and units are recognized from so many different values.
const EXAMPLES: usize = 32;
/// So many different values are plausible as levels, whatever they look like.
const FEW_LEVELS: usize = 12;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Kind {
    Empty,
    /// Numbers, with a word among them.
    Numbers,
    /// Numbers that all have the same unknown unit, as in "12 kg" or "฿12".
    Measures,
    /// Dates in one of these formats, or in an unknown one if there is none.
    Dates(Vec<&'static str>),
    /// Nearly every row has a value of its own.
    Names,
    /// Too many different values for levels, and too few for names.
    Unclear,
    Levels,
}

pub(crate) fn kind(cells: &Texts) -> Kind {
    let values = merged(cells.sample(SAMPLE));
    let cells_of = |values: &[(&str, usize)]| values.iter().map(|(_, count)| count).sum::<usize>();
    let (rows, distinct) = (cells_of(&values), values.len());
    if rows == 0 {
        return Kind::Empty;
    }
    let once = values.iter().filter(|(_, count)| *count == 1).count();
    let are_names = 2 * once > rows && 5 * distinct >= 4 * rows;
    let are_many = are_names || distinct > FEW_LEVELS;

    let mut words = values;
    words.retain(|(value, _)| !is_missing_number(value));
    let numbers: Vec<_> = words.extract_if(.., |(value, _)| is_number(value)).collect();
    if !numbers.is_empty()
        && (numbers.len() > words.len() || cells_of(&numbers) >= cells_of(&words))
    {
        return Kind::Numbers;
    }

    let stride = words.len().div_ceil(EXAMPLES).max(1);
    let examples: Vec<&str> = words.iter().step_by(stride).map(|&(word, _)| word).collect();
    let mut formats = date::formats(&examples);
    // A few values like 1:10 and 1:20 are ratios.
    formats.retain(|&format| are_many || format != date::TIME_ONLY);
    let resemblances = || examples.iter().filter(|example| date::resembles_date(example)).count();
    if !formats.is_empty() || are_many && 2 * resemblances() > examples.len() {
        Kind::Dates(formats)
    } else if are_many && share_a_unit(&examples) {
        Kind::Measures
    } else if are_names {
        Kind::Names
    } else if 2 * distinct > rows && distinct > FEW_LEVELS {
        Kind::Unclear
    } else {
        Kind::Levels
    }
}

/// The first spelling of each value, with the count of all its spellings.
fn merged(mut counted: Vec<(&str, usize)>) -> Vec<(&str, usize)> {
    let hasher = RandomState::default();
    let (mut seen, mut distinct) = (HashTable::<u32>::with_capacity(counted.len()), 0);
    for index in 0..counted.len() {
        let (spelling, count) = counted[index];
        let own = key(spelling);
        let key_at = |&at: &u32| key(counted[at as usize].0);
        let is_same = |at: &u32| counted[*at as usize].0 == spelling || key_at(at) == own;
        let hash_at = |at: &u32| hasher.hash_one(key_at(at));
        match seen.entry(hasher.hash_one(&own), is_same, hash_at) {
            Entry::Occupied(first) => counted[*first.get() as usize].1 += count,
            Entry::Vacant(place) => {
                place.insert(distinct as u32);
                counted[distinct] = (spelling, count);
                distinct += 1;
            }
        }
    }
    counted.truncate(distinct);
    counted
}

/// What the spellings of one value share.
#[inline]
fn key(cell: &str) -> Cow<'_, str> {
    if is_truth(cell) { cell.to_ascii_lowercase().into() } else { normalized(cell) }
}

fn share_a_unit(examples: &[&str]) -> bool {
    fn unit(cell: &str) -> Option<&str> {
        if let Some(amount) = cell.strip_prefix(|sign: char| !sign.is_ascii())
            && is_number(amount.trim_start())
        {
            return cell.strip_suffix(amount);
        }
        let end = cell.find(|c: char| !c.is_ascii_digit() && !"+-., ".contains(c))?;
        is_number(cell[..end].trim_end()).then(|| &cell[end..])
    }
    let first = examples.first().and_then(|example| unit(example));
    first.is_some() && examples.len() > 1 && examples.iter().all(|example| unit(example) == first)
}
