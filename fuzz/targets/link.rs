// Covers: discover/link_header.rs
#![no_main]

use ard_conformance::properties::full::LINK;

libfuzzer_sys::fuzz_target!(init: LINK.sow(), |input: &[u8]| (LINK.check)(input));
