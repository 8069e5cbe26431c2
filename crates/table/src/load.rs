//! Reads some columns of a table, going over the rows again where the first lines misled.

use crate::column::{Cells, Numbers};
use crate::decimal::{Convention, Proofs};
use crate::head::Profile;
use crate::number::Mark;
use crate::rows::BlankRows;
use crate::scan::{Scanned, scan};
use crate::texts::Texts;
use crate::{Error, Table};

/// What a column is read as.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Want {
    /// Numbers, if it has no word; otherwise text.
    Either,
    /// Numbers, with the decimal mark of a training file in the same dialect, if there is one.
    Numbers(Option<Mark>),
    Text,
}

/// The number of rows, and the cells of each of the `wanted` columns with their marks settled.
pub(crate) fn load(
    table: &Table,
    wanted: &[(usize, Want)],
    blank_rows: BlankRows,
) -> Result<(usize, Vec<Cells>), Error> {
    let start = |&(column, want): &(usize, Want)| {
        let has_words = || Profile::of(&table.head, column).words > 0;
        if want == Want::Text || want == Want::Either && has_words() {
            (column, Cells::Text(Texts::default()))
        } else {
            (column, Cells::Numbers(Numbers::new(table.convention.likely())))
        }
    };
    let Scanned { rows, mut columns } =
        scan(table, &wanted.iter().map(start).collect::<Vec<_>>(), blank_rows)?;

    let proofs = columns.iter().map(|cells| match cells {
        Cells::Numbers(numbers) if numbers.first_word.is_none() => numbers.forms.proofs(),
        _ => Proofs::default(),
    });
    let proofs = proofs.fold(table.convention.proofs, Proofs::union);
    let convention = Convention { proofs, ..table.convention };
    let (mut positions, mut again) = (Vec::new(), Vec::new());
    for (position, (cells, &(column, want))) in columns.iter_mut().zip(wanted).enumerate() {
        let Cells::Numbers(numbers) = cells else { continue };
        if let Some(empty) = review(numbers, &table.columns()[column], want, &convention)? {
            *cells = empty.clone();
            positions.push(position);
            again.push((column, empty));
        }
    }
    if !again.is_empty() {
        for (position, cells) in positions.into_iter().zip(scan(table, &again, blank_rows)?.columns)
        {
            columns[position] = cells;
        }
    }
    Ok((rows, columns))
}

/// Settles the decimal mark. Gives what to read the column into, if it has to be read again.
fn review(
    numbers: &mut Numbers,
    name: &str,
    want: Want,
    convention: &Convention,
) -> Result<Option<Cells>, Error> {
    match (&numbers.first_word, want) {
        (Some(_), Want::Either) => return Ok(Some(Cells::Text(Texts::default()))),
        (Some(word), _) => return Err(Error::NotANumber(word.cell(name))),
        (None, _) => numbers.forms.check(name)?,
    }
    let trained = if let Want::Numbers(mark) = want { mark } else { None };
    match (convention.settle(&numbers.forms, trained), numbers.forms.ambiguous()) {
        (None, Some(doubtful)) => Err(Error::AmbiguousNumber(doubtful.cell(name))),
        (Some(mark), Some(_)) if mark != numbers.mark => {
            Ok(Some(Cells::Numbers(Numbers::new(mark))))
        }
        (mark, _) => {
            numbers.mark = mark.unwrap_or(numbers.mark);
            Ok(None)
        }
    }
}
