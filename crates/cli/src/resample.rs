//! `equibag resample`.

use std::io::{self, Write};

use serde_json::json;

use crate::args::{Format, ResampleArgs};
use crate::failure::Result;
use crate::output::write_in_order;
use crate::study::Purpose;

pub(crate) fn run(flags: &ResampleArgs) -> Result<()> {
    // The same default as `influence`, so that these are the resamples which it would draw.
    let plan = flags.bagging.plan(Purpose::Influence.default_bags(None, flags.rows))?;
    let resamples = plan.draw(flags.rows)?;
    let is_json = flags.format == Format::Json;
    let mut out = io::stdout().lock();
    if is_json {
        let (rows, bags, scheme) = (flags.rows, resamples.bags(), json!(plan.scheme.name()));
        let seed = plan.seed.0;
        writeln!(
            out,
            r#"{{"rows":{rows},"bags":{bags},"scheme":{scheme},"seed":{seed},"counts":["#
        )?;
    }
    write_in_order(&mut out, resamples.bags(), flags.rows, |bags, text| {
        for (bag, counts) in bags.filter_map(|bag| Some((bag, resamples.get(bag)?))) {
            text.extend(is_json.then_some(b'['));
            for count in counts.iter() {
                push_count(text, count);
                text.push(b',');
            }
            text.pop();
            let is_last = bag + 1 == resamples.bags();
            let ending = match (is_json, is_last) {
                (false, _) => "\n",
                (true, false) => "],\n",
                (true, true) => "]\n]}\n",
            };
            text.extend(ending.as_bytes());
        }
        Ok(())
    })?;
    Ok(out.flush()?)
}

fn push_count(text: &mut Vec<u8>, count: f64) {
    let digit = count as u8;
    if digit < 10 && f64::from(digit) == count {
        text.push(b'0' + digit);
    } else {
        text.extend(zmij::Buffer::new().format(count).trim_end_matches(".0").as_bytes());
    }
}
