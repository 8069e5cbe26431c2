use crate::Error;
use crate::names::Names;

/// What each column is for.
///
/// Names match without regard to case or outer spaces, unless that is ambiguous.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Roles {
    /// The column to predict. If it is categorical, the problem is classification.
    pub target: String,
    /// The features, in order. If empty, every column that has no other role.
    pub features: Vec<String>,
    /// Columns to ignore.
    pub drop: Vec<String>,
    /// Row labels. By default a row index or an ID, or else text that differs from row to row.
    pub id: Option<String>,
    /// Columns whose values are levels, even if they are numbers or dates or mostly distinct.
    pub categorical: Vec<String>,
    /// Precision weights, as in R's `lm`. A weight of 0 drops the row.
    pub weights: Option<String>,
    /// A column whose equal values mark rows that belong together.
    pub groups: Option<String>,
}

impl Roles {
    /// Predicts `target` from all other columns.
    pub fn new(target: impl Into<String>) -> Self {
        Self { target: target.into(), ..Self::default() }
    }

    pub(crate) fn resolve(&self, names: &Names) -> Result<Plan, Error> {
        let mut flags: Vec<Option<&'static str>> = vec![None; names.all().len()];
        let mut assign = |flag: &'static str, listed: &[String]| {
            let mut columns = Vec::new();
            for name in listed {
                let column = names.find(name)?;
                match flags[column].replace(flag) {
                    None => columns.push(column),
                    Some(first) if first == flag => {}
                    Some(first) => return Err(two_roles(names, column, first, flag)),
                }
            }
            Ok(columns)
        };
        let target = assign("--target", std::slice::from_ref(&self.target))?[0];
        let features = assign("--features", &self.features)?;
        let id = assign("--id", self.id.as_slice())?.pop();
        let weights = assign("--weights", self.weights.as_slice())?.pop();
        let groups = assign("--groups", self.groups.as_slice())?.pop();
        assign("--drop", &self.drop)?;

        let mut is_categorical = vec![false; flags.len()];
        for name in &self.categorical {
            let column = names.find(name)?;
            if let Some(flag @ ("--weights" | "--id" | "--drop")) = flags[column] {
                return Err(two_roles(names, column, flag, "--categorical"));
            }
            is_categorical[column] = true;
        }
        let unassigned = (0..flags.len()).filter(|&column| flags[column].is_none()).collect();
        Ok(Plan { target, features, id, weights, groups, is_categorical, unassigned })
    }
}

fn two_roles(names: &Names, column: usize, first: &'static str, second: &'static str) -> Error {
    Error::TwoRoles { column: names.all()[column].clone(), first, second }
}

/// [`Roles`] as column indices.
#[derive(Debug)]
pub(crate) struct Plan {
    pub target: usize,
    /// Those that were asked for by name.
    pub features: Vec<usize>,
    pub id: Option<usize>,
    pub weights: Option<usize>,
    pub groups: Option<usize>,
    pub is_categorical: Vec<bool>,
    pub unassigned: Vec<usize>,
}
