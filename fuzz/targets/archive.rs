// Covers: rules/artifact/archive.rs
#![no_main]

use ard_conformance::properties::full::ARCHIVE;

libfuzzer_sys::fuzz_target!(init: ARCHIVE.sow(), |input: &[u8]| (ARCHIVE.check)(input));
