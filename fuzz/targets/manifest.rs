#![no_main]

use ard_conformance::properties::MANIFEST;

libfuzzer_sys::fuzz_target!(init: MANIFEST.sow(), |input: &[u8]| MANIFEST.check(input));
