//! Rows sorted by their counts in a few resamples, which together are their *pattern*.
//!
//! Counts are small whole numbers, so thousands of rows have only hundreds of patterns. To keep them
//! few, a pattern holds each count up to a cap, and what is above the cap is listed apart.

use std::ops::Range;

use estimator::Resamples;
use numeric::vector::vectorized;
use resample::Counts;

/// The sort's table of this many patterns stays in cache.
const MOST_PATTERNS: usize = 1 << 14;
const FEWEST_SORTS: usize = 4;
const HIGHEST_CAP: u8 = 7;
/// The counts that are looked at to choose a coding.
const SAMPLED_COUNTS: usize = 512;

// Measured costs, in cycles. A wrong one can only cost time.
const SORTING: f64 = 8.0;
const LISTING: f64 = 4.0;
const CALL: f64 = 30.0;
// The rest are in products of one row.
const WEIGHING: f64 = 1.15;
/// A pattern's triangles take longer as they outgrow one cache after another.
fn per_pattern(product: f64) -> f64 {
    (5.0 + product / 2_500.0).min(30.0)
}

/// How counts make patterns.
#[derive(Clone, Copy, Debug)]
pub(super) struct Coding {
    /// With a cap of 0 there are no patterns, and each member lists all its rows.
    pub(super) cap: u8,
    /// The members in one pattern.
    pub(super) members: usize,
}

impl Coding {
    /// The coding that handles `rows` rows of `bags` members at least cost, and that cost in cycles
    /// for each row and member. One row's product takes `product` cycles.
    pub(super) fn cheapest(
        resamples: &Resamples,
        rows: usize,
        bags: usize,
        product: f64,
    ) -> (Self, f64) {
        let first = resamples.iter().take(1);
        let step = resamples.rows().div_ceil(SAMPLED_COUNTS);
        let sampled: Vec<f64> = first.flat_map(|counts| counts.iter().step_by(step)).collect();
        let share_above = |cap: u8| {
            sampled.iter().filter(|&&count| count > cap.into()).count() as f64
                / sampled.len() as f64
        };
        let listing = WEIGHING * product + LISTING;
        let present = share_above(0);
        let mut cheapest = (Self { cap: 0, members: 1 }, present * listing);

        let are_bytes = resamples.iter().take(1).all(|counts| counts.as_bytes().is_some());
        for cap in (1..=HIGHEST_CAP).filter(|_| are_bytes) {
            let excess = share_above(cap) * listing;
            let codings = (2..=bags).map(|members| Self { cap, members });
            for coding in codings.take_while(|coding| coding.patterns() <= MOST_PATTERNS) {
                let held = 1.0 - (1.0 - present).powi(coding.members as i32);
                let patterns = (coding.patterns() * coding.parts(bags)) as f64 / rows as f64;
                let pass =
                    SORTING + held * product + patterns * per_pattern(product) * (product + CALL);
                let passes = bags.div_ceil(coding.members) as f64;
                let cycles = pass * passes / bags as f64 + excess;
                if cycles < cheapest.1 {
                    cheapest = (coding, cycles);
                }
            }
        }
        cheapest
    }

    /// Into how many parts the rows are split, so that threads have work. That leaves fewer rows to a
    /// pattern, so it is the last resort.
    pub(super) fn parts(self, bags: usize) -> usize {
        FEWEST_SORTS.div_ceil(bags.div_ceil(self.members))
    }

    fn radix(self) -> usize {
        usize::from(self.cap) + 1
    }

    fn patterns(self) -> usize {
        self.radix().pow(self.members as u32)
    }
}

/// Rows in the order of their patterns, with the higher counts of the first member first.
///
/// So the rows that agree in the first few members are together, and make a *branch*.
pub(super) struct Sorted {
    cap: u8,
    /// Offsets from the first row. Those that no member holds are left out.
    pub(super) rows: Vec<u32>,
    /// Where each pattern starts in `rows`, and where the last ends.
    starts: Vec<u32>,
    patterns: Vec<u16>,
}

impl Sorted {
    pub(super) fn new(cap: u8) -> Self {
        Self { cap, rows: Vec::new(), starts: Vec::new(), patterns: Vec::new() }
    }

    /// A counting sort of `rows` by their counts in `members`. A cap is only chosen for bytes.
    pub(super) fn sort<'a>(
        &mut self,
        members: impl Iterator<Item = Counts<'a>>,
        rows: &Range<usize>,
    ) {
        let members: Vec<&[u8]> = members.filter_map(Counts::as_bytes).collect();
        let (cap, coding) = (self.cap, Coding { cap: self.cap, members: members.len() });
        let Self { rows: sorted, starts, patterns, .. } = self;
        patterns.clear();
        patterns.resize(rows.len(), 0);
        vectorized(
            #[inline(always)]
            || {
                for counts in members {
                    for (pattern, &count) in patterns.iter_mut().zip(&counts[rows.clone()]) {
                        let digit = cap.saturating_sub(count);
                        *pattern = *pattern * (u16::from(cap) + 1) + u16::from(digit);
                    }
                }
            },
        );

        // Each entry is counted two places on, and summed to its start one place on. Dealing the
        // rows then moves it to its end, which is the next pattern's start.
        starts.clear();
        starts.resize(coding.patterns() + 2, 0);
        let (counted, patterns) = (&mut starts[2..], &patterns[..]);
        patterns.iter().for_each(|&pattern| counted[usize::from(pattern)] += 1);
        (1..counted.len()).for_each(|pattern| counted[pattern] += counted[pattern - 1]);
        // Writing zeros in order brings the list back into cache faster than dealing would.
        sorted.clear();
        sorted.resize(rows.len(), 0);
        let (next, dealt) = (&mut starts[1..], &mut sorted[..]);
        for (row, &pattern) in (0..).zip(patterns) {
            let place = &mut next[usize::from(pattern)];
            dealt[*place as usize] = row;
            *place += 1;
        }

        let held = starts[coding.patterns() - 1];
        starts.truncate(coding.patterns());
        starts.push(held);
        sorted.truncate(held as usize);
    }

    /// The patterns of all rows.
    pub(super) fn root(&self) -> Range<usize> {
        0..self.starts.len() - 1
    }

    /// Where the rows of a branch lie in `rows`.
    pub(super) fn entries(&self, branch: &Range<usize>) -> Range<usize> {
        self.starts[branch.start] as usize..self.starts[branch.end] as usize
    }

    /// The branches within `branch`, each with its count in the next member.
    pub(super) fn branches(
        &self,
        branch: Range<usize>,
    ) -> impl Iterator<Item = (u8, Range<usize>)> {
        let length = branch.len() / (usize::from(self.cap) + 1);
        let firsts = branch.step_by(length);
        (0..=self.cap).rev().zip(firsts.map(move |first| first..first + length))
    }
}
