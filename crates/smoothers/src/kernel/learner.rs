//! The kernel smoothers as learners and smoothers.

use estimator::{Dataset, Edit, Error, Learner, Reaction, Resamples, Sample, Seed};

use super::cells::Cells;
use super::evaluation::{BLOCK_POINTS, evaluate};
use super::model::{KernelModel, Layout};
use super::window::Window;
use crate::curve::{Member, Points, Profile, bag_in_waves, fit_pooled, for_each_wave};
use crate::reaction;
use crate::smoother::{BaggedSmooth, Smooth, Smoother};
use crate::tuning::minimize_on_log_scale;

const METHOD: &str = "a kernel smoother";

/// A constant or a line, fitted afresh at each x by least squares under a Gaussian kernel.
///
/// The kernel sums come from series that are taken to rounding error. After one sort, a fit with
/// its leverages costs O(rows) and a bag O(rows × bags), at any bandwidth. Far from the data the fit
/// tends to the nearest response, or to the line through the two nearest.
///
/// ```
/// use smoothers::{Dataset, Kernel, Smoother};
///
/// let x: Vec<f64> = (0..20).map(f64::from).collect();
/// let data = Dataset::from_columns(&[&x], &x)?;
/// let at_edge = |kernel: Kernel| kernel.smooth(data.sample()).map(|smooth| smooth.fitted[0]);
/// assert!(at_edge(Kernel::local_constant(&data, Some(2.0))?)? > 1.0);
/// assert!(at_edge(Kernel::local_linear(&data, Some(2.0))?)?.abs() < 1e-12);
/// # Ok::<(), smoothers::Error>(())
/// ```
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

    fn fit_knots(&self, knots: Points, bags: usize) -> Result<KernelModel, Error> {
        Layout::new(knots, self.window, bags).fit(vec![Member::Whole]).next().ok_or(Error::NoRows)
    }
}

fn smooth(points: Points, window: Window) -> Smooth {
    let (mut fitted, mut leverage) = (vec![0.0; points.len()], vec![0.0; points.len()]);
    let mut blocks: Vec<_> =
        fitted.chunks_mut(BLOCK_POINTS).zip(leverage.chunks_mut(BLOCK_POINTS)).collect();
    let cells = Cells::new(points, window);
    evaluate(&cells, &[Member::Whole], &mut blocks, |(fitted, leverage), fits| {
        fitted.copy_from_slice(&fits.fitted);
        leverage.copy_from_slice(&fits.leverage);
    });
    Smooth { fitted, leverage }
}

/// The search runs from near interpolation to a kernel that is flat across the data.
fn choose_bandwidth(profile: &Profile, is_linear: bool) -> f64 {
    let gap = profile.gap_quantile(0.25);
    let flat = (10.0 * profile.span.max(gap)).min(f64::MAX);
    let narrow = (gap / 4.0).max(flat * 1e-300);
    // The candidates take turns, to bound the memory. Each is spread over the threads.
    minimize_on_log_scale(narrow, flat, 0, |bandwidth| {
        let fit = smooth(profile.knots.clone(), Window { bandwidth, is_linear });
        profile.score(fit.fitted.into_iter().zip(fit.leverage))
    })
}

/// The sorted rows. Only ratios of weights matter, so the largest is made 1.
fn points(sample: Sample<'_>, weight: impl Fn(usize) -> f64) -> Result<Points, Error> {
    let largest = (0..sample.rows()).map(&weight).fold(0.0, f64::max);
    if largest.is_infinite() {
        return Err(Error::Overflow { what: "a count times its weight" });
    }
    Ok(Points::new(sample, Points::feature(sample, METHOD)?, |row| weight(row) / largest))
}

impl Learner for Kernel {
    type Model = KernelModel;

    fn fit(&self, sample: Sample<'_>, _: Seed) -> Result<KernelModel, Error> {
        self.fit_knots(points(sample, |row| sample.loss_weight(row))?.pooled(|_| 1.0), 1)
    }

    fn fit_members(
        &self,
        sample: Sample<'_>,
        resamples: &Resamples,
        _: Seed,
    ) -> Result<Vec<KernelModel>, Error> {
        let (feature, bags) = (Points::feature(sample, METHOD)?, resamples.bags());
        let points = points(sample, |row| sample.weight(row))?;
        // With heavy ties, a member's own pooled points take less room than its counts.
        if points.distinct() * 3 * size_of::<f64>() <= points.len() {
            let fit = |knots| self.fit_knots(knots, bags);
            return fit_pooled(sample, feature, resamples, &points, fit);
        }
        let (layout, mut models) = (Layout::new(points, self.window, bags), Vec::new());
        for_each_wave(sample, feature, resamples, |wave| models.extend(layout.fit(wave)))?;
        Ok(models)
    }

    fn react(&self, sample: Sample<'_>, edits: &[Edit], _: Seed) -> Result<Vec<Reaction>, Error> {
        reaction::react(self, sample, edits)
    }
}

impl Smoother for Kernel {
    fn smooth(&self, sample: Sample<'_>) -> Result<Smooth, Error> {
        let points = points(sample, |row| sample.loss_weight(row))?;
        smooth(points, self.window).unsorted(Points::feature(sample, METHOD)?)
    }

    fn bagged(&self, sample: Sample<'_>, resamples: &Resamples) -> Result<BaggedSmooth, Error> {
        let feature = Points::feature(sample, METHOD)?;
        let cells = Cells::new(points(sample, |row| sample.weight(row))?, self.window);
        bag_in_waves(
            sample,
            feature,
            resamples,
            cells.points.runs(BLOCK_POINTS),
            |members, blocks| {
                evaluate(&cells, members, blocks, |block, fits| {
                    block.tally.add(&fits.counts, &fits.fitted, &fits.leverage);
                });
            },
        )
    }
}
