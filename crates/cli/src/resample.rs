//! `equibag resample`.

use std::io::{self, Write};
use std::ops::Range;

use resample::Counts;
use serde_json::json;

use crate::args::{Format, ResampleArgs};
use crate::failure::Result;
use crate::output::{NUMBER_BYTES, write_in_order};
use crate::study::Purpose;

pub(crate) fn run(flags: &ResampleArgs) -> Result<()> {
    // The same default as `influence`, so that these are the resamples which it would draw.
    let plan = flags.bagging.plan(Purpose::Influence.default_bags(None, flags.rows))?;
    let resamples = plan.draw(flags.rows)?;
    let (rows, bags) = (flags.rows, resamples.bags());
    let is_json = flags.format == Format::Json;
    let mut out = io::stdout();
    if is_json {
        let (scheme, seed) = (json!(plan.scheme.name()), plan.seed.0);
        writeln!(
            out,
            r#"{{"rows":{rows},"bags":{bags},"scheme":{scheme},"seed":{seed},"counts":["#
        )?;
    }
    let is_whole = resamples.get(0).and_then(Counts::as_bytes).is_some();
    // A line can be far too long to hold, so runs start and end anywhere in the matrix.
    write_in_order(&mut out, bags * rows, if is_whole { 2 } else { NUMBER_BYTES }, |run, text| {
        let touched = run.start / rows..run.end.div_ceil(rows);
        for (bag, counts) in touched.filter_map(|bag| Some((bag, resamples.get(bag)?))) {
            let part = run.start.saturating_sub(bag * rows)..rows.min(run.end - bag * rows);
            text.extend((is_json && part.start == 0).then_some(b'['));
            push_counts(text, counts, part.clone());
            if part.end == rows {
                text.pop();
                let ending = match (is_json, bag + 1 == bags) {
                    (false, _) => "\n",
                    (true, false) => "],\n",
                    (true, true) => "]\n]}\n",
                };
                text.extend(ending.as_bytes());
            }
        }
        Ok(())
    })?;
    Ok(out.flush()?)
}

/// Appends the counts of some `rows`, each with a comma after it.
fn push_counts(text: &mut Vec<u8>, counts: Counts<'_>, rows: Range<usize>) {
    let bytes = counts.as_bytes().map(|bytes| &bytes[rows.clone()]);
    if let Some(digits) = bytes.filter(|bytes| bytes.iter().fold(0, |a, &b| b.max(a)) < 10) {
        return text.extend(digits.iter().flat_map(|digit| [b'0' + digit, b',']));
    }
    for count in rows.map(|row| counts.get(row)) {
        let mut digits = zmij::Buffer::new();
        let written = digits.format(count);
        text.extend(written.strip_suffix(".0").unwrap_or(written).as_bytes());
        text.push(b',');
    }
}
