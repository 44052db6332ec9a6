// Covers: rules/trust/signature/holder.rs
#![no_main]

use ard_conformance::properties::full::HOLDERS;

libfuzzer_sys::fuzz_target!(init: HOLDERS.sow(), |input: &[u8]| (HOLDERS.check)(input));
