//! The `Link` header (ruling A26).

use super::page::Link;

/// The links of one header (RFC 8288 §3).
pub fn header_links(header: &str) -> Vec<Link> {
    let link = |value: &str| {
        let (href, parameters) = value.trim().strip_prefix('<')?.split_once('>')?;
        let parameter = |wanted: &str| {
            let mut pairs = split(parameters, ';').filter_map(|pair| pair.split_once('='));
            let (_, value) = pairs.find(|(name, _)| name.trim().eq_ignore_ascii_case(wanted))?;
            Some(value.trim().trim_matches('"').to_owned())
        };
        Some(Link {
            rel: parameter("rel")?,
            href: href.to_owned(),
            anchor: parameter("anchor"),
            in_head: false,
        })
    };
    split(header, ',').filter_map(link).collect()
}

/// Splits at each separator that is outside quotes and angle brackets.
fn split(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let (mut closer, mut escaped) = (None, false);
    text.split(move |c| {
        match (closer, c) {
            _ if escaped => escaped = false,
            (Some('"'), '\\') => escaped = true,
            (Some(end), _) if c == end => closer = None,
            (None, '"') => closer = Some('"'),
            (None, '<') => closer = Some('>'),
            _ => return closer.is_none() && c == separator,
        }
        false
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_link_header_is_split_outside_quotes_and_addresses() {
        let header = r#"</a,b>; title="x\", </c>; rel=ard"; rel=next, </d;e>; REL="icon ARD""#;
        let links = super::header_links(header);
        let seen: Vec<_> = links.iter().map(|it| (&*it.href, it.has("ard"))).collect();
        assert_eq!(seen, [("/a,b", false), ("/d;e", true)]);
    }
}
