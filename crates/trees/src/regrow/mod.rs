//! What a regression tree would predict at a row after an edit of that row, without refitting.
//!
//! Only the nodes on the row's path matter. Each holds some rows of the unedited sample, and the
//! edit. So edits descend together: a node finds the best split under each of its edits, and sends
//! those that reach the same rows to one child. Few edits move a split, so the children are few.

mod cuts;
mod factor;
mod trial;

use std::collections::BTreeMap;
use std::rc::Rc;

use estimator::{Change, Edit, Error, Reaction, Sample, parallel};

use self::cuts::Cuts;
use self::trial::Trial;
use crate::model::TreeModel;
use crate::node::Node;
use crate::split::{Rule, Side, Split};
use crate::splitter::{split_numbers, split_squares};
use crate::squares::{Mean, Squares};

/// A rough cost of following one edit through one feature, in nanoseconds.
const EDIT_COST: usize = 500;
/// With more rows than this for each edit, finding the unedited split first does not pay.
const ROWS_PER_EDIT: usize = 8;

pub(crate) fn react(
    sample: Sample<'_>,
    root: &Node<'_>,
    edits: &[Edit],
) -> Result<Vec<Reaction>, Error> {
    let present: Vec<usize> =
        (0..edits.len()).filter(|&edit| sample.loss_weight(edits[edit].row) > 0.0).collect();
    if root.rows.len() == 1 && present.iter().any(|&edit| edits[edit].change == Change::Delete) {
        return Err(Error::NoRows);
    }

    let (mut means, mut shares) = (Vec::new(), vec![0.0; sample.rows()]);
    let model = TreeModel::grow(sample, root.clone(), |leaf| {
        let (squares, mean) = Squares::new(&leaf.rows, |row| row.response);
        means.push(mean);
        for (row, mass) in leaf.rows.iter().zip(&squares.masses) {
            shares[row.index] = mass.weight / squares.weight;
        }
    });
    let leaves = model.locate(sample.features());
    let fitted = |edit: &Edit| means[leaves[edit.row] as usize];
    let unmoved = |edit: &Edit| Reaction::new(fitted(edit).value(), 0.0, Some(shares[edit.row]));
    let mut reactions: Vec<Reaction> = edits.iter().map(unmoved).collect();

    let mut first = Descent::new(edits);
    let cost = present.len() * root.columns.len() * EDIT_COST / 2;
    let branches = first.step(root, present);
    let rest = parallel::map(branches, cost, |branch| Descent::new(edits).finish(root, branch));
    for (edit, mean) in rest.into_iter().flatten().chain(first.answers) {
        reactions[edit].shift = mean.minus(fitted(&edits[edit]));
    }
    Ok(reactions)
}

/// A child of a node, and the indices of the edits whose rows go there.
type Branch = ((Split, Side), Vec<usize>);

struct Descent<'a> {
    edits: &'a [Edit],
    /// The index of each edit that has reached its leaf, and the leaf's mean.
    answers: Vec<(usize, Mean)>,
    cuts: Cuts,
}

impl<'a> Descent<'a> {
    fn new(edits: &'a [Edit]) -> Self {
        Self { edits, answers: Vec::new(), cuts: Cuts::default() }
    }

    /// Takes the edits of one branch of `root` down to their leaves.
    fn finish(mut self, root: &Node<'_>, ((split, side), batch): Branch) -> Vec<(usize, Mean)> {
        let mut next = Some((root.child(&split, side), batch));
        let mut pending = Vec::new();
        while let Some((node, batch)) = next {
            let mut branches = self.step(&node, batch);
            // With its largest branch last, a node waits only for branches that hold half its edits
            // or fewer. So few nodes are kept at once, however deep the tree.
            branches.sort_by_key(|(_, batch)| std::cmp::Reverse(batch.len()));
            let node = Rc::new(node);
            pending.extend(branches.into_iter().map(|branch| (Rc::clone(&node), branch)));
            next = pending
                .pop()
                .map(|(node, ((split, side), batch))| (node.child(&split, side), batch));
        }
        self.answers
    }

    /// Answers the edits of `batch` that end in `node`, and sorts the others into its children.
    fn step(&mut self, node: &Node<'_>, batch: Vec<usize>) -> Vec<Branch> {
        if let [edit] = batch[..] {
            self.regrow_alone(edit, node);
            return Vec::new();
        }
        let (squares, mean) = Squares::new(&node.rows, |row| row.response);
        let is_pure = node.is_pure();
        let mut trials = Vec::with_capacity(batch.len());
        for edit in batch {
            let Edit { row, change } = self.edits[edit];
            let position = node.position(row);
            let is_idle = change == Change::Replace(node.rows[position].response);
            if is_pure && (is_idle || change == Change::Delete) {
                self.answers.push((edit, mean));
            } else if let Some(trial) = Trial::new(edit, position, change, node, &squares, mean) {
                trials.push(trial);
            } else {
                self.regrow_alone(edit, node);
            }
        }

        let mut branches = BTreeMap::<_, Vec<usize>>::new();
        if node.may_split() && !trials.is_empty() {
            node.limits.try_features(node.columns.len(), node.seed, |features| {
                self.offer_splits(node, &squares, features, &mut trials);
                trials.retain_mut(|trial| {
                    if trial.is_fragile {
                        self.regrow_alone(trial.edit, node);
                        return false;
                    }
                    let Some(split) = trial.take_winner() else { return true };
                    let child = child_of(node, split, trial, self.edits[trial.edit].row);
                    branches.entry(child).or_default().push(trial.edit);
                    false
                });
                trials.is_empty().then_some(())
            });
        }
        self.answers.extend(trials.iter().map(|trial| (trial.edit, mean.after(trial.change))));
        branches.into_iter().collect()
    }

    /// Offers each trial the splits of `features` that could win under its edit.
    fn offer_splits(
        &mut self,
        node: &Node<'_>,
        squares: &Squares,
        features: &[usize],
        trials: &mut [Trial],
    ) {
        // The unedited winner goes first: it sets a floor that rules out most other features.
        let is_crowded = features.len() > 1 && trials.len() * ROWS_PER_EDIT > node.rows.len();
        let favorite = is_crowded.then(|| split_squares(node, squares));
        let favorite =
            favorite.flatten().map(|split| split.feature).filter(|f| features.contains(f));
        let others = features.iter().copied().filter(|&feature| Some(feature) != favorite);
        for feature in favorite.into_iter().chain(others) {
            if node.columns[feature].levels().is_some() {
                factor::offer_groupings(node, squares, feature, trials);
            } else {
                self.cuts.offer(node, squares, feature, trials);
            }
        }
    }

    /// Makes one edit in `node`, and follows its row by plain splits.
    fn regrow_alone(&mut self, edit: usize, node: &Node<'_>) {
        let Edit { row, change } = self.edits[edit];
        let mut node = node.edited(node.position(row), change);
        while let Some(split) = split_numbers(&node) {
            node = node.child(&split, node.side(&split, row));
        }
        self.answers.push((edit, Mean::of(&node.rows)));
    }
}

/// The child of the unedited `node` that holds the edited row and its companions under `split`.
fn child_of(node: &Node<'_>, split: Split, trial: &Trial, row: usize) -> (Split, Side) {
    if let (Rule::Cut(cut), true) = (&split.rule, trial.is_deletion()) {
        let feature = split.feature;
        let is_edited = |&place: &usize| node.order(feature)[place].position() == trial.position;
        if let Some(place) = [cut - 1, *cut].into_iter().find(is_edited) {
            // The threshold now lies between the row's neighbors, on either side of the row.
            let threshold = node.threshold(feature, place - 1, place + 1);
            let goes_left = node.columns[feature].values()[row] <= threshold;
            let rule = Rule::Cut(place + usize::from(goes_left));
            return (Split { feature, rule }, Side::left_if(goes_left));
        }
    }
    let side = node.side(&split, row);
    (split, side)
}
