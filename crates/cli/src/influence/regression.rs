//! The library calls behind `influence` for a numeric target.

use ensemble::{Bag, Resampling};
use estimator::{Learner, Resamples, Seed};
use leverage::{Correction, Deletion, Influence, Verdict, Verdicts};
use selection::{Selection, SelectionModel};
use smoothers::{BaggedLinear, Linear};

use super::request::Request;
use crate::failure::Result;
use crate::model::Family;
use crate::output::progress::Progress;
use crate::study::Study;

#[derive(Default)]
pub(crate) struct Regression {
    /// One entry per analysed row, as has `error_change`.
    pub(crate) influence: Influence,
    pub(crate) error_change: Option<Vec<f64>>,
    pub(crate) bags: usize,
    /// Over all rows of the data set, as are the fields below; `None` if only some were analysed.
    pub(crate) equalization: Option<leverage::Equalization>,
    pub(crate) verdicts: Option<Verdicts>,
    pub(crate) deletion: Option<Deletion>,
    pub(crate) dfbetas: Option<Vec<Vec<Option<f64>>>>,
    pub(crate) coefficients: Option<Coefficients>,
    pub(crate) selected: Option<Vec<String>>,
    pub(crate) correction: Option<Correction>,
    pub(crate) ranks: Option<Ranks>,
}

pub(crate) struct Coefficients {
    pub(crate) names: Vec<String>,
    pub(crate) plain: Vec<f64>,
    pub(crate) bagged: Vec<f64>,
}

/// The rank of a linear model, and how many of its resamples fall short.
pub(crate) struct Ranks {
    pub(crate) rank: usize,
    pub(crate) deficient: usize,
    pub(crate) saturated: usize,
}

impl Regression {
    pub(super) fn new(
        study: &Study,
        resampling: Resampling<'_>,
        request: Request<'_>,
    ) -> Result<Self> {
        let data = &study.design.dataset;
        let (resamples, seed) = (resampling.resamples(data.rows())?, resampling.fit_seed());
        let mut found = Self { bags: resamples.bags(), ..Self::default() };
        match &study.model.family {
            Family::Linear(linear) => {
                found.analyse_linear(study, linear, &resamples, &request, seed)?
            }
            Family::Spline(spline) => {
                found.influence = Influence::of_smoother(spline, data, &resamples)?
            }
            Family::Kernel(kernel) => {
                found.influence = Influence::of_smoother(kernel, data, &resamples)?
            }
            Family::Selection(_) | Family::Other(_) => {
                let progress = Progress::bar("Refitting without each row", 2 * resamples.bags());
                let learner = study.model.learner();
                found.influence = Influence::of_learner(
                    &&*learner,
                    data,
                    &resamples,
                    &request.rows,
                    seed,
                    &|| progress.step(),
                )?;
            }
        }
        if let Family::Selection(selection) = &study.model.family {
            found.add_selection(study, selection, &resamples, seed)?;
        }
        if found.error_change.is_none() {
            found.error_change = request.error_change(study, seed)?;
        }
        if found.influence.rows.len() == data.rows() {
            found.equalization = found.influence.equalization();
            if found.verdicts.is_none() {
                found.verdicts = Some(Verdicts::of_leave_one_out(&found.influence, data)?);
            }
        }
        if found.influence.rows.len() > request.rows.len() {
            found.influence = found.influence.select(&request.rows);
        }
        Ok(found)
    }

    fn analyse_linear(
        &mut self,
        study: &Study,
        linear: &Linear,
        resamples: &Resamples,
        request: &Request<'_>,
        seed: Seed,
    ) -> Result<()> {
        let _progress = Progress::spinner("Fitting the bag");
        let data = &study.design.dataset;
        let fit = linear.solve(data.sample())?;
        let bagged = BaggedLinear::new(&fit, resamples)?;
        let names = linear.basis().names().to_vec();
        // Without rows to spare, only the penalty gives the residuals a meaning.
        if !fit.is_penalized() || data.rows() > 2 * names.len() {
            let verdicts = Verdicts::of_least_squares(&fit, seed)?;
            self.correction = Correction::new(&fit, &verdicts, &bagged.smooth.fitted)?;
            self.verdicts = Some(verdicts);
        }
        self.deletion = (!fit.is_penalized()).then(|| Deletion::new(&fit)).transpose()?;
        self.dfbetas = request.dfbetas.then(|| leverage::dfbetas(&fit)).transpose()?;
        let error_change =
            |validation| leverage::linear_error_change(&fit, &request.rows, validation);
        self.error_change = request.validation.map(error_change).transpose()?;
        self.ranks = Some(Ranks {
            rank: fit.rank(),
            deficient: bagged.rank_deficient,
            saturated: bagged.saturated,
        });
        self.coefficients = Some(Coefficients {
            names,
            plain: fit.model().coefficients(),
            bagged: bagged.coefficients,
        });
        self.influence =
            Influence::from_diagonals(data, fit.fitted(), fit.leverage(), bagged.smooth);
        Ok(())
    }

    fn add_selection(
        &mut self,
        study: &Study,
        selection: &Selection,
        resamples: &Resamples,
        seed: Seed,
    ) -> Result<()> {
        let sample = study.design.dataset.sample();
        let plain = selection.fit(sample, seed)?;
        let bagged =
            Bag::new(selection, resamples).fit(sample, seed)?.average(SelectionModel::coefficients);
        self.selected = Some(plain.selected().into_iter().map(str::to_owned).collect());
        self.coefficients = Some(Coefficients {
            names: plain.names().to_vec(),
            plain: plain.coefficients(),
            bagged,
        });
        Ok(())
    }

    pub(crate) fn verdict(&self, entry: usize) -> Option<Verdict> {
        Some(self.verdicts.as_ref()?.rows[self.influence.rows[entry]])
    }

    pub(crate) fn score(&self, entry: usize) -> Option<f64> {
        self.verdicts.as_ref()?.scores[self.influence.rows[entry]]
    }

    /// The entries with a bad verdict, the worst first.
    pub(crate) fn bad_entries(&self) -> Vec<usize> {
        let mut bad = self.entries_where(Verdict::is_bad);
        let size = |entry: usize| self.score(entry).map_or(0.0, f64::abs);
        bad.sort_by(|&a, &b| size(b).total_cmp(&size(a)));
        bad
    }

    /// The entries of good leverage, the highest first.
    pub(crate) fn good_entries(&self) -> Vec<usize> {
        let mut good = self.entries_where(|verdict| verdict == Verdict::GoodLeverage);
        let leverage = |entry: usize| self.influence.leverage[entry].unwrap_or(0.0);
        good.sort_by(|&a, &b| leverage(b).total_cmp(&leverage(a)));
        good
    }

    pub(crate) fn entries_where(&self, holds: impl Fn(Verdict) -> bool) -> Vec<usize> {
        (0..self.influence.rows.len())
            .filter(|&entry| self.verdict(entry).is_some_and(&holds))
            .collect()
    }

    /// Up to `most` entries: the bad ones, and then the most influential of the others.
    pub(crate) fn notable_entries(&self, most: usize) -> Vec<usize> {
        let mut entries = self.bad_entries();
        entries.truncate(most - most / 3);
        let others = self.influence.most_influential(most).into_iter();
        entries.extend(others.filter(|&entry| !self.verdict(entry).is_some_and(Verdict::is_bad)));
        entries.truncate(most);
        entries
    }
}
