//! Each member's count, fitted value and leverage at a block of rows.

use std::ops::Range;

use ensemble::Tally;
use estimator::parallel::runs;
use faer::MatMut;
use numeric::Buffer;
use numeric::matrix::{BLOCK_ROWS, set_product};
use numeric::quadratic::{LowerTriangle, RowMatrix};
use numeric::vector::{self, vectorized};

use super::excess::Excess;
use super::members::Members;
use super::pairs::{self, Pairs};
use super::pooled;
use super::whitened::Whitened;
use crate::linear::block::Block;

/// Members are tallied this many at a time, so that their values stay in cache.
const TALLIED: usize = 16;

/// What all threads read.
pub(super) struct Shared<'a> {
    whitened: &'a Whitened<'a>,
    members: &'a Members<'a>,
    inverses: Option<Vec<LowerTriangle>>,
}

impl<'a> Shared<'a> {
    pub(super) fn new(whitened: &'a Whitened<'a>, members: &'a Members<'a>) -> Self {
        let rank = whitened.rank();
        let inverses =
            (rank > pairs::MOST_RANK).then(|| pooled::triangles(members.inverses(), rank));
        Self { whitened, members, inverses }
    }
}

/// One thread's work space. Each buffer holds a block's rows for one member after another.
pub(super) struct MemberValues<'a> {
    shared: &'a Shared<'a>,
    forms: Forms<'a>,
    columns: Block,
    buffers: [Buffer<f64>; 3],
}

/// The two ways to a member's quadratic forms. Skipping rows pays only where pairs do not fit.
enum Forms<'a> {
    AllRows(Pairs<'a>),
    PresentRows { inverses: &'a [LowerTriangle], block: RowMatrix, present: Excess },
}

impl<'a> MemberValues<'a> {
    pub(super) fn new(shared: &'a Shared<'a>) -> Self {
        let (whitened, rank) = (shared.whitened, shared.whitened.rank());
        let forms = match &shared.inverses {
            Some(inverses) => {
                let block = RowMatrix::zeros(BLOCK_ROWS.min(whitened.sample.rows()), rank + 1);
                Forms::PresentRows { inverses, block, present: Excess::default() }
            }
            None => Forms::AllRows(Pairs::new(whitened, rank)),
        };
        let buffers = [(); 3].map(|()| whitened.block_buffer(TALLIED));
        Self { shared, forms, columns: Block::new(), buffers }
    }

    pub(super) fn add_to(&mut self, tally: &mut Tally, rows: &Range<usize>) {
        let Self { shared: Shared { whitened, members, .. }, forms, columns, buffers } = self;
        let (model, features) = (whitened.fit.model(), whitened.sample.features());
        match forms {
            Forms::AllRows(pairs) => pairs.load(rows),
            Forms::PresentRows { block, .. } => {
                whitened.write(rows.clone(), block.as_mut().subrows_mut(0, rows.len()), columns);
            }
        }
        model.write_columns(features, rows.clone().into(), columns);
        let (plain, target) = (model.evaluate(features, rows.clone()), model.scaling.target);

        for bags in runs(members.bags.clone(), TALLIED) {
            let own = bags.start - members.bags.start..bags.end - members.bags.start;
            let [counts, fitted, leverage] =
                buffers.each_mut().map(|buffer| &mut buffer[..rows.len() * bags.len()]);
            whitened.write_counts(&bags, rows, counts);

            let out = MatMut::from_column_major_slice_mut(fitted, rows.len(), bags.len());
            columns.multiply(members.changes.get(.., own.clone()), out);
            vectorized(
                #[inline(always)]
                || {
                    for changes in fitted.chunks_exact_mut(rows.len()) {
                        changes.iter_mut().zip(&plain).for_each(|(f, p)| *f = target.undo(p + *f));
                    }
                },
            );

            match forms {
                Forms::AllRows(pairs) => {
                    let out = MatMut::from_column_major_slice_mut(leverage, rows.len(), bags.len());
                    set_product(out, pairs.products(), members.inverses().get(.., own));
                    vectorized(
                        #[inline(always)]
                        || vector::multiply(leverage, counts),
                    );
                }
                Forms::PresentRows { inverses, block, present } => {
                    leverage.fill(0.0);
                    let outputs = leverage.chunks_exact_mut(rows.len()).zip(&inverses[own.clone()]);
                    for (member, (out, inverse)) in whitened.counts(&bags).zip(outputs) {
                        present.list(0, member, rows);
                        present.add_leverages(block, 0, inverse, out);
                    }
                }
            }

            let by_member = counts.chunks(rows.len()).zip(leverage.chunks_mut(rows.len()));
            for (bag, (counts, leverage)) in bags.clone().zip(by_member) {
                members.add_level_leverages(bag..bag + 1, rows, counts, leverage);
            }

            for (&bag, refit) in members.refits.range(bags.clone()) {
                let cells = (bag - bags.start) * rows.len()..(bag - bags.start + 1) * rows.len();
                fitted[cells.clone()]
                    .copy_from_slice(&refit.model.predict_at(features, rows.clone()));
                leverage[cells].copy_from_slice(&whitened.refit_leverages(
                    bag,
                    refit,
                    rows.clone(),
                ));
            }
            tally.add(counts, fitted, leverage);
        }
    }
}
