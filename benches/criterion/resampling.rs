//! Each resampling kernel, in cells a second.

#![allow(missing_docs, reason = "criterion's macros define a public function")]

use std::hint::black_box;
use std::time::Duration;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use resample::{Plan, Scheme, Seed, subsample_rows};

fn schemes(criterion: &mut Criterion) {
    for (rows, bags) in [(60, 50), (1000, 1000), (100_000, 100)] {
        let mut group = criterion.benchmark_group(format!("draw/{rows}x{bags}"));
        group.throughput(Throughput::Elements((rows * bags) as u64));
        for scheme in
            Scheme::ALL.into_iter().filter(|&scheme| scheme != Scheme::LeaveOneOut || rows == bags)
        {
            let plan = Plan { scheme, bags, ..Plan::default() };
            group.bench_function(scheme.name(), |bencher| {
                bencher.iter(|| plan.draw(black_box(rows)).unwrap())
            });
        }
    }
}

fn variations(criterion: &mut Criterion) {
    let (rows, plan) = (10_000, Plan { bags: 100, ..Plan::default() });
    let labels: Vec<u32> = (0..rows as u32).map(|row| row % 500).collect();
    let resamples = plan.draw(rows).unwrap();
    let mut group = criterion.benchmark_group("variations");
    group.throughput(Throughput::Elements((rows * plan.bags) as u64));
    for (name, plan) in [
        ("groups", Plan { groups: Some(&labels), ..plan }),
        ("strata", Plan { strata: Some(&labels), ..plan }),
    ] {
        group.bench_function(name, |bencher| bencher.iter(|| plan.draw(rows).unwrap()));
    }
    group.bench_function("absent-restored", |bencher| {
        bencher.iter(|| resamples.with_absent_restored().unwrap())
    });
    group.bench_function("presence-only", |bencher| {
        bencher.iter(|| resamples.presence_only().unwrap())
    });
    let mut out = vec![0.0; rows];
    group.bench_function("copy-to", |bencher| {
        bencher.iter(|| resamples.iter().for_each(|counts| counts.copy_to(0, black_box(&mut out))));
    });
    let mut rng = Seed::default().rng();
    group.throughput(Throughput::Elements(20));
    group.bench_function("subsample-rows", |bencher| {
        bencher.iter(|| subsample_rows(&mut rng, rows, 20).unwrap())
    });
}

criterion_group! {
    name = benches;
    config = Criterion::default().warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(1)).sample_size(20);
    targets = schemes, variations
}
criterion_main!(benches);
