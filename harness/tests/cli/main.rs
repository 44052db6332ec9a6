//! Tests that go through the real binary and real sockets.

mod support;
