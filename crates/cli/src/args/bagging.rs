use clap::Args;
use clap::builder::{PossibleValuesParser, RangedU64ValueParser, TypedValueParser};
use resample::{MAX_BAGS, Plan, Scheme, Seed};

use crate::failure::{Failure, Result};

const DEFAULT_FOLDS: usize = 10;

#[derive(Debug, Args)]
pub(crate) struct BaggingArgs {
    /// The number of resamples [default: 25 to 10,000, by command, model and rows]
    #[arg(long, value_name = "B", value_parser = RangedU64ValueParser::<usize>::new().range(1..=MAX_BAGS as u64))]
    bags: Option<usize>,

    /// How the resamples are drawn [default: balanced]
    #[arg(long, value_parser = PossibleValuesParser::new(Scheme::ALL.map(Scheme::name)).try_map(|name| name.parse::<Scheme>()))]
    scheme: Option<Scheme>,

    /// A resample's size over the number of rows [default: 1, and 0.632 without replacement]
    #[arg(long, value_name = "P", allow_negative_numbers = true)]
    fraction: Option<f64>,

    /// The same seed prints the same bytes
    #[arg(long, value_name = "S", default_value_t = Seed::default().0)]
    seed: u64,
}

impl BaggingArgs {
    pub(crate) fn seed(&self) -> Seed {
        Seed(self.seed)
    }

    pub(crate) fn plan(&self, default_bags: usize) -> Result<Plan<'static>> {
        let scheme = self.scheme.unwrap_or_default();
        if scheme == Scheme::LeaveOneOut && self.bags.is_some() {
            let message = "--bags does not apply to leave-one-out, which has one bag per row";
            return Err(Failure::WrongCall(message.to_owned()));
        }
        let bags =
            self.bags.unwrap_or(if scheme == Scheme::KFold { DEFAULT_FOLDS } else { default_bags });
        Ok(Plan { scheme, bags, fraction: self.fraction, seed: self.seed(), ..Plan::default() })
    }
}
