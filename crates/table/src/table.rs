use std::fmt;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;
use std::sync::OnceLock;

use crate::decimal::Convention;
use crate::dialect::{self, Dialect};
use crate::head::{self, Line};
use crate::header::{self, Header};
use crate::limits::{self, MAX_COLUMNS};
use crate::names::Names;
use crate::number::Mark;
use crate::quoted::{Quoted, QuotedList};
use crate::records::{count_line_ends, next_line};
use crate::stream::{Excerpt, Stream};
use crate::{Assumption, Error, Warning, decode, footer, sheet};

/// Overrides for what is otherwise inferred from the file.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ReadOptions {
    /// What separates cells: a tab or an ASCII punctuation mark, or a space for any run of blanks.
    pub delimiter: Option<char>,
    /// The decimal mark, `.` or `,`, of columns in which every number could be read either way.
    pub decimal: Option<char>,
    /// A label of the WHATWG Encoding Standard, such as `latin1`. A byte-order mark overrides it.
    pub encoding: Option<String>,
    /// A worksheet's name, or its number from 1.
    pub sheet: Option<String>,
}

impl ReadOptions {
    fn dialect(&self) -> Result<Option<Dialect>, Error> {
        match self.delimiter {
            None => Ok(None),
            Some(symbol) if dialect::is_delimiter(symbol) => Ok(Some(Dialect::new(symbol as u8))),
            Some(other) => {
                Err(invalid("--delimiter", other, "a tab, a space or a punctuation mark"))
            }
        }
    }

    fn mark(&self) -> Result<Option<Mark>, Error> {
        match self.decimal {
            None => Ok(None),
            Some('.') => Ok(Some(Mark::Point)),
            Some(',') => Ok(Some(Mark::Comma)),
            Some(other) => Err(invalid("--decimal", other, "a point or a comma")),
        }
    }
}

fn invalid(option: &'static str, value: char, requirement: &'static str) -> Error {
    Error::InvalidOption { option, value: value.to_string(), requirement }
}

/// A file's text, with its dialect and header worked out.
///
/// Only the first and last lines have been looked at; [`select`](Self::select) parses the columns
/// that it needs. A large file of regular rows stays on disk until then. Any other is held in
/// memory, so drop the table once it has been selected from.
pub struct Table {
    pub(crate) text: Vec<u8>,
    /// Where the data rows are in `text`.
    pub(crate) body: Range<usize>,
    pub(crate) delimiter: u8,
    pub(crate) names: Names,
    /// The first data rows.
    pub(crate) head: Vec<Line>,
    pub(crate) convention: Convention,
    assumptions: Vec<Assumption>,
    pub(crate) warnings: Vec<Warning>,
    /// Present if `text` is only an excerpt.
    on_disk: Option<OnDisk>,
}

/// A large file that has not been read whole, or not at first.
struct OnDisk {
    stream: Stream,
    options: ReadOptions,
    whole: OnceLock<Box<Table>>,
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Table").field("columns", &self.columns()).finish_non_exhaustive()
    }
}

impl Table {
    /// Opens delimited text or an `.xlsx` workbook. The content decides which, not the extension.
    ///
    /// # Errors
    /// If the file cannot be read, and as [`from_bytes`](Self::from_bytes).
    pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self, Error> {
        match Self::from_excerpt(path.as_ref(), options) {
            Some(table) => Ok(table),
            None => Self::from_bytes(decode::read_file(path.as_ref())?, options),
        }
    }

    /// Reads a stream, such as standard input, to its end.
    ///
    /// # Errors
    /// If the stream fails, and as [`from_bytes`](Self::from_bytes).
    pub fn from_reader(reader: impl Read, options: &ReadOptions) -> Result<Self, Error> {
        Self::from_bytes(decode::read_all(reader, 0, "the input")?, options)
    }

    /// Takes the contents of a file.
    ///
    /// # Errors
    /// If they are neither text nor a workbook, have no header or no rows, or exceed the
    /// [`limits`]; or if an option is invalid.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>, options: &ReadOptions) -> Result<Self, Error> {
        let bytes = bytes.into();
        decode::check_size(bytes.len() as u64)?;
        let (chosen, mark) = (options.dialect()?, options.mark()?);
        let (mut table, unused) = if sheet::is_workbook(&bytes) {
            let (text, sheet) = sheet::read(&bytes, options.sheet.as_deref())?;
            let unused =
                chosen.map(|_| "--delimiter").or(options.encoding.as_ref().map(|_| "--encoding"));
            (Self::lay_out(text, b',', vec![sheet], mark)?, unused)
        } else {
            let (mut text, encoding) = decode::decode(bytes, options.encoding.as_deref())?;
            let declared = dialect::take_declaration(&mut text).map(Dialect::new);
            let dialect = chosen.or(declared).unwrap_or_else(|| dialect::sniff(&text));
            dialect.tidy(&mut text);
            let mut assumptions = vec![Assumption::Delimiter(dialect.symbol())];
            if encoding != encoding_rs::UTF_8 {
                assumptions.push(Assumption::Encoding(encoding.name()));
            }
            let mut table = Self::lay_out(text, dialect.delimiter(), assumptions, mark)?;
            table.convention.delimiter = Some(dialect.symbol());
            if table.columns().len() == 1 {
                table.assumptions.remove(0);
            }
            (table, options.sheet.as_ref().map(|_| "--sheet"))
        };
        table.warnings.extend(unused.map(|option| Warning::UnusedOption { option }));
        Ok(table)
    }

    /// The column names. An empty one is called `column 3`, and a repeated one `x#1`, `x#2`.
    pub fn columns(&self) -> &[String] {
        self.names.all()
    }

    /// A large file's table, unless its text has to be rewritten or is refused.
    fn from_excerpt(path: &Path, options: &ReadOptions) -> Option<Self> {
        let (excerpt, text) = Excerpt::read(path)?;
        let table = Self::from_bytes(text, options).ok()?;
        let is_verbatim = table.convention.delimiter != Some(' ')
            && !table.assumptions.iter().any(|assumed| matches!(assumed, Assumption::Encoding(_)));
        let stream = is_verbatim
            .then(|| excerpt.stream(&table.text, &table.body, table.columns().len()))??;
        let on_disk = OnDisk { stream, options: options.clone(), whole: OnceLock::new() };
        Some(Self { on_disk: Some(on_disk), ..table })
    }

    /// The rows on disk, unless they are known to be irregular.
    pub(crate) fn stream(&self) -> Option<&Stream> {
        self.on_disk.as_ref().filter(|disk| disk.whole.get().is_none()).map(|disk| &disk.stream)
    }

    /// The table with all its text, if this one has only an excerpt.
    pub(crate) fn read_whole(&self) -> Result<Option<&Self>, Error> {
        let Some(OnDisk { stream, options, whole }) = &self.on_disk else { return Ok(None) };
        if whole.get().is_none() {
            let table = Self::from_bytes(decode::read_file(&stream.path)?, options)?;
            if table.columns().len() != self.columns().len() {
                let cause = io::Error::other("it changed while it was being read");
                return Err(Error::Io { name: stream.path.display().to_string(), cause });
            }
            whole.get_or_init(|| Box::new(table));
        }
        Ok(whole.get().map(Box::as_ref))
    }

    /// What was inferred from as much of the file as has been read.
    pub(crate) fn assumptions(&self) -> &[Assumption] {
        let whole = self.on_disk.as_ref().and_then(|disk| disk.whole.get());
        whole.map_or(&self.assumptions, |whole| &whole.assumptions)
    }

    /// Separates the header and the data rows from what surrounds them.
    fn lay_out(
        text: Vec<u8>,
        delimiter: u8,
        mut assumptions: Vec<Assumption>,
        chosen: Option<Mark>,
    ) -> Result<Self, Error> {
        let mut lines = head::lines(&text[..head::length(&text)], delimiter);
        let header = header::find(&mut lines, delimiter).ok_or(Error::Empty)?;
        let mut rows = lines.split_off(header.index + 1);
        let line = &lines[header.index];
        let names = read_names(&text, line, &rows, &header, assumptions.first())?;
        let width = names.all().len();

        let mut warnings = Vec::new();
        let mut start = next_line(&text, line.place.end);
        if rows.split_first().is_some_and(|(first, rest)| header::is_units(first, rest)) {
            let units = rows.remove(0);
            start = next_line(&text, units.place.end);
            warnings.push(Warning::UnitsRow { text: units.raw(&text) });
        }
        let footer = footer::find(&text, start, delimiter, &rows, width);
        if footer.start <= start {
            return Err(Error::NoRows);
        }
        rows.retain(|row| row.place.start < footer.start);
        warnings.extend(footer.totals.into_iter().map(|text| Warning::TotalsRow { text }));
        assumptions.extend((header.index > 0).then_some(Assumption::TitleLines(header.index)));
        assumptions.extend((footer.notes > 0).then_some(Assumption::FooterLines(footer.notes)));

        let convention = Convention { chosen, proofs: head::proofs(&rows, width), delimiter: None };
        let body = start..footer.start;
        Ok(Self {
            text,
            body,
            delimiter,
            names,
            head: rows,
            convention,
            assumptions,
            warnings,
            on_disk: None,
        })
    }
}

fn read_names(
    text: &[u8],
    line: &Line,
    rows: &[Line],
    header: &Header,
    origin: Option<&Assumption>,
) -> Result<Names, Error> {
    let is_binary = |c: char| c.is_control() && !c.is_whitespace() && c != '\x1b';
    if line.cells.iter().any(|name| name.contains(is_binary))
        || text[line.place.clone()].contains(&0)
    {
        return Err(Error::NotText);
    }
    limits::check(
        line.len() as u64,
        MAX_COLUMNS,
        "columns",
        "save only the columns that you need",
    )?;
    let number = count_line_ends(&text[..line.place.start]) + 1;
    if !header.omits_first && header::is_data(line, rows) {
        return Err(Error::NoHeader { line: number });
    }
    let place = match origin {
        Some(Assumption::Sheet { name, others }) if !others.is_empty() => {
            format!("--sheet can choose {}, and sheet {}", QuotedList(others), Quoted(name))
        }
        _ => format!("the header on line {number}"),
    };
    Ok(Names::new(header.omits_first.then_some("").into_iter().chain(line.cells.iter()), place))
}
