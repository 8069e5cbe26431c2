//! Formatting on all cores.

use std::io::{self, Write};
use std::ops::Range;
use std::sync::mpsc;

use rayon::prelude::*;

/// A run's text is still in the core's cache when it is written.
const RUN_BYTES: usize = 1 << 18;

/// Has `format` turn runs of the `items`, each of about so many `bytes`, into text, and writes it.
///
/// Each thread formats a run, waits until `out` is handed on from the run before, and writes. So
/// writing overlaps formatting, and a closed pipe ends the work at once. Since threads wait here,
/// `format` must not start parallel work.
pub(crate) fn write_in_order(
    out: &mut (impl Write + Send),
    items: usize,
    bytes: usize,
    format: impl Fn(Range<usize>, &mut Vec<u8>) -> io::Result<()> + Sync,
) -> io::Result<()> {
    let length = (RUN_BYTES / bytes.max(1)).max(1);
    if items <= length {
        let mut text = Vec::new();
        return format(0..items, &mut text).and_then(|()| out.write_all(&text));
    }
    let (first, mut last) = mpsc::channel();
    let _ = first.send(out);
    let runs = estimator::parallel::runs(0..items, length).map(move |run| {
        let (next, following) = mpsc::channel();
        (run, std::mem::replace(&mut last, following), next)
    });
    runs.par_bridge().try_for_each_init(Vec::new, |text, (run, turn, next)| {
        text.clear();
        format(run, text)?;
        // A broken chain means that an earlier run has failed, and that run reports why.
        let Ok(out) = turn.recv() else { return Ok(()) };
        out.write_all(text)?;
        let _ = next.send(out);
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_come_in_order_until_one_fails() {
        let format = |run: Range<usize>, text: &mut Vec<u8>| {
            text.extend(run.map(|item| item as u8));
            Ok(())
        };
        for threads in [1, 2, 7] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            for (room, items) in [(250, 0), (250, 2), (250, 250), (100, 250)] {
                let mut written = vec![0; room];
                let mut out = written.as_mut_slice();
                let outcome =
                    pool.install(|| write_in_order(&mut out, items, RUN_BYTES / 3, format));
                assert_eq!(outcome.is_ok(), items <= room);
                assert!(written.into_iter().zip(0..items).all(|(byte, item)| byte == item as u8));
            }
        }
    }
}
