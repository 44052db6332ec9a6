#![no_main]

use ard_conformance::properties::RECORD;

libfuzzer_sys::fuzz_target!(init: RECORD.sow(), |input: &[u8]| RECORD.check(input));
