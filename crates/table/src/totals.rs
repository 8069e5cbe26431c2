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

fn is_among(label: &str, words: &[&str]) -> bool {
    let label = label.split([':', '(']).next().unwrap_or_default().trim_end();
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

/// Compares the row at `index` with the sums of the others. Missing values are NaN.
pub(crate) fn is_sum(columns: &[&[f64]], index: usize) -> Sum {
    let present: Vec<_> = columns.iter().filter(|values| !values[index].is_nan()).collect();
    let (mut matches, mut convincing, mut misses) = (0, 0, 0);
    for values in &present {
        let others = values[..index].iter().chain(&values[index + 1..]);
        let terms = others.filter(|value| !value.is_nan() && **value != 0.0);
        let (count, sum) = terms.fold((0, 0.0), |(count, sum), value| (count + 1, sum + value));
        let total = values[index];
        if count >= 3 && total != 0.0 && (sum - total).abs() <= TOLERANCE * total.abs() {
            matches += 1;
            convincing += usize::from(count >= CONVINCING_TERMS);
        } else {
            misses += 1;
        }
        if 2 * misses > present.len() {
            return Sum::No;
        }
    }
    match (matches, convincing) {
        (0, _) => Sum::No,
        (_, 0 | 1) => Sum::Possibly,
        _ => Sum::Certainly,
    }
}
