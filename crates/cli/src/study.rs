//! A data set, a model and resamples: what `influence`, `assess` and `predict` start from.

use ensemble::Resampling;
use resample::{Plan, Resamples, Scheme, Seed};
use serde_json::{Map, Value, json};
use table::{Design, Source};

use crate::args::{Kind, StudyArgs};
use crate::failure::Result;
use crate::input;
use crate::model::Model;
use crate::wording::{capitalized, counted, grouped, list, name, number};

/// The command that the bags are for.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Influence,
    Assess,
    Predict,
}

impl Purpose {
    /// `docs/command.md` gives the Monte Carlo errors behind these numbers.
    pub(crate) fn default_bags(self, kind: Option<Kind>, rows: usize) -> usize {
        let within =
            |cells: usize, fewest, most| (cells / rows.max(1) / 10 * 10).clamp(fewest, most);
        match (self, kind) {
            (Self::Influence | Self::Assess, Some(Kind::Mlp)) => 25,
            (Self::Predict, Some(Kind::Mlp)) => 500,
            (Self::Influence, Some(kind)) if !kind.is_smoother() => within(500_000, 50, 200),
            (Self::Influence, _) => within(10_000_000, 100, 1_000),
            (Self::Assess, _) => 100,
            (Self::Predict, _) => {
                within(20_000_000, 100, ensemble::recommended_bags(rows).max(100))
            }
        }
    }
}

pub(crate) struct Study {
    pub(crate) design: Design,
    pub(crate) model: Model,
    plan: Plan<'static>,
    supplied: Option<Resamples>,
}

impl Study {
    pub(crate) fn read(flags: &StudyArgs) -> Result<Design> {
        Ok(input::table(&flags.data.file, &flags.data.read_options())?
            .select(&flags.data.roles())?)
    }

    /// Tuning can be slow, so the cheap checks come first.
    pub(crate) fn new(flags: &StudyArgs, design: Design, purpose: Purpose) -> Result<Self> {
        let kind = flags.model.kind(design.dataset.target().levels().is_some())?;
        let plan = flags.bagging.plan(purpose.default_bags(Some(kind), design.dataset.rows()))?;
        let supplied =
            flags.resamples.as_deref().map(|path| input::resamples(path, &design.source));
        let supplied = supplied.transpose()?;
        if supplied.is_none() {
            Plan { groups: design.groups.as_deref(), ..plan }.check(design.dataset.rows())?;
        }
        let model = Model::new(kind, &flags.model, &design, plan.seed)?;
        Ok(Self { design, model, plan, supplied })
    }

    pub(crate) fn source(&self) -> &Source {
        &self.design.source
    }

    pub(crate) fn seed(&self) -> Seed {
        self.plan.seed
    }

    pub(crate) fn resampling(&self) -> Resampling<'_> {
        let groups = self.design.groups.as_deref();
        match &self.supplied {
            Some(resamples) => Resampling::Supplied { resamples, groups, seed: self.plan.seed },
            None => Resampling::Drawn(Plan { groups, ..self.plan }),
        }
    }

    /// The same scheme with no more than the bags that `purpose` has by default.
    pub(crate) fn resampling_for(&self, purpose: Purpose) -> Resampling<'_> {
        let most = purpose.default_bags(Some(self.model.kind), self.design.dataset.rows());
        match self.resampling() {
            Resampling::Drawn(plan) => {
                Resampling::Drawn(Plan { bags: plan.bags.min(most), ..plan })
            }
            supplied => supplied,
        }
    }

    /// Whether each resample draws as many rows as there are, with replacement.
    pub(crate) fn is_full_bootstrap(&self) -> bool {
        matches!(self.scheme(), Some(Scheme::Balanced | Scheme::Bootstrap))
            && self.plan.fraction.is_none_or(|fraction| fraction == 1.0)
    }

    /// A numeric target with so few values may be meant as classes.
    pub(crate) fn class_codes_note(&self) -> Option<String> {
        const MOST_CODES: usize = 5;
        let target = self.design.dataset.target();
        let mut codes = Vec::new();
        for &value in target.values() {
            codes.extend((!codes.contains(&value)).then_some(value));
            (value.fract() == 0.0 && codes.len() <= MOST_CODES).then_some(())?;
        }
        (target.levels().is_none() && target.values().len() >= 4 * codes.len()).then(|| {
            format!("\"{}\" has only {} values, and is fitted as a number; if they are classes, list it in --categorical", self.target_name(), codes.len())
        })
    }

    pub(crate) fn scheme(&self) -> Option<Scheme> {
        self.supplied.is_none().then_some(self.plan.scheme)
    }

    pub(crate) fn target_name(&self) -> String {
        name(self.design.dataset.target().name())
    }

    /// One sentence on what was fitted.
    pub(crate) fn description(&self, bags: usize) -> String {
        let model = &self.model;
        let tuning = model.tuning.iter().filter_map(|(name, value)| {
            let value = value.as_u64().map(|n| n.to_string()).or(value.as_f64().map(number))?;
            Some(format!("{} {value}", name.replace('_', " ")))
        });
        let tuning = tuning.collect::<Vec<_>>().join(", ");
        let tuning = if tuning.is_empty() { tuning } else { format!(" ({tuning})") };
        let features = self.design.dataset.features().columns().iter().map(|c| name(c.name()));
        let uses_features = features.len() > 0 && !matches!(model.kind, Kind::Mean | Kind::Median);
        let features =
            if uses_features { format!(" from {}", list(features, 6)) } else { String::new() };
        let scheme = self
            .scheme()
            .map_or("your own".to_owned(), |scheme| format!("{scheme}, seed {}", self.seed().0));
        format!(
            "{}{tuning} for {}{features}: {}, {} ({scheme}).",
            capitalized(model.kind.noun().trim_start_matches("the ")),
            self.target_name(),
            counted(self.design.dataset.rows(), "row"),
            counted(bags, "bag"),
        )
    }

    /// The JSON objects `input`, `model` and `bagged`.
    pub(crate) fn fields(&self, bags: usize) -> Map<String, Value> {
        let (data, source) = (&self.design.dataset, self.source());
        let features: Vec<&str> = data.features().columns().iter().map(|c| c.name()).collect();
        let mut model = json!({ "name": self.model.kind.to_string() });
        self.model.tuning.iter().for_each(|(name, value)| model[*name] = value.clone());
        let input = json!({
            "rows": source.total_rows(),
            "rows_used": data.rows(),
            "target": data.target().name(),
            "features": features,
            "assumptions": source.assumptions.iter().map(ToString::to_string).collect::<Vec<_>>(),
        });
        let bagged = json!({
            "bags": bags,
            "scheme": self.scheme().map_or("supplied", Scheme::name),
            "fraction": self.plan.fraction,
            "seed": self.seed().0,
        });
        Map::from_iter(
            [("input", input), ("model", model), ("bagged", bagged)]
                .map(|(key, value)| (key.to_owned(), value)),
        )
    }
}

/// What was assumed about a file, as one line.
pub(crate) fn reading_note(file: &str, source: &Source) -> Option<String> {
    let assumptions: Vec<String> =
        source.assumptions.iter().take(12).map(ToString::to_string).collect();
    let more = match source.assumptions.len() - assumptions.len() {
        0 => String::new(),
        hidden => format!("; {} more (see --format json)", grouped(hidden)),
    };
    (!assumptions.is_empty()).then(|| format!("{file}: {}{more}", assumptions.join("; ")))
}

/// What the user should check about a file.
pub(crate) fn reading_warnings(source: &Source) -> Vec<String> {
    let mut warnings: Vec<String> = source.warnings.iter().map(ToString::to_string).collect();
    let dropped = |is_missing: bool| {
        let rows = source.dropped.iter().filter(|d| match d.reason {
            table::Reason::Missing(_) => is_missing,
            table::Reason::ZeroWeight => !is_missing,
            _ => false,
        });
        crate::wording::runs(rows.map(|dropped| dropped.row).collect(), 10)
    };
    warnings.extend(
        source.missing.as_ref().map(|missing| format!("{missing} (rows {})", dropped(true))),
    );
    let weightless = dropped(false);
    warnings.extend(
        (!weightless.is_empty()).then(|| format!("rows of weight 0 were dropped: {weightless}")),
    );
    warnings
}
