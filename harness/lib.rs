//! A conformance suite for Agentic Resource Discovery (ARD).

mod record;
mod reference;
mod report;
mod rules;
mod spec;
