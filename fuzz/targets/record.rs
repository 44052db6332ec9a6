// Covers: record/load.rs report/junit.rs report/sarif.rs
#![no_main]

use ard_conformance::properties::full::RECORD;

libfuzzer_sys::fuzz_target!(init: RECORD.sow(), |input: &[u8]| (RECORD.check)(input));
