//! Leaving out what the eye could not see, so that a figure stays small.

use std::collections::HashSet;

/// The most points that a layer draws without being asked to keep them.
const MOST_POINTS: usize = 3000;

/// Keeps the marked points, and the first point in each cell of the finest grid that leaves few
/// enough. A point is its index and its pixel.
pub(crate) fn scatter(
    mut points: Vec<(usize, (f64, f64))>,
    marked: impl Fn(usize) -> bool,
) -> Vec<(usize, (f64, f64))> {
    let mut cell = 1.0;
    let mut unmarked = points.len();
    while unmarked > MOST_POINTS {
        let mut taken = HashSet::new();
        points.retain(|&(index, (x, y))| {
            marked(index) || taken.insert(((x / cell) as i32, (y / cell) as i32))
        });
        unmarked = taken.len();
        cell += 1.0;
    }
    points
}

/// Keeps the first, highest, lowest and last point of each run within one pixel column.
pub(crate) fn line(pixels: &[(f64, f64)]) -> Vec<(f64, f64)> {
    let mut kept = Vec::new();
    for run in pixels.chunk_by(|a, b| a.0.floor() == b.0.floor()) {
        let by_height = |a: &usize, b: &usize| run[*a].1.total_cmp(&run[*b].1);
        let extremes = [(0..run.len()).min_by(by_height), (0..run.len()).max_by(by_height)];
        let mut chosen: Vec<usize> = extremes.into_iter().flatten().collect();
        chosen.extend([0, run.len() - 1]);
        chosen.sort_unstable();
        kept.extend(chosen.into_iter().map(|index| run[index]));
    }
    kept.dedup();
    kept
}
