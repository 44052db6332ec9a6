//! RFC 3339 timestamps.

use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

pub fn parse(text: &str) -> Option<OffsetDateTime> {
    // The library takes any byte between date and time, where RFC 3339's grammar has a T.
    let separated = matches!(text.as_bytes().get(10), Some(b'T' | b't'));
    OffsetDateTime::parse(text, &Rfc3339)
        .ok()
        .filter(|_| separated)
}

#[cfg(test)]
mod tests {
    #[test]
    fn it_follows_the_grammar_of_rfc_3339() {
        for (text, valid) in [
            ("2026-01-01T00:00:00Z", true),
            ("2026-01-01t00:00:00z", true),
            ("2026-01-01T00:00:00.123456789012+05:30", true),
            ("2016-12-31T23:59:60Z", true),
            ("2026-01-01X00:00:00Z", false),
            ("2026-01-01 00:00:00Z", false),
            ("2026-01-01T00:00:00", false),
            ("2026-01-01T00:00:00+24:00", false),
            ("2026-01-01T00:00:00.Z", false),
            ("2026-02-30T00:00:00Z", false),
        ] {
            assert_eq!(super::parse(text).is_some(), valid, "{text}");
        }
    }
}
