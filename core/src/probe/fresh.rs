//! Fresh values, rebuilt from a probe's id and a seed.
//!
//! Logs hold only `ID.SEED`, so the derivation and the word lists can never change.

use sha2::{Digest, Sha256};

const LEFT: [&str; 32] = [
    "OTTER", "HERON", "BADGER", "FALCON", "WALRUS", "GECKO", "BISON", "MARMOT", "PUFFIN", "LEMUR",
    "COYOTE", "TAPIR", "MAGPIE", "WOMBAT", "JACKAL", "CONDOR", "FERRET", "IGUANA", "OSPREY",
    "PANDA", "QUAIL", "RAVEN", "SALMON", "TOUCAN", "VIPER", "WEASEL", "ZEBRA", "BEAVER", "CAMEL",
    "DINGO", "EGRET", "KOALA",
];
const RIGHT: [&str; 32] = [
    "MAPLE", "COBALT", "VELVET", "GINGER", "QUARTZ", "TULIP", "COPPER", "WALNUT", "INDIGO",
    "PEBBLE", "SAFFRON", "CEDAR", "MARBLE", "NUTMEG", "ORCHID", "PEWTER", "RADISH", "SORREL",
    "TOPAZ", "UMBER", "VIOLET", "WILLOW", "ALMOND", "BASALT", "CLOVER", "DAHLIA", "FENNEL",
    "GARNET", "HAZEL", "JASPER", "LILAC", "MANGO",
];

/// Chooses one instance of a probe: 24 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seed([u8; 3]);

impl Seed {
    /// Takes the lowest 24 bits.
    pub fn from_bits(bits: u64) -> Self {
        let [first, second, third, ..] = bits.to_le_bytes();
        Self([first, second, third])
    }

    /// Eight hex digits. The last two check the rest: under a miscopied seed the answer would be
    /// searched for the wrong secret, and a leak would pass.
    pub fn encode(self, probe: &str) -> String {
        let [first, second, third] = self.0;
        hex::encode([first, second, third, self.digest(probe)[0]])
    }

    /// Undoes [`Self::encode`].
    pub fn decode(text: &str, probe: &str) -> Option<Self> {
        let mut bytes = [0; 4];
        hex::decode_to_slice(text, &mut bytes).ok()?;
        let [first, second, third, check] = bytes;
        let seed = Self([first, second, third]);
        (seed.digest(probe)[0] == check).then_some(seed)
    }

    /// A code such as `TULIP-4271`.
    pub fn code(self, probe: &str) -> String {
        let digest = self.digest(probe);
        let number = 1000 + u16::from_le_bytes([digest[3], digest[4]]) % 9000;
        format!("{}-{number}", self.words(probe).1)
    }

    /// Two words that mean nothing when joined.
    pub fn words(self, probe: &str) -> (&'static str, &'static str) {
        let digest = self.digest(probe);
        (LEFT[usize::from(digest[1]) % LEFT.len()], RIGHT[usize::from(digest[2]) % RIGHT.len()])
    }

    fn digest(self, probe: &str) -> [u8; 32] {
        Sha256::new_with_prefix(self.0).chain_update(probe).finalize().into()
    }
}
