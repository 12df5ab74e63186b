//! The log: its record, its one writer, and its readers.

mod reader;
mod record;
mod writer;

pub use reader::{Damage, Entry, Piece, pieces, read_log};
pub use record::{ClientInfo, FIELDS, Record, SessionId, disclosure};
pub use writer::{Log, StoreError, Writer};
