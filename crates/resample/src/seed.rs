//! Seeds that split by index, so that no result depends on the order of work.

use rand::SeedableRng;

/// The random number generator behind every draw.
pub type Generator = rand_pcg::Pcg64Mcg;

/// The root of a tree of random streams.
///
/// Give each piece of work its own [`child`](Self::child), and the pieces can run in any order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Seed(pub u64);

impl Default for Seed {
    fn default() -> Self {
        Self(1)
    }
}

impl Seed {
    /// A seed hashed from this one and `index`. Distinct indices give distinct seeds.
    #[must_use]
    pub fn child(self, index: u64) -> Self {
        Self(mix(mix(self.0).wrapping_add(index.wrapping_mul(GOLDEN_GAMMA))))
    }

    /// A generator at the start of this seed's stream.
    pub fn rng(self) -> Generator {
        Generator::seed_from_u64(self.0)
    }
}

const GOLDEN_GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;

/// One step of SplitMix64 (Steele, Lea and Flood, 2014), a bijection.
fn mix(word: u64) -> u64 {
    let word = word.wrapping_add(GOLDEN_GAMMA);
    let word = (word ^ (word >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ (word >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ (word >> 31)
}
