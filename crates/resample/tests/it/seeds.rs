//! Seeded output is pinned, and does not depend on threads.

use std::collections::HashSet;

use resample::{Plan, Scheme, Seed};

use crate::plan;

/// FNV-1a over the counts, rounded so that the last bit of a logarithm does not matter.
fn digest(plan: Plan, rows: usize) -> u32 {
    let resamples = plan.draw(rows).unwrap();
    let counts = resamples.iter().flat_map(|counts| counts.iter());
    counts
        .fold(0x811c_9dc5, |hash, count| (hash ^ (count * 1001.0) as u32).wrapping_mul(0x0100_0193))
}

/// A change here changes every user's results for the same seed.
const PINNED: [[u32; 8]; 2] = [
    [3660855253, 4161090909, 3870175758, 881600238, 1279676367, 1306695096, 1203670847, 3687114545],
    [
        2627072239, 1854254915, 2947313170, 4253914644, 2357179155, 3638894123, 1203670847,
        3030421965,
    ],
];

#[test]
fn seeded_output_is_pinned() {
    let digests = |rows| {
        Scheme::ALL.map(|scheme| {
            digest(plan(scheme, 9, None), if scheme == Scheme::LeaveOneOut { 9 } else { rows })
        })
    };
    assert_eq!([digests(20), digests(5000)], PINNED);
}

#[test]
fn threads_change_nothing() {
    let groups: Vec<u32> = (0..20_000).map(|row| row % 15_000).collect();
    let strata: Vec<u32> = groups.iter().map(|group| u32::from(group % 100 == 0)).collect();
    let pools =
        [1, 3].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    for scheme in Scheme::ALL.into_iter().filter(|&scheme| scheme != Scheme::LeaveOneOut) {
        let plain = plan(scheme, 20, None);
        for plan in [plain, Plan { groups: Some(&groups), strata: Some(&strata), ..plain }] {
            let [one, three] =
                pools.each_ref().map(|pool| pool.install(|| plan.draw(20_000).unwrap()));
            assert!(one == three, "{scheme}");
        }
    }
}

#[test]
fn nearby_seeds_have_distinct_descendants() {
    let children = (0..100).flat_map(|seed| (0..100).map(move |index| Seed(seed).child(index)));
    let family: HashSet<_> =
        children.flat_map(|child| [child, child.child(0), child.child(1)]).collect();
    assert_eq!(family.len(), 30_000);
}

#[test]
fn more_independent_bags_extend_fewer() {
    for scheme in [Scheme::Bootstrap, Scheme::Subsample, Scheme::Half, Scheme::Bayesian] {
        let [few, many] =
            [5, 50].map(|bags| crate::matrix(&plan(scheme, bags, None).draw(30).unwrap()));
        assert_eq!(few, many[..5]);
    }
}
