//! Rows that summarize the others.

const TOTALS: [&str; 14] = [
    "total",
    "totals",
    "grand total",
    "subtotal",
    "sum",
    "summe",
    "gesamt",
    "insgesamt",
    "totale",
    "totaal",
    "total général",
    "итого",
    "合計",
    "合计",
];
const STATISTICS: [&str; 9] =
    ["mean", "average", "avg", "median", "sd", "std", "stdev", "mittelwert", "moyenne"];
/// Totals are often rounded for display.
const TOLERANCE: f64 = 1e-3;
/// Among fewer terms, a sum can match by chance.
const CONVINCING_TERMS: usize = 5;
/// Among fewer still, a match means nothing.
const FEWEST_TERMS: usize = 3;

fn is_among(label: &str, words: &[&str]) -> bool {
    // Most labels are row numbers, and there may be millions.
    if !label.starts_with(char::is_alphabetic) {
        return false;
    }
    let end = memchr::memchr2(b':', b'(', label.as_bytes()).unwrap_or(label.len());
    let label = label[..end].trim_end();
    let is_word = |word: &&str| {
        word.len() == label.len() && label.chars().flat_map(char::to_lowercase).eq(word.chars())
    };
    words.iter().any(is_word)
}

/// Whether a label reads like "Total", "TOTAL:" or "Sum (n = 45)".
pub(crate) fn names_total(label: &str) -> bool {
    is_among(label, &TOTALS)
}

pub(crate) fn names_statistic(label: &str) -> bool {
    is_among(label, &STATISTICS)
}

/// How strongly a row's numbers say that it is the sum of the other rows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sum {
    No,
    Possibly,
    Certainly,
}

/// A column of numbers, in which missing values are NaN, and its sum.
pub(crate) struct Summed<'a> {
    values: &'a [f64],
    sum: f64,
}

impl<'a> Summed<'a> {
    pub(crate) fn new(values: &'a [f64]) -> Self {
        // Separate sums let the additions overlap.
        let mut sums = [0.0; 8];
        let mut add = |block: &[f64]| {
            for (sum, value) in sums.iter_mut().zip(block) {
                *sum += if value.is_nan() { 0.0 } else { *value };
            }
        };
        let (blocks, rest) = values.as_chunks::<8>();
        blocks.iter().for_each(|block| add(block));
        add(rest);
        Self { values, sum: sums.iter().sum() }
    }

    /// If the row at `index` is the sum of the others, how many of them are not 0, up to enough.
    fn terms(&self, index: usize) -> usize {
        let total = self.values[index];
        let is_sum = total != 0.0 && (self.sum - 2.0 * total).abs() <= TOLERANCE * total.abs();
        let nonzero = self.values.iter().filter(|value| value.abs() > 0.0).skip(1);
        if is_sum { nonzero.take(CONVINCING_TERMS).count() } else { 0 }
    }
}

/// Compares the row at `index` with the sums of the others.
pub(crate) fn is_sum(columns: &[Summed], index: usize) -> Sum {
    let present = columns.iter().filter(|column| !column.values[index].is_nan());
    let terms: Vec<usize> = present.map(|column| column.terms(index)).collect();
    let with_at_least = |least| terms.iter().filter(|&&count| count >= least).count();
    match with_at_least(FEWEST_TERMS) {
        matches if matches == 0 || 2 * matches < terms.len() => Sum::No,
        _ if with_at_least(CONVINCING_TERMS) >= 2 => Sum::Certainly,
        _ => Sum::Possibly,
    }
}
