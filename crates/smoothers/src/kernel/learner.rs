//! The kernel smoothers as learners and smoothers.

use estimator::{Dataset, Edit, Error, Learner, Reaction, Resamples, Sample, Seed};

use super::direct::{Source, Window};
use super::model::KernelModel;
use crate::curve::{Member, Points, Profile, bag_in_waves};
use crate::reaction;
use crate::smoother::{BaggedSmooth, Smooth, Smoother};
use crate::tuning::minimize_on_log_scale;

const METHOD: &str = "a kernel smoother";

/// A constant or a line, fitted afresh at each x by least squares under a Gaussian kernel.
#[derive(Debug, Clone)]
pub struct Kernel {
    window: Window,
}

impl Kernel {
    /// The Nadaraya-Watson smoother: a weighted mean at each x.
    ///
    /// `bandwidth` is the kernel's standard deviation, in the units of x. With `None` it is chosen
    /// from all rows of `data` by generalized cross-validation.
    ///
    /// # Errors
    /// Unless there is one numeric feature and a numeric target, or if the bandwidth is not positive
    /// and finite.
    pub fn local_constant(data: &Dataset, bandwidth: Option<f64>) -> Result<Self, Error> {
        Self::new(data, bandwidth, false)
    }

    /// A weighted line at each x, which removes the local constant's bias at the edges.
    ///
    /// # Errors
    /// As [`local_constant`](Self::local_constant).
    pub fn local_linear(data: &Dataset, bandwidth: Option<f64>) -> Result<Self, Error> {
        Self::new(data, bandwidth, true)
    }

    fn new(data: &Dataset, bandwidth: Option<f64>, is_linear: bool) -> Result<Self, Error> {
        Points::feature(data.sample(), METHOD)?;
        let bandwidth = match bandwidth {
            Some(given) if given > 0.0 && given.is_finite() => given,
            Some(_) => {
                let requirement = "positive and finite".to_owned();
                return Err(Error::InvalidOption { name: "the bandwidth", requirement });
            }
            None => choose_bandwidth(&Profile::new(data, METHOD)?, is_linear),
        };
        Ok(Self { window: Window { bandwidth, is_linear } })
    }

    /// The bandwidth in use, given or chosen.
    pub fn bandwidth(&self) -> f64 {
        self.window.bandwidth
    }
}

fn smooth(points: &Points, member: &Member, window: Window) -> Smooth {
    let source = Source { points, member, window };
    let at = |index: usize| {
        let local = source.fit_directly(points.x[index]);
        (local.value, local.unit_leverage * points.weight[index] * member.count(index))
    };
    let (fitted, leverage) = (0..points.len()).map(at).unzip();
    Smooth { fitted, leverage }
}

fn choose_bandwidth(profile: &Profile, is_linear: bool) -> f64 {
    let gap = profile.gap_quantile(0.1);
    let cost = 100 * profile.knots.len();
    minimize_on_log_scale(gap / 4.0, 10.0 * profile.span.max(gap), cost, |bandwidth| {
        let fit = smooth(&profile.knots, &Member::Whole, Window { bandwidth, is_linear });
        profile.score(fit.fitted.into_iter().zip(fit.leverage))
    })
}

fn points(sample: Sample<'_>, weight: impl Fn(usize) -> f64) -> Result<Points, Error> {
    let largest = (0..sample.rows()).map(&weight).fold(0.0, f64::max);
    Ok(Points::new(sample, Points::feature(sample, METHOD)?, |row| weight(row) / largest))
}

impl Learner for Kernel {
    type Model = KernelModel;

    fn fit(&self, sample: Sample<'_>, _: Seed) -> Result<KernelModel, Error> {
        let points = points(sample, |row| sample.loss_weight(row))?.pooled(|_| 1.0);
        Ok(KernelModel { points, window: self.window })
    }

    fn react(&self, sample: Sample<'_>, edits: &[Edit], _: Seed) -> Result<Vec<Reaction>, Error> {
        reaction::react(self, sample, edits)
    }
}

impl Smoother for Kernel {
    fn smooth(&self, sample: Sample<'_>) -> Result<Smooth, Error> {
        let points = points(sample, |row| sample.loss_weight(row))?;
        smooth(&points, &Member::Whole, self.window).unsorted(Points::feature(sample, METHOD)?)
    }

    fn bagged(&self, sample: Sample<'_>, resamples: &Resamples) -> Result<BaggedSmooth, Error> {
        let feature = Points::feature(sample, METHOD)?;
        let points = points(sample, |row| sample.weight(row))?;
        let runs = std::iter::once(0..points.len());
        bag_in_waves(sample, feature, resamples, runs, |members, blocks| {
            for member in members {
                let counts: Vec<f64> = (0..points.len()).map(|index| member.count(index)).collect();
                let fit = smooth(&points, member, self.window);
                blocks[0].tally.add(&counts, &fit.fitted, &fit.leverage);
            }
        })
    }
}
