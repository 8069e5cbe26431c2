//! The question that a fork asks of a row.

/// One of the two children of a fork.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Side {
    Left,
    Right,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Split {
    pub(crate) feature: usize,
    pub(crate) rule: Rule,
}

/// Which values go left.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Rule {
    AtMost(f64),
    Among(LevelSet),
}

impl Rule {
    /// Parts two neighboring values midway.
    pub(crate) fn between(below: f64, above: f64) -> Self {
        // Between adjacent floats the midpoint may round up.
        let midway = below.midpoint(above);
        Self::AtMost(if midway < above { midway } else { below })
    }

    #[inline]
    pub(crate) fn side(&self, value: f64) -> Side {
        let goes_left = match self {
            Self::AtMost(threshold) => value <= *threshold,
            Self::Among(levels) => levels.contains(value as u32),
        };
        if goes_left { Side::Left } else { Side::Right }
    }
}

/// Some levels of a factor. Its size follows the levels that it holds, not the factor's.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct LevelSet {
    /// One bit for each of the first 64 levels.
    first: u64,
    /// The other levels, sorted.
    rest: Box<[u32]>,
}

impl LevelSet {
    #[inline]
    pub(crate) fn contains(&self, level: u32) -> bool {
        match self.first.checked_shr(level) {
            Some(bits) => bits & 1 == 1,
            None => self.rest.binary_search(&level).is_ok(),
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
        Self { first, rest: rest.into() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_threshold_parts_any_two_numbers() {
        let odd = 1.0_f64.next_up();
        for (below, above) in [(odd, odd.next_up()), (1e308, f64::MAX), (-5e-324, 0.0)] {
            let rule = Rule::between(below, above);
            assert_eq!([rule.side(below), rule.side(above)], [Side::Left, Side::Right]);
        }
    }

    #[test]
    fn a_set_holds_low_and_high_levels() {
        let set: LevelSet = [900, 0, 64, 63].into_iter().collect();
        assert!((0..1_000).filter(|&level| set.contains(level)).eq([0, 63, 64, 900]));
    }
}
