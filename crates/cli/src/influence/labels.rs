//! `influence` for a categorical target: which labels do the other rows not support?

use ensemble::{Bag, LabelSupport, Resampling, most_probable};
use estimator::{Learner, Model, Predictions};
use leverage::Verdict;

use super::request::Request;
use crate::failure::Result;
use crate::output::progress::Progress;
use crate::output::{Answer, Cell, Column, Excerpt, Rows};
use crate::study::Study;
use crate::wording::{counted, percent, row_names};

/// Each list has one entry per analysed row.
pub(crate) struct Labels {
    pub(crate) rows: Vec<usize>,
    pub(crate) support: Vec<Option<LabelSupport>>,
    plain: Predictions,
    bagged: Predictions,
    error_change: Option<Vec<f64>>,
    oob_error: Option<f64>,
    bags: usize,
}

impl Labels {
    pub(super) fn new(
        study: &Study,
        resampling: Resampling<'_>,
        request: Request<'_>,
    ) -> Result<Self> {
        let (data, learner, seed) =
            (&study.design.dataset, study.model.learner(), resampling.fit_seed());
        let error_change = request.error_change(study, seed)?;
        let _progress = Progress::spinner("Fitting the bag");
        let resamples = resampling.resamples(data.rows())?;
        let bag = Bag::new(&*learner, &resamples).fit(data.sample(), seed)?;
        let out_of_bag = bag.out_of_bag(data.features(), &resamples)?;
        let support = out_of_bag.label_support(data.sample())?;
        let chosen = data.features().select_rows(&request.rows)?;
        Ok(Self {
            support: request.rows.iter().map(|&row| support[row]).collect(),
            plain: learner.fit(data.sample(), seed)?.predict(&chosen)?,
            bagged: bag.predict(&chosen)?,
            oob_error: out_of_bag.error(data.sample())?,
            bags: resamples.bags(),
            rows: request.rows,
            error_change,
        })
    }

    pub(crate) fn is_suspect(&self, entry: usize) -> bool {
        self.support[entry].is_some_and(|support| support.is_suspect)
    }

    /// All entries: the suspects first, and within each kind the least supported.
    pub(crate) fn ranked_entries(&self) -> Vec<usize> {
        let mut entries: Vec<usize> = (0..self.rows.len()).collect();
        entries.sort_by_key(|&entry| {
            (!self.is_suspect(entry), self.support[entry].map_or(usize::MAX, |s| s.rank))
        });
        entries
    }

    pub(super) fn answer<'a>(&'a self, study: &'a Study) -> Answer<'a> {
        let mut entries = self.ranked_entries();
        let suspects: Vec<usize> =
            entries.iter().take_while(|&&e| self.is_suspect(e)).map(|&e| self.rows[e]).collect();
        entries.truncate(10);
        let mut fields = study.fields(self.bags);
        fields["bagged"]["oob_error"] = self.oob_error.into();
        let mut answer = Answer::new(study.description(self.bags), fields, study.source());

        answer.conclusion.push(match (suspects.len(), self.oob_error) {
            (_, None) => {
                "No label can be judged, because every resample holds every row.".to_owned()
            }
            (0, _) => "No label looks wrong.".to_owned(),
            _ => format!(
                "Check the {} of {}.",
                study.target_name(),
                row_names(study.source(), &suspects)
            ),
        });
        answer.conclusion.extend(self.oob_error.map(|error| {
            format!(
                "A row is suspect if the members that never saw it predict another class, and support its label far \
                 less than is usual in its class. They misclassify {} of all rows, so a suspect may only lie where \
                 classes overlap.",
                percent(error),
            )
        }));
        let unjudged = self.support.iter().filter(|support| support.is_none()).count();
        if unjudged > 0 {
            answer.warnings.push(format!(
                "no verdict for {} that every resample holds",
                counted(unjudged, "row")
            ));
        }
        let caption = "Support is the out-of-bag probability of a row's own label, and class support is its median in \
            that class. For every row, use --format csv."
            .to_owned();
        let columns = vec![
            "row",
            "id",
            "verdict",
            "response",
            "oob_prediction",
            "support",
            "class_support",
            "error_change",
        ];
        Answer {
            rows: Some(self.columns(study)),
            excerpt: Some(Excerpt { caption, columns, entries }),
            ..answer
        }
    }

    fn columns<'a>(&'a self, study: &'a Study) -> Rows<'a> {
        let (source, target) = (study.source(), study.design.dataset.target());
        let class = |class: usize| target.levels().map(|levels| levels[class].as_str());
        let predicted =
            move |all: &'a Predictions| move |entry| class(most_probable(all.iter().nth(entry)?)?);
        let verdict = |support: LabelSupport| {
            if support.is_suspect { Verdict::Outlier } else { Verdict::Ordinary }
        };
        let mut rows =
            Rows::labelled(self.rows.len(), source, |entry| source.rows[self.rows[entry]]);
        rows.columns.extend([
            Column::new("response", move |entry| class(target.values()[self.rows[entry]] as usize)),
            Column::new("fitted", predicted(&self.plain)),
            Column::new("leverage", |_| Cell::Undefined),
            Column::new("bagged_fitted", predicted(&self.bagged)),
            Column::new("bagged_leverage", |_| Cell::Undefined),
            Column::new("oob_prediction", move |entry| class(self.support[entry]?.predicted)),
            Column::new("support", |entry| Some(self.support[entry]?.support)),
            Column::new("class_support", |entry| Some(self.support[entry]?.class_support)),
            Column::new("rank", |entry| Some(self.support[entry]?.rank)),
            Column::new("verdict", move |entry| {
                self.support[entry].map(|support| verdict(support).name())
            }),
        ]);
        rows.columns.extend(
            self.error_change.as_ref().map(|all| Column::new("error_change", |entry| all[entry])),
        );
        rows
    }
}
