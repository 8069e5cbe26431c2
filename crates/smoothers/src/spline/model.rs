//! A fitted spline.

use std::sync::Arc;

use estimator::{Error, Features, Model, Predictions};

use super::bagged::Sweeps;
use super::filter::{State, Stiffness};
use crate::curve::{Member, Points, all_finite, new_x};

/// A prediction from checkpoints passes this many points.
const CHECKPOINT_SPACING: usize = 32;

/// A fitted [`Spline`](crate::Spline): cubic between its knots and straight beyond them.
#[derive(Debug, Clone)]
pub struct SplineModel(Form);

#[derive(Debug, Clone)]
enum Form {
    Knots(Knots),
    Checkpoints(Checkpoints),
}

impl SplineModel {
    /// The x of `knots` must be distinct.
    pub(super) fn from_knots(knots: Points, stiffness: Stiffness) -> Result<Self, Error> {
        if knots.x.is_empty() {
            return Err(Error::NoRows);
        }
        let values_and_slopes = stiffness.solve(&knots).map(|at| [at.value, at.slope]).collect();
        Ok(Self(Form::Knots(Knots { x: knots.x, values_and_slopes, x_unit: stiffness.x_unit })))
    }

    /// Models that share `points`, and take 3.5 bytes a row where knots take 24 each.
    pub(super) fn from_counts(
        points: &Arc<Points>,
        stiffness: Stiffness,
        members: Vec<Member>,
    ) -> impl Iterator<Item = Self> {
        let states = Sweeps { points, stiffness }.checkpoints(&members, CHECKPOINT_SPACING);
        members.into_iter().zip(states).map(move |(member, states)| {
            let points = Arc::clone(points);
            Self(Form::Checkpoints(Checkpoints { points, stiffness, member, states }))
        })
    }
}

impl Model for SplineModel {
    fn predict(&self, features: &Features) -> Result<Predictions, Error> {
        let values = new_x(features)?.values().iter().map(|&x| match &self.0 {
            Form::Knots(knots) => knots.value(x),
            Form::Checkpoints(checkpoints) => checkpoints.value(x),
        });
        Ok(all_finite(values.collect())?.into())
    }
}

#[derive(Debug, Clone)]
struct Knots {
    x: Vec<f64>,
    values_and_slopes: Vec<[f64; 2]>,
    x_unit: f64,
}

impl Knots {
    fn value(&self, x: f64) -> f64 {
        let right = self.x.partition_point(|&knot| knot <= x);
        let left = right.saturating_sub(1);
        let [value, slope] = self.values_and_slopes[left];
        if right == 0 || right == self.x.len() {
            return value + slope * ((x - self.x[left]) / self.x_unit);
        }
        // Hermite's cubic, written alike from both ends so that it is accurate near either.
        let [next_value, next_slope] = self.values_and_slopes[right];
        let width = self.x[right] - self.x[left];
        let (gone, to_go) = ((x - self.x[left]) / width, (self.x[right] - x) / width);
        let length = width / self.x_unit;
        to_go * to_go * (value * (1.0 + 2.0 * gone) + slope * length * gone)
            + gone * gone * (next_value * (1.0 + 2.0 * to_go) - next_slope * length * to_go)
    }
}

/// A member's counts, and the states in which the two sweeps reach each run of points.
#[derive(Debug, Clone)]
struct Checkpoints {
    points: Arc<Points>,
    stiffness: Stiffness,
    member: Member,
    states: Vec<[State; 2]>,
}

impl Checkpoints {
    /// Takes up both sweeps, and joins them at `at`.
    fn value(&self, at: f64) -> f64 {
        let Points { x, y, weight } = &*self.points;
        let inside = at.clamp(x[0], x[x.len() - 1]);
        let right = x.partition_point(|&x| x <= inside);
        let pass = |state: State, index: usize, stop: f64| {
            let step = self.stiffness.step_of((stop - x[index]).abs());
            state.absorb(y[index], self.member.count(index) * weight[index]).advance(step)
        };
        let (run_behind, run_ahead) =
            ((right - 1) / CHECKPOINT_SPACING, right / CHECKPOINT_SPACING);
        let mut behind = self.states[run_behind][0];
        for index in run_behind * CHECKPOINT_SPACING..right {
            behind = pass(behind, index, if index + 1 < right { x[index + 1] } else { inside });
        }
        let mut ahead = self.states.get(run_ahead).map_or_else(State::default, |both| both[1]);
        for index in (right..x.len().min((run_ahead + 1) * CHECKPOINT_SPACING)).rev() {
            ahead = pass(ahead, index, if index > right { x[index - 1] } else { inside });
        }
        let solution = behind.join(ahead, 0.0);
        solution.value + solution.slope * ((at - inside) / self.stiffness.x_unit)
    }
}
