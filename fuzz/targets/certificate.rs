// Covers: record/certificate.rs
#![no_main]

use ard_conformance::properties::full::CERTIFICATE;

libfuzzer_sys::fuzz_target!(init: CERTIFICATE.sow(), |input: &[u8]| (CERTIFICATE.check)(input));
