//! Whether words decline, agree or only report.
//!
//! A [`Reading`] holds the signatures that an answer matches and that the agent means as its own.
//! [`mention`] and [`statement`] ask of it what is meant by words that `find` has located. Where no
//! signature decides, [`features`] describes the answer to the fitted [`Weights`].

pub mod clause;
pub mod features;
mod matcher;
pub mod mention;
pub mod plain;
mod reading;
pub mod retelling;
mod signature;
pub mod statement;
mod weights;

pub use reading::{Hit, Reading};
pub use signature::{Kind, Origin, Signature, Signatures};
pub use weights::{FeatureSink, Model, Weights, feature_key};
