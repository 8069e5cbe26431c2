use smoothers::{Dataset, Linear, LinearOptions};

/// The fewest correct digits among the coefficients of each of NIST's sets.
fn correct_digits() -> Vec<(&'static str, f64)> {
    let numbers = |line: &str| line.split(' ').map(|x| x.parse().unwrap()).collect::<Vec<f64>>();
    let digits = |set: &'static str| {
        let lines: Vec<&str> = set.lines().collect();
        let [name, degree, intercept] = lines[0].split(' ').collect::<Vec<_>>()[..] else {
            panic!()
        };
        let columns: Vec<Vec<f64>> = lines[3..].iter().map(|line| numbers(line)).collect();
        let data = Dataset::from_columns(&columns, &numbers(lines[2])).unwrap();
        let (degree, intercept) = (degree.parse().unwrap(), intercept.parse().unwrap());
        let model = Linear::new(&data, LinearOptions { intercept, degree, ..Default::default() });
        let found = model.unwrap().solve(data.sample()).unwrap().model().coefficients();
        let errors = found.iter().zip(numbers(lines[1])).map(|(b, exact)| (b / exact - 1.0).abs());
        (name, -errors.fold(1e-15, f64::max).log10())
    };
    include_str!("../data/nist.txt").split("\n\n").skip(1).map(digits).collect()
}

#[test]
fn coefficients_match_the_certified_values() {
    let sets = correct_digits();
    assert_eq!(sets.len(), 11);
    // Wampler's intercepts are a millionth of the response, so its rounding costs them six digits.
    let wanted = |name: &str| if name.starts_with("Wampler") { 8.0 } else { 12.0 };
    assert!(sets.iter().all(|&(name, digits)| digits >= wanted(name)), "{sets:.1?}");
}
