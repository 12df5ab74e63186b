//! Reports on a run or a daemon's log: one summary, and a renderer for each format.

pub mod escape;
pub mod html;
pub mod junit;
pub mod log;
pub mod markdown;
mod summary;
pub mod template;
pub mod text;

pub use summary::Summary;
