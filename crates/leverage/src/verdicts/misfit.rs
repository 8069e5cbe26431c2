//! Is it the rows that are wrong, or the model?
//!
//! The cuts assume even, Gaussian noise about the right curve. Where the sound rows show otherwise,
//! a large score is the tail of that misfit and not a data error.

use estimator::{Sample, parallel};
use numeric::vector::sum_pairs;
use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, FisherSnedecor, Normal};

use crate::spread::{Bulk, norm};

/// The level of each test.
const LEVEL: f64 = 0.01;
/// Among very many rows everything is significant, so a pattern must also explain this much.
const LEAST_EXPLAINED: f64 = 0.02;
/// Skewness is the commonest misfit, and leaving out the suspects hides most of it.
const SKEWNESS_LEVEL: f64 = 0.05;
const LEAST_SKEWNESS: f64 = 0.3;
/// The tests look at about this many rows at most.
const MOST_ROWS: usize = 20_000;
/// Under a misfit, one or two bad rows must have this many times the score of any other row.
const GAP: f64 = 1.75;
/// Rows with this many times the score of any other stand apart, whatever the noise.
pub(super) const APART: f64 = 2.5;

/// A way in which a model fails the rows that it otherwise fits.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Misfit {
    /// The residuals curve along this feature or, if `None`, along the fitted values.
    Curvature(Option<String>),
    /// The size of the residuals changes with this feature or, if `None`, with the fitted values.
    UnequalNoise(Option<String>),
    /// The residuals lean to the side of the suspect rows.
    SkewedNoise,
    /// Many more residuals lie just inside the cut than Gaussian noise would put there.
    HeavyTails,
    /// The target takes so few values that most rows fit exactly by tying.
    TiedTarget,
}

/// Tests the rows whose score is within `cut`.
pub(super) fn diagnose(
    sample: Sample<'_>,
    fitted: &[f64],
    scores: &[Option<f64>],
    cut: f64,
) -> Vec<Misfit> {
    let spaced = scores.iter().enumerate().step_by((scores.len() / MOST_ROWS) | 1);
    let sound = spaced.filter_map(|(row, score)| Some((row, score.filter(|s| s.abs() <= cut)?)));
    let (rows, sound): (Vec<usize>, Vec<f64>) = sound.unzip();
    // Rows that fit exactly leave only rounding to test.
    if sound.len() < 8 || norm(&sound) < 0.2 * (sound.len() as f64).sqrt() {
        return Vec::new();
    }
    let sizes = |scores: &[f64]| scores.iter().map(|score| score.abs()).collect::<Vec<f64>>();
    let tamed = winsorized(sound.clone());
    let (tamed_sizes, tamed) = (standardized(sizes(&tamed)), standardized(tamed));

    let features = sample.features().columns().iter();
    let features = features.map(|c| (Some(c.name()), c.values(), c.levels().map(<[String]>::len)));
    let all = [(None, fitted, None)].into_iter().chain(features).collect();
    let patterns = parallel::map(all, 20_000 + 10 * rows.len(), |(name, values, levels)| {
        let values: Vec<f64> = rows.iter().map(|&row| values[row]).collect();
        if let Some(levels) = levels {
            return (None, (name, between_levels(&tamed_sizes, &values, levels)));
        }
        let line = standardized(winsorized(values));
        let bend = without(standardized(line.iter().map(|x| x * x).collect()), &line);
        let explained = |by: &[f64], values: &[f64]| dot(by, values).powi(2);
        let of_sizes = explained(&line, &tamed_sizes) + explained(&bend, &tamed_sizes);
        let curvature = Pattern::new(explained(&bend, &tamed), 1, rows.len());
        (Some((name, curvature)), (name, Pattern::new(of_sizes, 2, rows.len())))
    });
    let (curvature, unequal): (Vec<_>, Vec<_>) = patterns.into_iter().unzip();
    let curvature: Vec<_> = curvature.into_iter().flatten().collect();

    let side: f64 = scores.iter().flatten().filter(|s| s.abs() > cut).map(|s| s.signum()).sum();
    [
        strongest(&curvature).map(Misfit::Curvature),
        strongest(&unequal).map(Misfit::UnequalNoise),
        leans(&sound, side).then_some(Misfit::SkewedNoise),
        has_crowded_shoulders(&sizes(&sound), cut).then_some(Misfit::HeavyTails),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// The least cut above `cut` that only rows far apart from all the rest exceed.
pub(super) fn cut_at_gap(scores: &[Option<f64>], cut: f64) -> f64 {
    let sizes = scores.iter().flatten().map(|score| score.abs());
    let mut below = sizes.clone().filter(|&size| size <= cut).fold(0.0, f64::max);
    let mut above: Vec<f64> = sizes.filter(|&size| size > cut).collect();
    above.sort_unstable_by(f64::total_cmp);
    for (passed, &size) in above.iter().enumerate() {
        // Several rows beyond a gap may be a part of the data that the model misses, and more than a
        // tenth of the rows is a second population.
        let beyond = above.len() - passed;
        let gap = if beyond <= 2 { GAP } else { APART };
        if size > gap * below && 10 * beyond <= scores.len() {
            return (gap * below).max(cut);
        }
        below = size;
    }
    (GAP * below).max(cut)
}

/// A regression's share of variance explained, with the chance of as much under no pattern.
#[derive(Clone, Copy)]
struct Pattern {
    explained: f64,
    chance: f64,
}

impl Pattern {
    fn new(explained: f64, terms: usize, rows: usize) -> Self {
        let (terms, left) = (terms as f64, rows as f64 - terms as f64 - 1.0);
        let ratio = (explained / terms) / ((1.0 - explained).max(1e-12) / left);
        let law = FisherSnedecor::new(terms, left).ok().filter(|_| ratio.is_finite());
        Self { explained, chance: law.map_or(1.0, |law| law.sf(ratio)) }
    }
}

/// The name of the clearest pattern, if it is significant among all that were tried.
fn strongest(patterns: &[(Option<&str>, Pattern)]) -> Option<Option<String>> {
    let is_real =
        |p: Pattern| p.chance * (patterns.len() as f64) < LEVEL && p.explained > LEAST_EXPLAINED;
    let real = patterns.iter().filter(|(_, pattern)| is_real(*pattern));
    // With one feature the fitted values tie with it, and its name says more.
    let strength = |(name, pattern): &(Option<&str>, Pattern)| {
        pattern.explained * if name.is_some() { 1.01 } else { 1.0 }
    };
    real.max_by(|a, b| strength(a).total_cmp(&strength(b))).map(|(name, _)| name.map(str::to_owned))
}

/// The `values` are [`standardized`].
fn between_levels(values: &[f64], codes: &[f64], levels: usize) -> Pattern {
    let mut sums = vec![(0.0, 0.0); levels];
    for (value, &code) in values.iter().zip(codes) {
        let (sum, rows) = &mut sums[code as usize];
        (*sum, *rows) = (*sum + value, *rows + 1.0);
    }
    sums.retain(|&(_, rows)| rows > 0.0);
    let explained = sums.iter().map(|(sum, rows)| sum * sum / rows).sum();
    Pattern::new(explained, sums.len() - 1, values.len())
}

fn leans(scores: &[f64], side: f64) -> bool {
    let rows = scores.len() as f64;
    let skewness =
        standardized(scores.to_vec()).iter().map(|z| z.powi(3)).sum::<f64>() * rows.sqrt();
    let error = (6.0 * (rows - 2.0) / ((rows + 1.0) * (rows + 3.0))).sqrt();
    let toward_suspects = if side == 0.0 { 0.0 } else { skewness * side.signum() };
    toward_suspects > LEAST_SKEWNESS
        && Normal::standard().sf(toward_suspects / error) < SKEWNESS_LEVEL
}

fn has_crowded_shoulders(sizes: &[f64], cut: f64) -> bool {
    // A cluster of true errors reaches down towards the cut, so stay well short of a high one.
    let (inner, outer) = (2.8, cut.min(3.8));
    let found = sizes.iter().filter(|size| (inner..outer).contains(*size)).count() as u64;
    // Scores in a small sample have the tails of Student's t.
    let share = 0.005 * (1.0 + 40.0 / sizes.len() as f64);
    let is_rare = |law: Binomial| law.sf(found.saturating_sub(1)) < LEVEL;
    found as f64 > 2.0 * share * sizes.len() as f64
        && Binomial::new(share, sizes.len() as u64).is_ok_and(is_rare)
}

/// Pulls in the far values, so that one or two rows cannot make a pattern.
fn winsorized(mut values: Vec<f64>) -> Vec<f64> {
    let Bulk { median, width } = Bulk::of(&values);
    values.iter_mut().for_each(|x| *x = x.max(median - 1.5 * width).min(median + 1.5 * width));
    values
}

/// Centred, and of length 1; all zeros if the values differ only by rounding.
fn standardized(mut values: Vec<f64>) -> Vec<f64> {
    let (median, size) = (Bulk::of(&values).median, norm(&values));
    let mean = sum_pairs(&values, &values, |x, _| x - median) / values.len() as f64;
    values.iter_mut().for_each(|x| *x = (*x - median) - mean);
    let length = norm(&values);
    values.iter_mut().for_each(|x| *x = if length > 1e-12 * size { *x / length } else { 0.0 });
    values
}

/// The part of the unit vector `values` that is orthogonal to the unit vector `line`, at length 1.
fn without(mut values: Vec<f64>, line: &[f64]) -> Vec<f64> {
    let along = dot(&values, line);
    values.iter_mut().zip(line).for_each(|(x, line)| *x -= along * line);
    let length = norm(&values);
    values.iter().map(|x| if length > 1e-6 { x / length } else { 0.0 }).collect()
}

fn dot(left: &[f64], right: &[f64]) -> f64 {
    sum_pairs(left, right, |a, b| a * b)
}
