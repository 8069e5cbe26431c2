//! Each hot path, in rows × bags a second, and reading in bytes a second.

#![allow(missing_docs, reason = "criterion's macros define a public function")]

use std::time::Duration;

use criterion::{BatchSize, Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use workloads::Model::*;
use workloads::Task::{Assess, Diagnostics, Influence, Path, Predict, Read};
use workloads::{Job, Recipe};

fn jobs() -> Vec<Job> {
    let plain = Recipe::new;
    let classes = Recipe { classes: true, ..plain(10_000, 20) };
    [
        (Read, Ols, plain(20_000, 20), 0),
        (Diagnostics, Ols, plain(100_000, 20), 0),
        (Influence, Ols, plain(60, 30), 50),
        (Influence, Ols, plain(1000, 10), 1000),
        (Influence, Ols, plain(20_000, 50), 100),
        (Influence, Ols, plain(100_000, 3), 50),
        (Influence, Ols, plain(2000, 200), 20),
        (Influence, Ols, Recipe { levels: 20, singular: true, ..plain(2000, 10) }, 50),
        (Influence, Ols, Recipe { levels: 300, ..plain(10_000, 5) }, 100),
        (Influence, Ridge, plain(50, 200), 100),
        (Influence, Spline, plain(10_000, 1), 100),
        (Predict, Spline, plain(10_000, 1), 200),
        (Predict, Kernel, plain(10_000, 1), 200),
        (Influence, Kernel, plain(10_000, 1), 50),
        (Influence, LocalLinear, plain(10_000, 1), 50),
        (Path, Forward, plain(5000, 50), 100),
        (Predict, Backward, plain(5000, 30), 100),
        (Predict, Backward, plain(1000, 150), 20),
        (Predict, Forward, Recipe { levels: 300, ..plain(10_000, 8) }, 20),
        (Predict, Stepwise, plain(5000, 30), 100),
        (Influence, Forward, plain(500, 20), 50),
        (Predict, Tree, plain(10_000, 20), 10),
        (Predict, Tree, classes, 10),
        (Influence, Tree, plain(500, 10), 20),
        (Predict, Knn, plain(10_000, 5), 50),
        (Predict, Knn, plain(10_000, 50), 10),
        (Influence, Knn, plain(2000, 5), 50),
        (Predict, Mlp, plain(2000, 10), 4),
        (Predict, Lda, classes, 20),
        (Predict, Lda, Recipe { levels: 300, ..classes }, 20),
        (Predict, NaiveBayes, classes, 20),
        (Predict, Mean, plain(10_000, 1), 100),
        (Predict, Median, plain(10_000, 1), 100),
        (Assess, Ols, plain(2000, 10), 100),
        (Assess, Ols, Recipe { levels: 2000, ..plain(10_000, 5) }, 20),
    ]
    .map(|(task, model, recipe, bags)| Job::new(task, model, recipe, bags))
    .into_iter()
    .chain([5, 50].map(|columns| Job {
        errors: true,
        ..Job::new(Influence, Ols, plain(20_000, columns), 100)
    }))
    .collect()
}

fn models(criterion: &mut Criterion) {
    let folder = tempfile::tempdir().unwrap();
    let mut group = criterion.benchmark_group("models");
    group.sampling_mode(SamplingMode::Flat);
    for job in jobs() {
        group.throughput(if job.task == Read {
            let path = folder.path().join("data.csv");
            job.recipe.write_csv(&job.data().unwrap(), &path).unwrap();
            Throughput::Bytes(path.metadata().unwrap().len())
        } else {
            Throughput::Elements((job.recipe.rows * job.bags.max(1)) as u64)
        });
        group.bench_function(job.name(), |bencher| {
            // Fresh data for each run, because a data set keeps its sorted orders.
            let prepare = || job.prepare(folder.path()).unwrap();
            bencher.iter_batched_ref(
                prepare,
                |input| job.solve(input).unwrap(),
                BatchSize::PerIteration,
            );
        });
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().warm_up_time(Duration::from_millis(500)).measurement_time(Duration::from_secs(2)).sample_size(10);
    targets = models
}
criterion_main!(benches);
