//! Work on stored answers: publishing daemons' logs, and measuring and fitting the classifier.

pub mod corpus;
pub mod export;
pub mod measure;
