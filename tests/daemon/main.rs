//! Drives the real, confined binary as its users do.

mod audit;
mod capture;
mod commands;
mod confinement;
mod durability;
mod fairness;
mod limits;
mod log;
mod manifest;
mod protocol;
mod settings;
mod support;
