//! The Markdown table, printed a line at a time, and the tally under it.

use anyhow::Result;

use crate::case::{Case, Peer};
use crate::compare::Comparison;
use crate::timing::Timing;

#[derive(Debug, Default)]
pub(crate) struct Report {
    met: usize,
    missed: Vec<String>,
    over_memory: Vec<String>,
    failures: Vec<String>,
}

impl Report {
    pub(crate) fn start() -> Self {
        println!(
            "\n| Workload | Bags | Ours, s | Peak / bound, MB | Peer | Peer, s | Ratio | Target | Result | Gap / allowed |"
        );
        println!("|---|--:|--:|--:|---|--:|--:|--:|---|--:|");
        Self::default()
    }

    /// Prints a line per peer, or one line if there is none.
    pub(crate) fn add(&mut self, case: &Case, ours: &Timing, comparisons: Vec<Result<Comparison>>) {
        let bound = case.memory_bound();
        let peak = ours.peak_bytes.map_or("?".to_owned(), |bytes| (bytes / 1_000_000).to_string());
        let over = ours.peak_bytes > Some(bound);
        self.over_memory.extend(over.then(|| case.name.clone()));
        let (bags, seconds) = (case.job.bags, digits(ours.seconds));
        let memory =
            format!("{peak} / {}{}", bound / 1_000_000, if over { " **over**" } else { "" });
        let mut own = format!("| `{}` | {bags} | {seconds} | {memory} |", case.name);
        if comparisons.is_empty() {
            println!("{own} | | | | | |");
        }
        for (peer, comparison) in case.peers.iter().zip(comparisons) {
            let cells = match comparison {
                Ok(comparison) => self.judge(case, ours, peer, &comparison),
                Err(error) => {
                    self.fail(case, &format!("{}: {error:#}", peer.label));
                    format!("{} | | | | **failed** | ", peer.label)
                }
            };
            println!("{own} {cells} |");
            own = "| | | | |".to_owned();
        }
    }

    pub(crate) fn fail(&mut self, case: &Case, reason: &str) {
        self.failures.push(format!("`{}`: {}", case.name, reason.trim()));
    }

    /// Prints the tally, and says whether every case ran and agreed with its peers.
    pub(crate) fn finish(self) -> bool {
        println!("\nTargets met: {} of {}.", self.met, self.met + self.missed.len());
        let lists = [
            ("Missed", &self.missed),
            ("Over the memory bound", &self.over_memory),
            ("Failed", &self.failures),
        ];
        for (heading, entries) in lists.into_iter().filter(|(_, entries)| !entries.is_empty()) {
            println!("\n{heading}:\n\n- {}", entries.join("\n- "));
        }
        self.failures.is_empty()
    }

    fn judge(
        &mut self,
        case: &Case,
        ours: &Timing,
        peer: &Peer,
        comparison: &Comparison,
    ) -> String {
        let ratio = comparison.seconds / ours.seconds;
        let result = match peer.target {
            _ if comparison.gap.is_some_and(|(gap, allowed)| gap > allowed) => {
                self.fail(case, &format!("the answer of {} differs", peer.label));
                "**differs**"
            }
            Some(target) if ratio >= target => {
                self.met += 1;
                "met"
            }
            Some(_) => {
                self.missed.push(format!(
                    "`{}`: {} against {}",
                    case.name,
                    digits(ratio),
                    peer.label
                ));
                "**missed**"
            }
            None => "",
        };
        let notes = comparison.notes.join(", ");
        let label = if notes.is_empty() {
            peer.label.to_owned()
        } else {
            format!("{} ({notes})", peer.label)
        };
        let target = peer
            .target
            .map(|target| ((target * 1e3).round() / 1e3).to_string())
            .unwrap_or_default();
        let gap = comparison
            .gap
            .map(|(gap, allowed)| format!("{gap:.0e} / {allowed:.0e}"))
            .unwrap_or_default();
        format!(
            "{label} | {} | {} | {target} | {result} | {gap}",
            digits(comparison.seconds),
            digits(ratio)
        )
    }
}

/// Three significant digits, without an exponent.
fn digits(value: f64) -> String {
    let decimals = (2.0 - value.log10().floor()).clamp(0.0, 9.0) as usize;
    format!("{value:.decimals$}")
}
