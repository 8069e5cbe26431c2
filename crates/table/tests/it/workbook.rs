use table::{Error, ReadOptions, Roles, Table};

use crate::support::*;

/// Saved by openpyxl: a sheet of notes, then a titled table from B3, then a second table.
const HARVEST: &[u8] = include_bytes!("harvest.xlsx");

fn sheet(name: &str) -> Result<Table, Error> {
    Table::from_bytes(HARVEST, &ReadOptions { sheet: Some(name.into()), ..Default::default() })
}

#[test]
fn a_workbook_reads_like_its_text() {
    let text = "plot,sown,share,wet,x,y\nA,2024-01-31,25%,TRUE,1.234,2\nB,2024-02-01 12:00,50%,FALSE,2.5,3.5\n\
                C,2024-02-02,12.5%,TRUE,NA,4\nD,2024-02-03,75%,TRUE,1e-20,1e150\n";
    assert_eq!(contents(&select(HARVEST, &Roles::new("y")).unwrap()), contents(&design(text)));
}

#[test]
fn sheets_are_chosen_by_name_or_number() {
    assert_eq!(sheet("other").unwrap().columns(), ["u", "y"]);
    assert_eq!(sheet("3").unwrap().columns(), ["u", "y"]);
    assert_refused(sheet("Plot"), &["\"Plot\"", "\"Notes\", \"Plots\", \"Other\""]);
    assert_refused(select(HARVEST, &Roles::new("u")), &["--sheet", "\"Other\""]);
}

#[test]
fn a_stored_number_is_never_thousands() {
    let text = |cell: &str| format!("<c t=\"str\"><v>{cell}</v></c>");
    let row = |x: &str, y: &str| format!("<row><c><v>{x}</v></c>{}</row>", text(y));
    let rows =
        format!("<row>{}{}</row>{}{}", text("x"), text("y"), row("1.234", "1,5"), row("7", "2,5"));
    assert_eq!(
        feature(&select(workbook(&rows, ""), &Roles::new("y")).unwrap(), 0).values(),
        [1.234, 7.0]
    );
}

#[test]
fn workbooks_that_would_fill_memory_are_refused() {
    let read = |rows: &str, strings: &str| select(workbook(rows, strings), &Roles::new("y"));
    let far = r#"<row><c r="A1"><v>1</v></c></row><row><c r="XFD1048576"><v>1</v></c></row>"#;
    assert_refused(read(far, ""), &["row 1048576", "column 16384", "stray"]);
    let long = format!("<si><t>{}</t></si>", "a".repeat(1_000_000));
    assert_refused(read(&r#"<row><c t="s"><v>0</v></c></row>"#.repeat(101), &long), &["unpacked"]);
    assert_refused(read("", &long.repeat(101)), &["unpacked"]);
}

#[test]
fn damaged_and_old_workbooks_are_named() {
    assert_refused(select(&HARVEST[..2000], &Roles::new("y")), &[".xlsx"]);
    assert_refused(
        select(*b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1", &Roles::new("y")),
        &["save it as .xlsx"],
    );
}

#[test]
fn a_merged_cell_holds_for_every_row_that_it_covers() {
    let cell = |text: &str| format!("<c t=\"str\"><v>{text}</v></c>");
    let row = |line: &str| format!("<row>{}</row>", line.split(',').map(cell).collect::<String>());
    let lines = ["Title,,", "g,x,y", ",,", "a,1,2", ",,3", ",hidden,5", "b,4,7", ",5,1", ",6,9"];
    let merged = ["A1:C1", "A2:A3", "B2:B3", "C2:C3", "A4:A6", "B4:B6", "A7:A8"];
    let file = merged_workbook(&lines.map(row).concat(), "", &merged);
    let text = "g,x,y\na,1,2\na,1,3\na,1,5\nb,4,7\nb,5,1\n,6,9\n";
    assert_eq!(contents(&select(file, &Roles::new("y")).unwrap()), contents(&design(text)));
}
