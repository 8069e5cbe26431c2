use table::ResampleFile;

use crate::support::assert_refused;

#[test]
fn counts_are_read_line_by_line() {
    let file = ResampleFile::from_bytes("\u{feff}\n1,0, 12\r\n\r\n0.5,2e0,0,\n").unwrap();
    assert_eq!((file.width, file.bags()), (3, 2));
    assert_eq!(file.values, [1.0, 0.0, 12.0, 0.5, 2.0, 0.0]);
}

#[test]
fn errors_name_the_line() {
    assert_refused(ResampleFile::from_bytes("1,2\n\n1,2,3\n"), &["line 3", "3 counts", "2"]);
    for count in ["-1", "NaN", "inf", "x", ""] {
        let file = format!("1,2,3\n1,{count},3\n");
        assert_refused(ResampleFile::from_bytes(file), &["line 2", "position 2", count]);
    }
    assert_refused(ResampleFile::from_bytes("\n"), &["empty"]);
}

#[test]
fn a_large_file_keeps_its_order_and_line_numbers() {
    let text: String = (0..100_000).map(|line| format!("{line},1,0\n")).collect();
    let file = ResampleFile::from_bytes(text.as_str()).unwrap();
    assert!(file.values.chunks(3).map(|counts| counts[0]).eq((0..100_000).map(f64::from)));
    assert_refused(ResampleFile::from_bytes(text + "1,1\n"), &["line 100001"]);
}
