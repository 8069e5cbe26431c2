use crate::Error;

/// A model's outputs for some rows: one in regression, or one per class or subset size.
///
/// A bag averages each output; voting is a matter of what the members put out.
#[derive(Debug, Clone, PartialEq)]
pub struct Predictions {
    outputs: usize,
    values: Vec<f64>,
}

impl Predictions {
    /// Wraps `values`, which holds the `outputs` of one row after another.
    ///
    /// # Errors
    /// If `outputs` is zero or does not divide the number of values.
    pub fn new(outputs: usize, values: Vec<f64>) -> Result<Self, Error> {
        if outputs == 0 || !values.len().is_multiple_of(outputs) {
            let requirement = format!("a positive divisor of {}", values.len());
            return Err(Error::InvalidOption { name: "the number of outputs", requirement });
        }
        Ok(Self { outputs, values })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.values.len() / self.outputs
    }

    /// The number of outputs of each row.
    pub fn outputs(&self) -> usize {
        self.outputs
    }

    /// The outputs of each row in turn.
    pub fn iter(&self) -> std::slice::ChunksExact<'_, f64> {
        self.values.chunks_exact(self.outputs)
    }

    /// All values, row after row. In regression, one per row.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// Unwraps the [`values`](Self::values).
    pub fn into_values(self) -> Vec<f64> {
        self.values
    }
}

impl From<Vec<f64>> for Predictions {
    /// One output per row.
    fn from(values: Vec<f64>) -> Self {
        Self { outputs: 1, values }
    }
}
