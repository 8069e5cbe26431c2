//! Verdicts for least squares.

use estimator::{Error, Sample, Seed, parallel};
use rand_distr::{Distribution, StandardNormal};
use smoothers::LinearFit;

use super::calibration::{FALSE_ALARMS, largest_score, simulated_cut};
use super::misfit::Misfit;
use super::position::{counts_without_wild_rows, position_among_sound_rows, remoteness};
use super::reweighting::Scores;
use super::trimmed::{Effort, Search, core_size, smallest};
use super::verdict::{Method, Scored, Verdicts};
use super::whitened::Whitened;
use crate::spread::{Bulk, norm};

/// The part of the false alarms that goes to the classical test of a single outlier. In a small
/// sample that test is much sharper than the one for clusters.
const SINGLE_OUTLIER: f64 = 0.03;
/// With this many rows to spare, and five per coefficient, the scores follow Student's t.
const LARGE_SAMPLE: usize = 1_000;
/// The simulation's budget, roughly in nanoseconds of one core.
const SIMULATION_WORK: usize = 400_000_000;

impl Verdicts {
    /// Judges each row of a least-squares fit, unmasking clusters by least trimmed squares.
    ///
    /// About 5% of clean Gaussian data sets have a row called bad. In a small sample the cut is
    /// simulated on the fit's own design, which takes up to a few tenths of a second. A penalty is
    /// ignored, since rows are judged against the model and not against its shrinkage.
    ///
    /// # Errors
    /// If a refit overflows.
    pub fn of_least_squares(fit: &LinearFit<'_>, seed: Seed) -> Result<Self, Error> {
        if fit.is_penalized() {
            return Self::of_least_squares(&fit.without_penalty()?, seed);
        }
        let sample = fit.sample();
        let problem = Problem::new(fit)?;
        let mut scored = problem.scored(sample, problem.judge(sample, seed)?);
        drop(problem);
        let excused = scored.question_model(sample);
        let (leverage, mean) = position_among_sound_rows(fit, &scored)?;
        Ok(scored.into_verdicts(leverage, mean, excused))
    }
}

/// The present rows of a fit, whitened, with a response of about unit size.
struct Problem {
    rows: Vec<usize>,
    design: Whitened,
    response: Vec<f64>,
    /// What the response was divided by.
    unit: f64,
    least_deviation: f64,
}

struct Judgement {
    scores: Scores,
    cut: Option<f64>,
    method: Method,
    misfit: Option<Misfit>,
}

impl Problem {
    fn new(fit: &LinearFit<'_>) -> Result<Self, Error> {
        let sample = fit.sample();
        let (rows, weights) = (sample.present_rows().collect::<Vec<_>>(), sample.loss_weights());
        let tame_counts = counts_without_wild_rows(sample);
        let tame = tame_counts.as_ref().and_then(|counts| sample.with_counts(counts).ok());
        let tame = tame.map(|tame| fit.refit(tame)).transpose()?;
        let bulk = tame.as_ref().filter(|tame| tame.rank() == fit.rank()).unwrap_or(fit);

        let (design, mut response) = Whitened::new(bulk, &rows, &weights)?;
        let rounding = bulk.rounding() * (weights.iter().sum::<f64>() / rows.len() as f64).sqrt();
        let typical = Bulk::of(&response).width.min(norm(&response));
        let unit = typical.max(rounding).max(f64::MIN_POSITIVE);
        response
            .iter_mut()
            .for_each(|residual| *residual = (*residual / unit).clamp(-1e100, 1e100));
        Ok(Self { rows, design, response, unit, least_deviation: (rounding / unit).max(1e-7) })
    }

    fn judge(&self, sample: Sample<'_>, seed: Seed) -> Result<Judgement, Error> {
        let (rows, rank) = (self.design.rows(), self.design.rank());
        let is_large = rows >= rank + LARGE_SAMPLE && rows >= 5 * rank;
        let search_cost = 40 * (2_500 + 12 * rows + rows * rank * rank / 24);
        let can_simulate =
            rows >= 2 * rank + 4 && rows >= 10 && search_cost <= SIMULATION_WORK / 20;
        if rank == 0 || !(is_large || can_simulate) {
            return Ok(self.one_at_a_time(None));
        }
        let judgement = if is_large {
            self.judge_large(sample, seed)?
        } else {
            self.judge_small(sample, (SIMULATION_WORK / search_cost).clamp(100, 1_000), seed)?
        };
        if self.fits_only_ties(sample, &judgement.scores) {
            return Ok(self.one_at_a_time(Some(Misfit::TiedTarget)));
        }
        Ok(judgement)
    }

    /// Searches a subsample, and scores all rows from its fit.
    fn judge_large(&self, sample: Sample<'_>, seed: Seed) -> Result<Judgement, Error> {
        let (rows, rank) = (self.design.rows(), self.design.rank());
        let mut chosen = resample::subsample_rows(
            &mut seed.child(0).rng(),
            rows,
            (10 * rank).max(1_500).min(rows),
        )?;
        chosen.sort_unstable();
        let part = self.design.select(&chosen);
        let response: Vec<f64> = chosen.iter().map(|&index| self.response[index]).collect();
        let remoteness =
            remoteness(sample, &chosen.iter().map(|&index| self.rows[index]).collect::<Vec<_>>());
        let effort = if rank <= 10 { Effort::THOROUGH } else { Effort::QUICK };
        let residuals = Search::new(&part, &remoteness, seed.child(1))?.run(&response, effort);
        let fitted: Vec<f64> =
            response.iter().zip(residuals).map(|(y, residual)| y - residual).collect();
        let coefficients = part.fit(&Vec::from_iter(0..chosen.len()), &fitted).coefficients;
        let residuals = self.design.residuals(&self.response, &coefficients);
        let cut = largest_score(FALSE_ALARMS, rows, rows - rank - 1);
        Ok(Judgement::trimmed(self.grow(&residuals), cut))
    }

    fn judge_small(
        &self,
        sample: Sample<'_>,
        simulations: usize,
        seed: Seed,
    ) -> Result<Judgement, Error> {
        let (rows, rank) = (self.design.rows(), self.design.rank());
        let search = Search::new(&self.design, &remoteness(sample, &self.rows), seed.child(1))?;
        let all: Vec<usize> = (0..rows).collect();
        let single_cut = largest_score(SINGLE_OUTLIER, rows, rows - rank - 1);
        let single_outlier = |response: &[f64]| {
            let classical = Scores::new(&self.design, &all, response, 1.0, self.least_deviation);
            classical.worst(0..rows).filter(|&(_, score)| score > single_cut)
        };

        let scores = self.grow(&search.run(&self.response, Effort::THOROUGH));
        // Searching can only raise the largest score, so below this there is nothing to simulate.
        let least_cut = largest_score(FALSE_ALARMS, rows, rows - rank - 1);
        if scores.worst(0..rows).is_none_or(|(_, worst)| worst <= least_cut) {
            return Ok(Judgement::trimmed(scores, least_cut));
        }

        let simulate = |index: usize| {
            let noise = StandardNormal.sample_iter(seed.child(2).child(index as u64).rng());
            let noise: Vec<f64> = noise.take(rows).collect();
            let worst = || {
                self.grow(&search.run(&noise, Effort::QUICK))
                    .worst(0..rows)
                    .map_or(0.0, |(_, score)| score)
            };
            single_outlier(&noise).is_none().then(worst)
        };
        let sizes: Vec<f64> = scores.scores.iter().flatten().map(|score| score.abs()).collect();
        let rate = (FALSE_ALARMS - SINGLE_OUTLIER) / (1.0 - SINGLE_OUTLIER);
        let mut cut = simulated_cut(rate, simulations, &sizes, simulate);

        // The classical test also accuses good rows that bad ones have pulled the fit away from,
        // so it counts only where the trimmed fit agrees.
        if let Some(agreed) = single_outlier(&self.response).and_then(|(row, _)| scores.scores[row])
            && agreed.abs() > least_cut
        {
            cut = cut.min(0.99 * agreed.abs());
        }
        Ok(Judgement::trimmed(scores, cut.max(least_cut)))
    }

    fn grow(&self, residuals: &[f64]) -> Scores {
        Scores::grown(
            &self.design,
            smallest(residuals, core_size(&self.design)),
            residuals,
            self.least_deviation,
        )
    }

    fn one_at_a_time(&self, misfit: Option<Misfit>) -> Judgement {
        const MOST_DELETIONS: usize = 20;
        let mut kept: Vec<usize> = (0..self.design.rows()).collect();
        let mut cut = None;
        loop {
            let scores =
                Scores::new(&self.design, &kept, &self.response, 1.0, self.least_deviation);
            let freedom = kept.len().saturating_sub(self.design.rank() + 1);
            let limit = largest_score(FALSE_ALARMS, kept.len(), freedom);
            cut = cut.or((freedom > 0).then_some(limit));
            match scores.worst(kept.iter().copied()) {
                Some((row, score))
                    if score > limit && kept.len() + MOST_DELETIONS > self.design.rows() =>
                {
                    kept.retain(|&other| other != row);
                }
                _ => return Judgement { scores, cut, method: Method::OneAtATime, misfit },
            }
        }
    }

    /// Whether the exact fit found is only that of a target with few values, such as 0 and 1.
    fn fits_only_ties(&self, sample: Sample<'_>, scores: &Scores) -> bool {
        if !scores.is_exact {
            return false;
        }
        let fits =
            |(_, score): &(&usize, &Option<f64>)| score.is_none_or(|score| score.abs() < 10.0);
        let fitting = self.rows.iter().zip(&scores.scores).filter(fits);
        let mut values: Vec<f64> = fitting.map(|(&row, _)| sample.target()[row]).collect();
        let many_miss = 10 * values.len() < 9 * self.rows.len();
        values.sort_unstable_by(f64::total_cmp);
        values.dedup();
        many_miss && values.len() <= self.design.rank()
    }

    /// Puts the scores back among all rows of the sample.
    fn scored(&self, sample: Sample<'_>, judgement: Judgement) -> Scored {
        let mut places = vec![usize::MAX; sample.rows()];
        self.rows.iter().enumerate().for_each(|(index, &row)| places[row] = index);
        let Scores { scores, residuals, .. } = &judgement.scores;
        let scores = parallel::tabulate(sample.rows(), |row| *scores.get(places[row])?);
        let fitted = parallel::tabulate(sample.rows(), |row| {
            let residual = residuals.get(places[row]);
            let unweighted = residual.map(|r| r * self.unit / sample.loss_weight(row).sqrt());
            sample.target()[row] - unweighted.unwrap_or(0.0)
        });
        let (score_cut, misfits) = (judgement.cut, Vec::from_iter(judgement.misfit));
        Scored { scores, score_cut, fitted, method: judgement.method, misfits }
    }
}

impl Judgement {
    fn trimmed(scores: Scores, cut: f64) -> Self {
        Self { scores, cut: Some(cut), method: Method::LeastTrimmedSquares, misfit: None }
    }
}
