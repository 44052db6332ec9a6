// Covers: reference/registry/list.rs
#![no_main]

use ard_conformance::properties::full::LIST;

libfuzzer_sys::fuzz_target!(init: LIST.sow(), |input: &[u8]| (LIST.check)(input));
