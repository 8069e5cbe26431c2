//! The ways to part the rows of a node.

use std::sync::Arc;

/// One of the two children of a node.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Side {
    Left,
    Right,
}

impl Side {
    pub(crate) fn left_if(goes_left: bool) -> Self {
        if goes_left { Self::Left } else { Self::Right }
    }
}

/// A split of one node. Of tied splits, the lowest wins.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Split {
    pub(crate) feature: usize,
    pub(crate) rule: Rule,
}

/// Which rows go left.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Rule {
    /// So many of the lowest values.
    Cut(usize),
    Among(LevelSet),
}

/// The threshold between two neighboring values. Values up to it go left.
pub(crate) fn midway(below: f64, above: f64) -> f64 {
    // Between adjacent floats the midpoint may round up.
    let midpoint = below.midpoint(above);
    if midpoint < above { midpoint } else { below }
}

/// Some levels of a factor. Its size follows the levels that it holds, not the factor's.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct LevelSet {
    /// One bit for each of the first 64 levels.
    first: u64,
    /// The other levels, sorted.
    rest: Option<Arc<[u32]>>,
}

impl LevelSet {
    #[inline]
    pub(crate) fn contains(&self, level: u32) -> bool {
        match self.first.checked_shr(level) {
            Some(bits) => bits & 1 == 1,
            None => self.rest.as_ref().is_some_and(|rest| rest.binary_search(&level).is_ok()),
        }
    }
}

impl FromIterator<u32> for LevelSet {
    fn from_iter<I: IntoIterator<Item = u32>>(levels: I) -> Self {
        let (mut first, mut rest) = (0, Vec::new());
        for level in levels {
            match 1_u64.checked_shl(level) {
                Some(bit) => first |= bit,
                None => rest.push(level),
            }
        }
        rest.sort_unstable();
        Self { first, rest: (!rest.is_empty()).then(|| rest.into()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_threshold_parts_any_two_numbers() {
        let odd = 1.0_f64.next_up();
        for (below, above) in [(odd, odd.next_up()), (1e308, f64::MAX), (-5e-324, 0.0)] {
            assert!((below..above).contains(&midway(below, above)));
        }
    }

    #[test]
    fn a_set_holds_low_and_high_levels() {
        let set: LevelSet = [900, 0, 64, 63].into_iter().collect();
        assert!((0..1_000).filter(|&level| set.contains(level)).eq([0, 63, 64, 900]));
    }
}
