//! What a run means, and every sentence about it that a user reads.
//!
//! `view` weighs each entry against the whole run, and `tally` counts the result once. The gate,
//! `compare` and the [`Summary`] read only that count. Each format renders the summary.

mod actions;
mod advice;
pub mod compare;
mod conversation;
mod escape;
mod explain;
mod findings;
mod gaps;
pub mod gate;
pub mod html;
pub mod junit;
pub mod log;
pub mod markdown;
pub mod pack;
pub mod preview;
mod rules;
pub mod sarif;
pub mod scan;
mod scope;
pub mod side;
mod summary;
mod tally;
mod template;
pub mod text;
mod view;

pub use escape::shell_word;
pub use explain::explain;
pub use findings::{finding_id, finding_of};
pub use summary::Summary;
pub use tally::RunTally;
pub use view::{View, wording};
