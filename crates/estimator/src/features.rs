use crate::{Column, Error, validate};

/// Columns of equal length. Factors stay factors: each model codes them in its own way.
#[derive(Debug, Clone)]
pub struct Features {
    rows: usize,
    columns: Vec<Column>,
}

impl Features {
    /// Joins `columns`, of which there may be none.
    ///
    /// # Errors
    /// If a column does not have `rows` values.
    pub fn new(rows: usize, columns: Vec<Column>) -> Result<Self, Error> {
        if let Some(column) = columns.iter().find(|column| column.values().len() != rows) {
            validate::length(&format!("column {:?}", column.name()), rows, column.values().len())?;
        }
        Ok(Self { rows, columns })
    }

    /// Numeric features named `x1`, `x2`, ... from one slice per row.
    ///
    /// # Errors
    /// If the rows differ in length or a value is not finite.
    pub fn from_rows(rows: &[impl AsRef<[f64]>]) -> Result<Self, Error> {
        let width = rows.first().map_or(0, |row| row.as_ref().len());
        if let Some(ragged) = rows.iter().position(|row| row.as_ref().len() != width) {
            validate::length(&format!("row {}", ragged + 1), width, rows[ragged].as_ref().len())?;
        }
        let column = |j: usize| rows.iter().map(|row| row.as_ref()[j]).collect();
        Self::numbered(rows.len(), (0..width).map(column))
    }

    /// Numeric features named `x1`, `x2`, ... from one slice per column.
    ///
    /// # Errors
    /// If the columns differ in length or a value is not finite.
    pub fn from_columns(columns: &[impl AsRef<[f64]>]) -> Result<Self, Error> {
        let rows = columns.first().map_or(0, |column| column.as_ref().len());
        Self::numbered(rows, columns.iter().map(|column| column.as_ref().to_vec()))
    }

    /// Numeric features named `x1`, `x2`, ... from the columns of a matrix.
    ///
    /// # Errors
    /// If a value is not finite.
    #[cfg(feature = "faer")]
    pub fn from_matrix(matrix: faer::MatRef<'_, f64>) -> Result<Self, Error> {
        Self::numbered(matrix.nrows(), matrix.col_iter().map(|c| c.iter().copied().collect()))
    }

    fn numbered(rows: usize, columns: impl Iterator<Item = Vec<f64>>) -> Result<Self, Error> {
        let named = columns.zip(1..).map(|(values, j)| Column::numeric(&format!("x{j}"), values));
        Self::new(rows, named.collect::<Result<_, _>>()?)
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The columns, in order.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// A copy of the given rows, in the given order.
    ///
    /// # Errors
    /// If a row does not exist.
    pub fn select_rows(&self, rows: &[usize]) -> Result<Self, Error> {
        rows.iter().max().map_or(Ok(()), |&last| validate::row(last, self.rows))?;
        let columns = self.columns.iter().map(|column| column.select_rows(rows));
        Ok(Self { rows: rows.len(), columns: columns.collect::<Result<_, _>>()? })
    }

    /// The kinds of the columns, which a model keeps in order to check what it is asked to predict.
    pub fn schema(&self) -> Schema {
        Schema(self.columns.iter().map(level_count).collect())
    }
}

/// For each feature, whether it is numeric or how many levels it has.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Schema(std::sync::Arc<[Option<usize>]>);

impl Schema {
    /// Checks that `features` has the same kinds of column in the same order.
    ///
    /// # Errors
    /// [`Error::FeatureMismatch`], naming the first difference.
    pub fn check(&self, features: &Features) -> Result<(), Error> {
        let columns = features.columns();
        if columns.len() != self.0.len() {
            let difference = format!("{} columns instead of {}", columns.len(), self.0.len());
            return Err(Error::FeatureMismatch { difference });
        }
        let mismatch = columns.iter().zip(&*self.0).find(|(c, kind)| level_count(c) != **kind);
        let Some((column, kind)) = mismatch else { return Ok(()) };
        let kind = kind.map_or("be numeric".to_owned(), |levels| format!("have {levels} levels"));
        Err(Error::FeatureMismatch { difference: format!("{:?} should {kind}", column.name()) })
    }
}

fn level_count(column: &Column) -> Option<usize> {
    column.levels().map(<[String]>::len)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_and_columns_give_the_same_features() {
        let by_row = Features::from_rows(&[[1.0, 2.0], [3.0, 4.0]]).unwrap();
        let by_column = Features::from_columns(&[[1.0, 3.0], [2.0, 4.0]]).unwrap();
        assert_eq!(by_row.columns()[1].values(), by_column.columns()[1].values());
        assert_eq!(by_row.columns()[1].name(), "x2");
    }

    #[test]
    fn ragged_input_is_refused() {
        let ragged = [vec![1.0, 2.0], vec![3.0]];
        let error = Features::from_rows(&ragged).unwrap_err();
        assert_eq!(error.to_string(), "row 2 has length 1, but 2 was expected");
        assert!(Features::from_columns(&ragged).is_err());
    }

    #[test]
    fn a_schema_tells_factors_from_numbers() {
        let numbers = Features::from_rows(&[[0.0]]).unwrap();
        let factor = Features::new(1, vec![Column::from_labels("f", &["a"]).unwrap()]).unwrap();
        assert!(numbers.schema().check(&numbers).is_ok());
        assert!(numbers.schema().check(&factor).unwrap_err().to_string().contains("be numeric"));
        assert!(numbers.schema().check(&Features::new(1, vec![]).unwrap()).is_err());
    }
}
