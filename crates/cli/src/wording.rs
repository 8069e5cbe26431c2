//! Numbers, names and lists as they stand in a sentence.

use std::fmt::Display;

use table::Source;

/// Users' text is cut to this many characters in a sentence, a terminal table or a page.
const LONGEST_NAME: usize = 48;

pub(crate) fn number(value: f64) -> String {
    significant(value, 3)
}

/// With a minus sign that can be pasted into a program.
fn significant(value: f64, digits: usize) -> String {
    charts::significant(value, digits).replace('−', "-")
}

/// A number in the column `key` of a table. Values on the target's scale keep more digits.
pub(crate) fn cell_number(key: &str, value: f64) -> String {
    let is_prediction = key.ends_with("prediction") || key.ends_with("fitted") || key == "response";
    match key {
        "score" | "studentized" if value.abs() < 1e4 => format!("{value:.1}"),
        "bagged_leverage_se" | "monte_carlo_error" => significant(value, 2),
        // An offset such as a timestamp's would leave five digits all the same.
        _ if is_prediction && (1e5..1e15).contains(&value.abs()) => format!("{value:.0}"),
        _ => significant(value, if is_prediction { 5 } else { 3 }),
    }
}

pub(crate) fn percent(share: f64) -> String {
    let decimals = usize::from(share.abs() < 0.0995);
    // Adding zero turns a rounded -0 into 0.
    format!("{:.decimals$}%", (1000.0 * share).round() / 10.0 + 0.0)
}

/// A whole number with its thousands separated.
pub(crate) fn grouped(count: usize) -> String {
    indicatif::HumanCount(count as u64).to_string()
}

/// "1 row", "2,000 rows".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// A user's text, safe to print and not too long.
pub(crate) fn name(text: &str) -> String {
    match text.char_indices().nth(LONGEST_NAME) {
        Some((end, _)) => charts::printable(&text[..end]) + "…",
        None => charts::printable(text),
    }
}

/// "a", "a and b", "a, b and c", or "a, b and 7 more" when there are more than `most`.
pub(crate) fn list(items: impl ExactSizeIterator<Item = impl Display>, most: usize) -> String {
    let hidden = items.len().saturating_sub(most);
    let mut shown: Vec<String> = items.take(most).map(|item| item.to_string()).collect();
    shown.extend((hidden > 0).then(|| format!("{} more", grouped(hidden))));
    match shown.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => shown.concat(),
    }
}

/// The label of a data row, if it says more than its number does.
pub(crate) fn label(source: &Source, row: usize) -> Option<String> {
    source.label(row).filter(|label| !label.is_empty() && *label != row.to_string()).map(name)
}

/// "minister (row 6)" or "row 6", for a data row counted from 1.
pub(crate) fn row_name(source: &Source, row: usize) -> String {
    label(source, row).map_or(format!("row {row}"), |label| format!("{label} (row {row})"))
}

/// Some rows of the data set by name: "minister (row 6) and ..." or "rows 1-10, 14".
pub(crate) fn row_names(source: &Source, indices: &[usize]) -> String {
    let rows = || indices.iter().map(|&index| source.rows[index]);
    if indices.len() == 1 || rows().take(5).any(|row| label(source, row).is_some()) {
        return list(rows().map(|row| row_name(source, row)), 5);
    }
    // The first are the worst, so they are the ones to keep.
    let shown = if indices.len() <= 16 { indices.len() } else { 8 };
    let more = match indices.len() - shown {
        0 => String::new(),
        hidden => format!(" and {} more", grouped(hidden)),
    };
    format!("rows {}{more}", runs(rows().take(shown).collect(), shown))
}

/// Row numbers as `--rows` takes them, "1-10, 14", cut after `most` runs.
pub(crate) fn runs(mut rows: Vec<usize>, most: usize) -> String {
    rows.sort_unstable();
    let mut runs = rows.chunk_by(|a, b| a + 1 == *b);
    let run = |run: &[usize]| match run {
        [first, _, .., last] => format!("{first}-{last}"),
        _ => run.iter().map(usize::to_string).collect::<Vec<_>>().join(", "),
    };
    let shown = runs.by_ref().take(most).map(run).collect::<Vec<_>>().join(", ");
    match runs.map(<[usize]>::len).sum() {
        0 => shown,
        hidden => format!("{shown} and {} more", grouped(hidden)),
    }
}

/// The word for one thing, or that for several.
pub(crate) fn either<'a>(things: &[usize], one: &'a str, several: &'a str) -> &'a str {
    if things.len() == 1 { one } else { several }
}

pub(crate) fn capitalized(sentence: &str) -> String {
    let mut letters = sentence.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_and_runs_say_what_they_leave_out() {
        assert_eq!(list(1..2, 3), "1");
        assert_eq!(list(1..4, 3), "1, 2 and 3");
        assert_eq!(list(1..2_004, 3), "1, 2, 3 and 2,000 more");
        assert_eq!(runs(vec![9, 1, 2, 3, 5, 6, 11, 12], 2), "1-3, 5, 6 and 3 more");
        assert_eq!([percent(-0.0001), percent(0.634)], ["0.0%", "63%"]);
    }
}
