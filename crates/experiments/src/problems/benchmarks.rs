//! Standard simulated problems: Friedman's (1991) regressions and Breiman's (1984) waveforms.

use std::f64::consts::PI;

use estimator::{Column, Dataset, Error, Features};
use rand::RngExt;
use resample::Generator;

use super::normal;

/// A simulated problem, with the sample size of Breiman's "Bagging Predictors".
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Benchmark {
    /// Ten uniform features, five of which matter, in 200 rows. The noise has variance 1.
    Friedman1,
    /// The phase of a circuit from four features, in 200 rows. The noise has variance 0.01.
    Friedman3,
    /// Three classes of noisy waves, each sampled at 21 places, in 300 rows.
    Waveform,
}

/// Rows of a benchmark, and for a regression their responses without the noise.
pub(crate) struct Drawn {
    pub(crate) data: Dataset,
    pub(crate) signal: Vec<f64>,
}

impl Benchmark {
    /// The usual name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Friedman1 => "Friedman 1",
            Self::Friedman3 => "Friedman 3",
            Self::Waveform => "Waveform",
        }
    }

    pub(crate) fn training_set(self, rng: &mut Generator) -> Result<Dataset, Error> {
        Ok(self.draw(if self == Self::Waveform { 300 } else { 200 }, rng)?.data)
    }

    pub(crate) fn noise(self) -> f64 {
        if self == Self::Friedman3 { 0.1 } else { 1.0 }
    }

    pub(crate) fn draw(self, rows: usize, rng: &mut Generator) -> Result<Drawn, Error> {
        let row = match self {
            Self::Friedman1 => friedman1,
            Self::Friedman3 => friedman3,
            Self::Waveform => waveform,
        };
        let (features, signal): (Vec<Vec<f64>>, Vec<f64>) = (0..rows).map(|_| row(rng)).unzip();
        let target = if self == Self::Waveform {
            let classes: Vec<u32> = signal.iter().map(|&class| class as u32).collect();
            Column::categorical("wave", &classes, ["a", "b", "c"].map(String::from).into())?
        } else {
            let noisy = signal.iter().map(|signal| signal + self.noise() * normal(rng));
            Column::numeric("y", noisy.collect::<Vec<_>>())?
        };
        Ok(Drawn { data: Dataset::new(Features::from_rows(&features)?, target)?, signal })
    }
}

fn friedman1(rng: &mut Generator) -> (Vec<f64>, f64) {
    let x: Vec<f64> = (0..10).map(|_| rng.random()).collect();
    let curved = 10.0 * (PI * x[0] * x[1]).sin() + 20.0 * (x[2] - 0.5).powi(2);
    let signal = curved + 10.0 * x[3] + 5.0 * x[4];
    (x, signal)
}

fn friedman3(rng: &mut Generator) -> (Vec<f64>, f64) {
    let ranges = [0.0..100.0, 40.0 * PI..560.0 * PI, 0.0..1.0, 1.0..11.0];
    let x = ranges.map(|range| rng.random_range(range));
    let [resistance, frequency, inductance, capacitance] = x;
    (x.into(), (frequency * inductance - 1.0 / (frequency * capacitance)).atan2(resistance))
}

/// Each class is a random mixture of two out of three triangular waves.
fn waveform(rng: &mut Generator) -> (Vec<f64>, f64) {
    let class = rng.random_range(0..3_u8);
    let (first, second) = [(11, 15), (11, 7), (15, 7)][usize::from(class)];
    let wave = |peak: u8, place: u8| f64::from(6_u8.saturating_sub(place.abs_diff(peak)));
    let share: f64 = rng.random();
    let mixed = |place| share * wave(first, place) + (1.0 - share) * wave(second, place);
    ((1..=21).map(|place| mixed(place) + normal(rng)).collect(), f64::from(class))
}
