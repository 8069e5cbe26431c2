//! What the machine is, and how fast it multiplies matrices.

use anyhow::Result;
use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, Par};
use rayon::prelude::*;
use sysinfo::System;

use crate::timing::Effort;

const SIDE: usize = 1024;

pub(crate) fn hardware() -> String {
    let mut system = System::new();
    system.refresh_cpu_all();
    system.refresh_memory();
    let processor = system.cpus().first().map_or("unknown processor", |cpu| cpu.brand().trim());
    let (threads, memory) = (rayon::current_num_threads(), system.total_memory() >> 30);
    let system = System::long_os_version().unwrap_or_default();
    format!("{processor}, {threads} threads, {memory} GiB, {system}")
}

/// Operations a second, with every thread multiplying its own square matrices.
pub(crate) fn product_rate(effort: Effort) -> Result<f64> {
    let factor = Mat::from_fn(SIDE, SIDE, |row, column| 1.0 / (1 + row + column) as f64);
    let mut products = vec![factor.clone(); rayon::current_num_threads()];
    let multiply =
        |product: &mut Mat<f64>| matmul(product, Accum::Replace, &factor, &factor, 1.0, Par::Seq);
    let (seconds, ()) = effort.best(
        || Ok(()),
        |()| {
            products.par_iter_mut().for_each(multiply);
            Ok(())
        },
    )?;
    Ok((2 * SIDE.pow(3) * products.len()) as f64 / seconds)
}
