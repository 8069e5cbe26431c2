//! The rounded results of a quick run. Review a change with `cargo insta review`.

use experiments::{Claim, EXPERIMENTS, Run, charts::significant};

/// Longer tables are sampled at even steps.
const MOST_LINES: usize = 20;

fn line(claim: &Claim) -> String {
    // An exact zero comes out as noise, whose digits depend on the processor.
    let value = claim.measured.map(|ours| if ours.value.abs() < 1e-10 { 0.0 } else { ours.value });
    let value = value.map_or("undefined".to_owned(), |value| significant(value, 3));
    format!("{}: {value}, {}\n", claim.id, claim.verdict().name())
}

#[test]
fn a_quick_run_gives_the_recorded_results() {
    let run = Run { quick: true, ..Run::default() };
    for experiment in EXPERIMENTS {
        let section = experiment.run(&run).unwrap();
        let claims: String = section.claims().iter().map(line).collect();
        let csv = section.csv();
        let step = csv.lines().count().div_ceil(MOST_LINES);
        let data: Vec<&str> = csv.lines().step_by(step).collect();
        insta::assert_snapshot!(experiment.name(), format!("{claims}\n{}", data.join("\n")));
    }
}
