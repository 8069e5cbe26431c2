//! Settles a column's decimal mark from the whole column, then from the rest of the file.

use crate::error::{Cell, Error};
use crate::number::{Evidence, Form, Mark};

/// The first cell of a column that is written in some way.
#[derive(Debug, Clone)]
pub(crate) struct Witness {
    pub index: usize,
    pub text: String,
}

impl Witness {
    pub(crate) fn cell(&self, column: &str) -> Cell {
        Cell::new(self.index, column, &self.text)
    }
}

/// The ways in which a column's numbers are written, in order of first appearance.
#[derive(Debug, Clone, Default)]
pub(crate) struct Forms(Vec<(Form, Witness)>);

impl Forms {
    pub(crate) fn record(&mut self, form: Form, index: usize, text: &str) {
        if self.first(|seen| *seen == form).is_none() {
            self.0.push((form, Witness { index, text: text.to_owned() }));
        }
    }

    /// Adds the forms of the rows from `offset` on.
    pub(crate) fn append(&mut self, later: &Self, offset: usize) {
        for (form, witness) in &later.0 {
            self.record(*form, offset + witness.index, &witness.text);
        }
    }

    pub(crate) fn first(&self, matches: impl Fn(&Form) -> bool) -> Option<&Witness> {
        self.0.iter().find(|(form, _)| matches(form)).map(|(_, witness)| witness)
    }

    fn showing(&self, evidence: Evidence) -> Option<&Witness> {
        self.first(|form| form.evidence == evidence)
    }

    pub(crate) fn ambiguous(&self) -> Option<&Witness> {
        self.first(|form| matches!(form.evidence, Evidence::Ambiguous(_)))
    }

    pub(crate) fn is_percent(&self) -> bool {
        self.first(|form| form.unit == Some("%")).is_some()
    }

    pub(crate) fn proofs(&self) -> Proofs {
        let proves = |mark| self.showing(Evidence::Proves(mark)).is_some();
        Proofs { point: proves(Mark::Point), comma: proves(Mark::Comma) }
    }

    /// Refuses two decimal marks, two currencies, or percentages among plain numbers.
    pub(crate) fn check(&self, column: &str) -> Result<(), Error> {
        for (position, (later, witness)) in self.0.iter().enumerate() {
            for (earlier, other) in &self.0[..position] {
                let what = match (earlier.evidence, later.evidence, earlier.unit, later.unit) {
                    (Evidence::Proves(a), Evidence::Proves(b), ..) if a != b => "decimal mark",
                    (.., Some(a), Some(b)) if a != b => "unit",
                    (.., Some("%"), None) | (.., None, Some("%")) => "unit",
                    _ => continue,
                };
                let (other_row, other) = (other.index + 1, other.text.clone());
                return Err(Error::MixedNumbers {
                    cell: witness.cell(column),
                    other_row,
                    other,
                    what,
                });
            }
        }
        Ok(())
    }
}

/// Which decimal marks some numbers have proved.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Proofs {
    point: bool,
    comma: bool,
}

impl Proofs {
    pub(crate) fn union(self, other: Self) -> Self {
        Self { point: self.point || other.point, comma: self.comma || other.comma }
    }

    pub(crate) fn unanimous(self) -> Option<Mark> {
        (self.point != self.comma).then_some(if self.point { Mark::Point } else { Mark::Comma })
    }
}

/// What a file says about the decimal mark of a column that does not prove its own.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Convention {
    pub chosen: Option<Mark>,
    pub proofs: Proofs,
    pub delimiter: Option<char>,
}

impl Convention {
    /// The mark to try first.
    pub(crate) fn likely(&self) -> Mark {
        let usual = if self.delimiter == Some(';') { Mark::Comma } else { Mark::Point };
        self.chosen.or(self.proofs.unanimous()).unwrap_or(usual)
    }

    /// The decimal mark of a column, unless it is in doubt and matters.
    ///
    /// The mark that the column had in training settles a doubt, or raises one about a mere guess.
    pub(crate) fn settle(&self, forms: &Forms, trained: Option<Mark>) -> Option<Mark> {
        if let Some(mark) = forms.proofs().unanimous().or(self.chosen) {
            return Some(mark);
        }
        match (self.infer(forms), trained) {
            (Some(guess), Some(trained))
                if guess != trained && self.proofs.unanimous().is_none() =>
            {
                None
            }
            (inferred, _) => inferred.or(trained),
        }
    }

    fn infer(&self, forms: &Forms) -> Option<Mark> {
        let has = |mark| forms.showing(Evidence::Ambiguous(mark)).is_some();
        let (points, commas) = (has(Mark::Point), has(Mark::Comma));
        match (self.delimiter, self.proofs.point, self.proofs.comma) {
            _ if !points && !commas => Some(self.likely()),
            (_, true, true) => None,
            // One quoted "1,2" elsewhere is too little to make thousands of 1.234 between commas.
            (Some(','), false, true) if !commas => None,
            (_, true, false) | (_, false, true) => self.proofs.unanimous(),
            (Some(','), ..) => Some(Mark::Point),
            (Some(';'), ..) => commas.then_some(Mark::Comma),
            _ => (!commas).then_some(Mark::Point),
        }
    }
}
