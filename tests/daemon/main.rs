//! Drives the real, confined binary as its users do.

mod audit;
mod capture;
mod commands;
mod confinement;
mod durability;
mod fairness;
mod limits;
mod log;
#[cfg(target_os = "linux")]
mod manifest;
mod protocol;
mod settings;
mod socket;
mod support;
