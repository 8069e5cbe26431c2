//! Searches that the members of a bag make once between them.
//!
//! Members are asked one at a time, about the same rows. The first to be asked searches all the
//! training rows, deep enough for nearly any resample, and leaves the lists here for the others.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use estimator::{Error, Features, parallel};

use super::index::{self, Index};
use super::nearest::{Goal, Neighbor};
use super::search::{self, Queries};

/// Older searches are forgotten once there are this many, or they hold this many bytes.
const MOST_SEARCHES: usize = 256;
const MOST_BYTES: usize = 32 << 20;
/// A list that proves too short for some member is redone this many times deeper.
const DEEPER: usize = 8;
/// A tie that overshoots the depth by more sites than this is not stored.
const LONGEST_TIE: usize = 1024;

/// The points that a search is for.
#[derive(Debug, Clone)]
pub(super) enum Subject<'a> {
    New(Cow<'a, Features>),
    TrainingRows(Vec<usize>),
}

impl Subject<'_> {
    fn into_owned(self) -> Subject<'static> {
        match self {
            Self::New(features) => Subject::New(Cow::Owned(features.into_owned())),
            Self::TrainingRows(rows) => Subject::TrainingRows(rows),
        }
    }

    fn is(&self, other: &Subject<'_>) -> bool {
        match (self, other) {
            (Self::New(a), Subject::New(b)) => index::are_clones(a, b),
            (Self::TrainingRows(a), Subject::TrainingRows(b)) => a == b,
            _ => false,
        }
    }
}

/// An index with its latest searches. They only save time: no result depends on them.
#[derive(Debug)]
pub(super) struct SharedIndex {
    pub(super) index: Index,
    recent: Mutex<VecDeque<Arc<Search>>>,
}

impl SharedIndex {
    pub(super) fn new(index: Index) -> Arc<Self> {
        Arc::new(Self { index, recent: Mutex::default() })
    }

    /// The search for `subject`. If it is new, it goes `depth` rows deep.
    pub(super) fn search(&self, subject: Subject<'_>, depth: usize) -> Result<Arc<Search>, Error> {
        let search = self.find_or_add(subject, depth)?;
        // Whoever asks meanwhile takes the next chunk, and does not wait for the same one.
        let unclaimed = search.chunks.len().saturating_sub(search.claimed.load(Ordering::Relaxed));
        parallel::map(vec![(); unclaimed], search.queries.chunk_cost, |()| {
            let chunk = search.claimed.fetch_add(1, Ordering::Relaxed);
            if chunk < search.chunks.len() {
                search.lists(&self.index, chunk);
            }
        });
        Ok(search)
    }

    fn find_or_add(&self, subject: Subject<'_>, depth: usize) -> Result<Arc<Search>, Error> {
        let mut recent = self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        let found = recent.iter().position(|search| search.subject.is(&subject));
        let search = match found.and_then(|at| recent.remove(at)) {
            Some(search) => search,
            None => Arc::new(Search::new(&self.index, subject, depth)?),
        };
        recent.push_front(Arc::clone(&search));
        let (mut searches, mut bytes) = (0, 0);
        recent.retain(|search| {
            let has_room = searches < MOST_SEARCHES && bytes < MOST_BYTES;
            (searches, bytes) = (searches + 1, bytes + search.bytes);
            has_room || Arc::strong_count(search) > 1
        });
        Ok(search)
    }
}

/// The neighbors of some points among all training rows.
#[derive(Debug)]
pub(super) struct Search {
    subject: Subject<'static>,
    depth: usize,
    bytes: usize,
    pub(super) queries: Queries,
    chunks: Vec<OnceLock<Vec<Lists>>>,
    claimed: AtomicUsize,
}

/// The neighbors of one query.
#[derive(Debug)]
pub(super) struct Lists {
    pub(super) near: Box<[Neighbor]>,
    /// The places of the nearest rows, up to the first that ties with another.
    pub(super) untied: Box<[u32]>,
    far: OnceLock<Box<[Neighbor]>>,
}

impl Search {
    fn new(index: &Index, subject: Subject<'_>, depth: usize) -> Result<Self, Error> {
        let subject = subject.into_owned();
        let features = match &subject {
            Subject::New(features) => Features::clone(features),
            Subject::TrainingRows(rows) => index.features.select_rows(rows)?,
        };
        let queries = index.queries(&features);
        let bytes = features.rows() * (96 + 8 * depth + 16 * features.columns().len());
        let chunks = (0..queries.chunks()).map(|_| OnceLock::new()).collect();
        Ok(Self { subject, depth, bytes, queries, chunks, claimed: AtomicUsize::new(0) })
    }

    /// The lists of the queries in `chunk`.
    pub(super) fn lists(&self, index: &Index, chunk: usize) -> &[Lists] {
        // Sequential on purpose: a rayon worker that stole a task here could wait on itself.
        self.chunks[chunk].get_or_init(|| {
            let mut lists = Vec::new();
            let count = |site| index.places(site).len() as f64;
            let goal = Goal { copies: self.depth as f64, count: &count };
            self.queries.search(&index.tree, chunk, goal, |_, list| {
                let (near, untied) = (to_store(list, self.depth), untied(index, list));
                lists.push(Lists { near, untied, far: OnceLock::new() });
            });
            lists
        })
    }

    /// A longer list for `query`, whose short one is in `lists`.
    pub(super) fn far<'a>(&self, index: &Index, query: usize, lists: &'a Lists) -> &'a [Neighbor] {
        lists.far.get_or_init(|| {
            let (depth, count) = (DEEPER * self.depth, |site| index.places(site).len() as f64);
            let goal = Goal { copies: depth as f64, count: &count };
            to_store(&search::search_one(&index.tree, self.queries.point(query), goal), depth)
        })
    }
}

fn untied(index: &Index, list: &[Neighbor]) -> Box<[u32]> {
    let places = |neighbor: &Neighbor| index.places(neighbor.site());
    let count = list.iter().take_while(|one| one.ends_tie() && places(one).len() == 1).count();
    list[..count].iter().map(|neighbor| places(neighbor).start as u32).collect()
}

fn to_store(list: &[Neighbor], depth: usize) -> Box<[Neighbor]> {
    let within = &list[..list.len().min(depth + LONGEST_TIE)];
    let whole_ties = within.iter().rposition(|neighbor| neighbor.ends_tie());
    within[..whole_ties.map_or(0, |last| last + 1)].into()
}
