//! Verdicts on the classic data sets, against robustbase 0.95's `ltsReg`.

use leverage::{Seed, Verdict};

use crate::simulate::dataset;
use crate::verdicts::judge;

fn columns(name: &str) -> Vec<Vec<f64>> {
    let mut sets = include_str!("../data/robustbase.txt").split("\n\n");
    let lines = sets.find(|set| set.lines().next() == Some(name)).unwrap().lines().skip(1);
    lines.map(|line| line.split(' ').map(|x| x.parse().unwrap()).collect()).collect()
}

/// Each set's rows whose `ltsReg` residual is beyond 6 of its scale, then those from 2.5 to 6
/// (and 14 of telef, which its source says is wrong in part).
/// `ltsReg` cuts at 2.5 with no regard to false alarms, so only the first must be called bad.
const FLAGGED: [(&str, &[usize], &[usize]); 12] = [
    ("hbk", &[1, 2, 3, 4, 5, 6, 7, 8, 9, 10], &[]),
    ("starsCYG", &[11, 20, 30, 34], &[7]),
    ("telef", &[15, 16, 17, 18, 19, 20, 21], &[14]),
    ("log(Animals2)", &[6, 16, 26], &[14]),
    ("aircraft", &[22], &[16]),
    ("salinity", &[16], &[5, 23, 24]),
    ("kootenay", &[4], &[]),
    ("pension", &[18], &[15]),
    ("wood", &[4, 6, 8, 19], &[]),
    ("education", &[], &[50]),
    ("pilot", &[], &[]),
    ("lactic", &[], &[]),
];

#[test]
fn the_clear_cases_agree() {
    let mut disagreements = Vec::new();
    for ((name, clear, borderline), seed) in
        FLAGGED.into_iter().flat_map(|set| [(set, 1), (set, 2)])
    {
        let verdicts = judge(&dataset(&columns(name)), Seed(seed));
        let bad: Vec<usize> = verdicts.bad_rows().iter().map(|row| row + 1).collect();
        if !bad.iter().filter(|row| !borderline.contains(row)).eq(clear) {
            disagreements.push(format!("{name}: {bad:?}"));
        }
    }
    assert!(disagreements.is_empty(), "{disagreements:?}");
}

#[test]
fn hbk_has_ten_bad_leverage_rows_and_four_good_ones() {
    // The fit through the ten bad rows is a close second, so a weak search fails on some seeds.
    for seed in (0..8).map(Seed) {
        let verdicts = judge(&dataset(&columns("hbk")), seed);
        assert_eq!(verdicts.rows[..10], [Verdict::BadLeverage; 10]);
        assert_eq!(verdicts.rows[10..14], [Verdict::GoodLeverage; 4]);
        assert!(verdicts.bad_rows_stand_apart());
    }
}
