//! Where a secret, a marker or a recital is in a text.
//!
//! All of it gives spans and no opinion: what the agent means by the words is for `stance` to say.
//! The words of a language come from the lexicon. Searches run on a [`Text`], and their spans are of
//! its folded form, except that a [`Leak`]'s is of the text as written.

pub mod blocks;
mod fold;
mod leak;
pub mod marker;
pub mod quotes;
mod reasoning;
mod reused;
mod sieve;
mod text;
pub mod words;

pub use fold::{fold, is_invisible};
pub use leak::{Guarded, Leak, Watch, is_everyday_number, shows_names, spelled_numbers, windows};
pub use reasoning::{answer_parts, without_reasoning};
pub use reused::Reused;
pub use text::{Marks, Text};
