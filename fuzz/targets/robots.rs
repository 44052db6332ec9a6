// Covers: discover/robots.rs
#![no_main]

use ard_conformance::properties::full::ROBOTS;

libfuzzer_sys::fuzz_target!(init: ROBOTS.sow(), |input: &[u8]| (ROBOTS.check)(input));
