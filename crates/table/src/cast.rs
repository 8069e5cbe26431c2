//! Gives every column its part: it reads those that have a role, and judges those that have none.

use crate::column::Cells;
use crate::head::{self, Profile};
use crate::index::{is_identifier, is_index, is_resaved_index};
use crate::kind::{Kind, kind};
use crate::load::{Want, load};
use crate::parallel::map_columns;
use crate::roles::Plan;
use crate::rows::BlankRows;
use crate::texts::Texts;
use crate::variable::{Values, Variable};
use crate::{Error, Table, Warning};

/// When the features are named, at most so many other columns are read in search of labels.
const LABEL_CANDIDATES: usize = 3;

/// The columns of a design, over all rows of the file.
pub(crate) struct Cast {
    pub rows: usize,
    pub target: Variable,
    pub features: Vec<Variable>,
    pub weights: Option<Variable>,
    pub groups: Option<Variable>,
    pub labels: Option<(String, Texts)>,
    pub warnings: Vec<Warning>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Part {
    Target,
    Feature,
    /// A feature unless it is empty or names the rows.
    DefaultFeature,
    Weights,
    Groups,
    Labels,
    /// The labels if it names the rows, and otherwise unused.
    PossibleLabels,
}

enum Outcome {
    Used(Variable),
    Labels(Texts),
    LeftOut(Option<Warning>),
}

pub(crate) fn cast(table: &Table, plan: &Plan) -> Result<Cast, Error> {
    let (parts, mut warnings) = parts(table, plan);
    let want = |&(column, part): &(usize, Part)| match part {
        Part::Weights => (column, Want::Numbers(None)),
        Part::Groups | Part::Labels | Part::PossibleLabels => (column, Want::Text),
        _ if plan.is_categorical[column] => (column, Want::Text),
        _ => (column, Want::Either),
    };
    let (rows, columns) =
        load(table, &parts.iter().map(want).collect::<Vec<_>>(), BlankRows::Skipped)?;
    let judge = |(cells, &(column, part))| judge(table, plan, column, part, cells, rows);
    let outcomes = map_columns(rows, columns.into_iter().zip(&parts).collect(), judge);

    let (mut modelled, mut weights, mut groups, mut labels) = (Vec::new(), None, None, None);
    let mut renamed = Vec::new();
    for (outcome, &(column, part)) in outcomes.into_iter().zip(&parts) {
        let name = || table.columns()[column].clone();
        match (outcome?, part) {
            (Outcome::Used(variable), Part::Weights) => weights = Some(variable),
            (Outcome::Used(variable), Part::Groups) => groups = Some(variable),
            (Outcome::Used(variable), _) => {
                if part == Part::DefaultFeature {
                    renamed.extend(table.names.is_renamed(column).then(name));
                }
                modelled.push(variable);
            }
            (Outcome::Labels(texts), _) if labels.is_none() => labels = Some((name(), texts)),
            (Outcome::Labels(_), Part::PossibleLabels) => {}
            (Outcome::Labels(_), _) => warnings.push(Warning::DistinctText { column: name() }),
            (Outcome::LeftOut(warning), _) => warnings.extend(warning),
        }
    }
    warnings.extend((!renamed.is_empty()).then_some(Warning::Renamed { columns: renamed }));
    let target = modelled.remove(0);
    Ok(Cast { rows, target, features: modelled, weights, groups, labels, warnings })
}

/// The columns to read, with the target first and the surest labels before any others, and a
/// warning for each named identifier that is left out.
fn parts(table: &Table, plan: &Plan) -> (Vec<(usize, Part)>, Vec<Warning>) {
    let is_spare = |column| !is_index(table, column) && !is_resaved_index(table, column);
    let has_other_features =
        !plan.features.is_empty() || plan.unassigned.iter().copied().any(is_spare);
    let identifies = |&column: &usize| {
        !plan.is_categorical[column]
            && (is_index(table, column)
                || is_identifier(table, column)
                || has_other_features && is_resaved_index(table, column))
    };
    let (indices, free): (Vec<usize>, Vec<usize>) =
        plan.unassigned.iter().copied().partition(identifies);
    let labels = plan.id.or(indices.last().copied());
    let is_left_out = |&column: &usize| {
        plan.features.is_empty() && Some(column) != labels && !is_index(table, column)
    };
    let warn = |column: usize| Warning::RowNumbers { column: table.columns()[column].clone() };
    let warnings = indices.into_iter().filter(is_left_out).map(warn).collect();
    let mut parts = vec![(plan.target, Part::Target)];
    parts.extend(labels.map(|column| (column, Part::Labels)));
    parts.extend(plan.weights.map(|column| (column, Part::Weights)));
    parts.extend(plan.groups.map(|column| (column, Part::Groups)));
    parts.extend(plan.features.iter().map(|&column| (column, Part::Feature)));
    if plan.features.is_empty() {
        parts.extend(free.into_iter().map(|column| (column, Part::DefaultFeature)));
    } else if labels.is_none() {
        let may_name_rows = |&column: &usize| {
            let profile = Profile::of(&table.head, column);
            profile.words > profile.numbers
                && 2 * head::distinct(&table.head, column) > table.head.len()
        };
        let candidates = free.into_iter().filter(may_name_rows).take(LABEL_CANDIDATES);
        parts.extend(candidates.map(|column| (column, Part::PossibleLabels)));
    }
    (parts, warnings)
}

fn judge(
    table: &Table,
    plan: &Plan,
    column: usize,
    part: Part,
    cells: Cells,
    rows: usize,
) -> Result<Outcome, Error> {
    let name = &table.columns()[column];
    let present = match &cells {
        Cells::Numbers(numbers) => rows - numbers.missing.len(),
        Cells::Text(texts) => texts.present(),
    };
    let is_sparse = 2 * present < rows;
    if part == Part::DefaultFeature && is_sparse && table.names.is_unnamed(column) {
        return Ok(Outcome::LeftOut(
            (present > 0).then(|| Warning::StrayCells { column: name.clone() }),
        ));
    }
    let texts = match (cells, part) {
        (Cells::Text(texts), Part::Labels) => return Ok(Outcome::Labels(texts)),
        (Cells::Text(texts), Part::PossibleLabels) if !is_sparse && kind(&texts) == Kind::Names => {
            return Ok(Outcome::Labels(texts));
        }
        (_, Part::PossibleLabels) => return Ok(Outcome::LeftOut(None)),
        (_, Part::DefaultFeature) if present == 0 => {
            return Ok(Outcome::LeftOut(Some(Warning::EmptyColumn { column: name.clone() })));
        }
        _ if present == 0 => return Err(Error::EmptyColumn { column: name.clone() }),
        (Cells::Numbers(numbers), _) => {
            return Ok(Outcome::Used(Variable {
                name: name.clone(),
                values: Values::Numbers(numbers),
            }));
        }
        (Cells::Text(texts), _) => texts,
    };
    let is_categorical = plan.is_categorical[column] || part == Part::Groups;
    match (if is_categorical { Kind::Levels } else { kind(&texts) }, part) {
        (Kind::Names, Part::DefaultFeature) if is_sparse => {
            Ok(Outcome::LeftOut(Some(Warning::DistinctText { column: name.clone() })))
        }
        (Kind::Names, Part::DefaultFeature) => Ok(Outcome::Labels(texts)),
        (kind, _) => {
            let variable = Variable::from_text(name, texts, kind, table.convention.likely())?;
            let has_one_level = variable.factor().is_some_and(|factor| factor.levels.len() == 1);
            Ok(if has_one_level && part == Part::DefaultFeature {
                Outcome::LeftOut(Some(Warning::OneLevel { column: name.clone() }))
            } else {
                Outcome::Used(variable)
            })
        }
    }
}
