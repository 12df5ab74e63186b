//! The daemon's log: its record, and a reader for every layout that it has had.

mod reader;
mod record;

pub use reader::{Damage, Entry, Piece, pieces, read_log};
pub use record::{ClientInfo, FIELDS, Record, SessionId, disclosure};
