//! Reports on a run or a daemon's log: one summary, and a renderer for each format.

mod actions;
pub mod conversation;
pub mod escape;
pub mod html;
pub mod junit;
pub mod log;
pub mod markdown;
pub mod pack;
mod rules;
mod scope;
mod summary;
pub mod template;
pub mod text;

pub use summary::Summary;
