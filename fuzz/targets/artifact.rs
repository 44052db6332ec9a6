// Covers: rules/artifact/mod.rs rules/artifact/kinds.rs
#![no_main]

use ard_conformance::properties::full::ARTIFACT;

libfuzzer_sys::fuzz_target!(init: ARTIFACT.sow(), |input: &[u8]| (ARTIFACT.check)(input));
