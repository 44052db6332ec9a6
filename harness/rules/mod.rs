//! Pure judgement of bytes and values. No I/O and no clock.
