//! How a run can end early.

use std::io;

pub(crate) type Result<T> = std::result::Result<T, Failure>;

#[derive(Debug)]
pub(crate) enum Failure {
    /// The data or a file was refused.
    Refusal(String),
    /// The flags make no sense, whatever the data.
    WrongCall(String),
    /// Whoever read the output has seen enough.
    ClosedPipe,
}

impl From<estimator::Error> for Failure {
    fn from(error: estimator::Error) -> Self {
        Self::Refusal(error.to_string())
    }
}

impl From<resample::Error> for Failure {
    fn from(error: resample::Error) -> Self {
        Self::Refusal(error.to_string())
    }
}

impl From<table::Error> for Failure {
    fn from(error: table::Error) -> Self {
        Self::Refusal(error.to_string())
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::Refusal(format!("cannot write the result: {error}")),
        }
    }
}
