//! The library calls behind `influence` for a numeric target.

use ensemble::{Bag, Resampling};
use estimator::{Learner, Resamples, Seed, parallel};
use leverage::{Correction, Deletion, Influence, Verdict, Verdicts};
use selection::{Selection, SelectionModel};
use smoothers::{BaggedLinear, Linear, LinearFit, LinearOptions};

use super::request::Request;
use crate::failure::Result;
use crate::model::Family;
use crate::output::progress::Progress;
use crate::study::Study;
use crate::wording::row_names;

/// Up to one row in this many, Monte Carlo errors are quicker row by row than for all rows.
const FEW_ROWS: usize = 32;
/// The bag is fitted while the rows are judged, unless both work spaces would take too much memory.
const MOST_ROWS_AT_ONCE: usize = 200_000;

#[derive(Default)]
pub(crate) struct Regression {
    /// One entry per analysed row, as has `error_change`.
    pub(crate) influence: Influence,
    pub(crate) error_change: Option<Vec<f64>>,
    pub(crate) bags: usize,
    /// How many of the analysed rows every resample holds.
    pub(super) never_out_of_bag: usize,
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
        let never_out_of_bag = resamples.held_by_all(&request.rows);
        let mut found = Self { bags: resamples.bags(), never_out_of_bag, ..Self::default() };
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
        let names = linear.basis().names().to_vec();
        self.influence = Influence::of_plain_fit(data, fit.fitted(), fit.leverage());
        // Without rows to spare, only the penalty gives the residuals a meaning.
        let can_judge = !fit.is_penalized() || data.rows() > 2 * names.len();
        let judge = || can_judge.then(|| Verdicts::of_least_squares(&fit, seed)).transpose();
        let bagged = if request.only_excerpt && can_judge && request.rows.len() == data.rows() {
            self.verdicts = judge()?;
            BaggedLinear::with_errors_at(&fit, resamples, &self.excerpt_entries())?
        } else {
            let bag = || match request.rows.len() <= data.rows() / FEW_ROWS {
                true => BaggedLinear::with_errors_at(&fit, resamples, &request.rows),
                false => BaggedLinear::new(&fit, resamples),
            };
            let cost = if data.rows() <= MOST_ROWS_AT_ONCE {
                parallel::fit_cost(data.sample())
            } else {
                0
            };
            let (verdicts, bagged) = parallel::join(cost, judge, bag);
            self.verdicts = verdicts?;
            bagged?
        };
        self.correction = self.correct(&fit, &bagged.smooth.fitted)?;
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
        self.influence = std::mem::take(&mut self.influence).with_bag(bagged.smooth);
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
        if self.influence.rows.len() == sample.rows() {
            let selected = plain.selected_data(&study.design.dataset)?;
            let options =
                LinearOptions { intercept: study.model.has_intercept, ..Default::default() };
            let fit = Linear::new(&selected, options)?.solve(selected.sample())?;
            self.verdicts = Some(Verdicts::of_least_squares(&fit, seed)?);
            self.correction = self.correct(&fit, &self.influence.bagged_fitted)?;
        }
        self.selected = Some(plain.selected().into_iter().map(str::to_owned).collect());
        self.coefficients = Some(Coefficients {
            names: plain.names().to_vec(),
            plain: plain.coefficients(),
            bagged,
        });
        Ok(())
    }

    fn correct(&self, fit: &LinearFit<'_>, bagged_fitted: &[f64]) -> Result<Option<Correction>> {
        let Some(verdicts) = &self.verdicts else { return Ok(None) };
        Ok(Correction::new(fit, verdicts, bagged_fitted)?)
    }

    /// Some entries by name, for a sentence.
    pub(super) fn names(&self, study: &Study, entries: &[usize]) -> String {
        let rows: Vec<usize> = entries.iter().map(|&entry| self.influence.rows[entry]).collect();
        row_names(study.source(), &rows)
    }

    pub(crate) fn is_excused(&self, entry: usize) -> Option<bool> {
        Some(self.verdicts.as_ref()?.excused.binary_search(&self.influence.rows[entry]).is_ok())
    }

    pub(crate) fn verdict(&self, entry: usize) -> Option<Verdict> {
        Some(self.verdicts.as_ref()?.rows[self.influence.rows[entry]])
    }

    pub(crate) fn score(&self, entry: usize) -> Option<f64> {
        self.verdicts.as_ref()?.scores[self.influence.rows[entry]]
    }

    /// The entries with a bad verdict, the worst first.
    pub(crate) fn bad_entries(&self) -> Vec<usize> {
        self.by_falling_score(self.entries_where(Verdict::is_bad))
    }

    /// The entries that a poor model excuses, the worst first.
    pub(crate) fn excused_entries(&self) -> Vec<usize> {
        let entries = 0..self.influence.rows.len();
        self.by_falling_score(
            entries.filter(|&entry| self.is_excused(entry) == Some(true)).collect(),
        )
    }

    fn by_falling_score(&self, mut entries: Vec<usize>) -> Vec<usize> {
        let size = |entry: usize| self.score(entry).map_or(0.0, f64::abs);
        entries.sort_by(|&a, &b| size(b).total_cmp(&size(a)));
        entries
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

    /// The entries of the short table. They do not depend on the bag.
    pub(super) fn excerpt_entries(&self) -> Vec<usize> {
        self.notable_entries(if self.bad_entries().len() > 6 { 15 } else { 10 })
    }

    /// Up to `most` entries: the bad ones, the worst of the excused, and then the most influential.
    pub(crate) fn notable_entries(&self, most: usize) -> Vec<usize> {
        let mut entries = self.bad_entries();
        entries.extend(self.excused_entries().into_iter().take(3));
        entries.truncate(most - most / 3);
        let mut others = self.influence.most_influential(most);
        others.retain(|entry| {
            !entries.contains(entry) && !self.verdict(*entry).is_some_and(Verdict::is_bad)
        });
        let room = most - entries.len();
        let chosen = self.influence.select(&others).most_influential(room);
        entries.extend(chosen.into_iter().map(|index| others[index]));
        entries
    }
}
