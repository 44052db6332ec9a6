//! Renders a run record. Every report is a pure function of it: no clock, catalogue or network.

mod account;
pub mod badge;
mod changes;
pub mod comparison;
pub mod curl;
pub mod diff;
pub mod html;
pub mod junit;
pub mod markdown;
pub mod sarif;
mod snippet;
mod summary;
pub mod terminal;
#[cfg(test)]
mod tests;
pub mod text;
