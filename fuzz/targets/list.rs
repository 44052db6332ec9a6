#![no_main]

use ard_conformance::properties::LIST;

libfuzzer_sys::fuzz_target!(init: LIST.sow(), |input: &[u8]| LIST.check(input));
