//! Several members walking down one list of neighbors side by side, one in each vector lane.

use super::voters::{Cell, Voters};

pub(super) const LANES: usize = 8;

/// Members of one bag whose counts are bytes. Spare lanes repeat the last.
pub(super) struct Lanes<'a> {
    cells: &'a [Cell],
    counts: [&'a [u8]; LANES],
    is_classification: bool,
}

impl<'a> Lanes<'a> {
    /// `None` if the counts are not bytes.
    pub(super) fn new(members: &[Voters<'a>]) -> Option<Self> {
        let (training, mut counts) = (members.first()?.training, [&[][..]; LANES]);
        for (lane, counts) in counts.iter_mut().enumerate() {
            *counts = members[lane.min(members.len() - 1)].counts?.as_bytes()?;
        }
        Some(Self { cells: &training.cells, counts, is_classification: training.is_classification })
    }

    /// Writes to `outputs` what [`Voters::vote`] would, for each member that has `neighbors` copies
    /// at the `untied` places. Says which members those are.
    #[inline(always)]
    pub(super) fn vote(
        &self,
        untied: &[u32],
        neighbors: f64,
        outputs: &mut [[f64; LANES]],
    ) -> [bool; LANES] {
        outputs.fill([0.0; LANES]);
        let (mut free, mut total) = ([neighbors; LANES], [0.0; LANES]);
        for &place in untied {
            let (cell, mut counts) = (self.cells[place as usize], [0; LANES]);
            for (count, all) in counts.iter_mut().zip(self.counts) {
                *count = all[place as usize];
            }
            let (output, value) =
                if self.is_classification { (cell.target as usize, 1.0) } else { (0, cell.target) };
            let mut sums = outputs[output];
            for lane in 0..LANES {
                let count = cell.count * f64::from(counts[lane]);
                let copies = if count < free[lane] { count } else { free[lane] };
                free[lane] -= copies;
                total[lane] += copies * cell.weight;
                sums[lane] += copies * cell.weight * value;
            }
            outputs[output] = sums;
            if free.iter().fold(true, |all, &free| all & (free <= 0.0)) {
                break;
            }
        }
        for sums in outputs {
            sums.iter_mut().zip(total).for_each(|(sum, total)| *sum /= total);
        }
        free.map(|free| free <= 0.0)
    }
}
