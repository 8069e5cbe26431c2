//! A turn of the axes that puts the directions of most variance first.
//!
//! Distances stay the same. But with correlated features, the tree can then split along those
//! directions, and a scan can give up on most sites after the first few axes.

use numeric::vector::{add, sum_pairs, vectorized};

const MOST_AXES: usize = 16;
const POWER_STEPS: usize = 4;
/// A direction must have this many times the variance that chance gives the strongest one.
const WORTH_TURNING: f64 = 1.2;

/// A product of Householder reflections. The j-th has length √2, and acts on the axes from j on.
#[derive(Debug, Clone, Default)]
pub(super) struct Rotation(Vec<Vec<f64>>);

impl Rotation {
    /// Learns from some `points` of standardized numbers. Any rotation is right; a good one is fast.
    pub(super) fn new(mut points: Vec<Vec<f64>>) -> Self {
        let mut mirrors = Vec::new();
        let origin = mean(&points);
        points.iter_mut().for_each(|point| add(point, -1.0, &origin));
        for _ in 1..origin.len().min(MOST_AXES + 1) {
            let Some(mut mirror) = strongest_direction(&points) else { break };
            mirror[0] += mirror[0].signum();
            rescale(&mut mirror, 2.0);
            for point in &mut points {
                reflect(point, &mirror);
                point.remove(0);
            }
            mirrors.push(mirror);
        }
        Self(mirrors)
    }

    /// Turns the leading numbers of each of `points`. Equal points stay exactly equal.
    pub(super) fn apply(&self, points: &mut [f64], width: usize) {
        vectorized(
            #[inline(always)]
            || {
                for (axis, mirror) in self.0.iter().enumerate() {
                    for point in points.chunks_exact_mut(width) {
                        reflect(&mut point[axis..][..mirror.len()], mirror);
                    }
                }
            },
        );
    }
}

/// Roughly the first principal axis of centred `points`, unless it hardly stands out.
fn strongest_direction(points: &[Vec<f64>]) -> Option<Vec<f64>> {
    let mut direction = points.iter().max_by(|a, b| dot(a, a).total_cmp(&dot(b, b)))?.clone();
    let mut strength = 0.0;
    rescale(&mut direction, 1.0);
    for _ in 0..POWER_STEPS {
        let mut next = vec![0.0; direction.len()];
        points.iter().for_each(|point| add(&mut next, dot(point, &direction), point));
        strength = rescale(&mut next, 1.0);
        direction = next;
    }
    let (rows, width) = (points.len() as f64, direction.len() as f64);
    let average = points.iter().map(|point| dot(point, point)).sum::<f64>() / width;
    let by_chance = average * (1.0 + (width / rows).sqrt()).powi(2);
    // The floor keeps what is left of rounding, or underflows, from passing for a direction.
    (strength > (WORTH_TURNING * by_chance).max(f64::EPSILON)).then_some(direction)
}

fn mean(points: &[Vec<f64>]) -> Vec<f64> {
    let mut mean = vec![0.0; points.first().map_or(0, Vec::len)];
    points.iter().for_each(|point| add(&mut mean, 1.0 / points.len() as f64, point));
    mean
}

/// Gives `vector` this `squared` length, and returns its former length.
fn rescale(vector: &mut [f64], squared: f64) -> f64 {
    let length = dot(vector, vector).sqrt();
    let factor = squared.sqrt() / length.max(f64::MIN_POSITIVE);
    vector.iter_mut().for_each(|value| *value *= factor);
    length
}

#[inline(always)]
fn reflect(point: &mut [f64], mirror: &[f64]) {
    add(point, -dot(point, mirror), mirror);
}

#[inline(always)]
fn dot(a: &[f64], b: &[f64]) -> f64 {
    sum_pairs(a, b, |a, b| a * b)
}
