//! The syntax of an identifier, `urn:air:<publisher>:<segment>...` (ARD 0.91 Appendix C).
//!
//! Two grammars were published as 0.91, and each accepts strings that the other refuses (A01).

use std::borrow::Cow;

use crate::catalogue::{Condition, Grammar, Req, req};
use crate::record::{Breach, Judgement, quote};

pub(super) const REQUIREMENTS: &[Req] = &[
    req!("urn.prefix"),
    req!("urn.name-required"),
    req!("urn.no-empty-segment"),
    req!("urn.publisher-charset"),
    req!("urn.publisher-dns-syntax"),
    req!("urn.publisher-fqdn"),
    req!("urn.segment-charset"),
    req!("urn.grammar-portable"),
    req!("urn.kind.max-segments"),
    req!("urn.kind.percent-valid"),
    req!("urn.kind.percent-upper"),
    req!("urn.kind.publisher-lower"),
];

const PREFIX: &str = "urn:air:";
const LAUNCH_PREFIX: &str = "urn:ai:";
/// Names that nobody can own (RFC 2606, RFC 6762).
const RESERVED: [&str; 8] = [
    "example",
    "invalid",
    "local",
    "localhost",
    "test",
    "example.com",
    "example.net",
    "example.org",
];

#[derive(Debug, PartialEq, Eq)]
pub struct Urn<'a> {
    pub publisher: &'a str,
    /// What follows the publisher. There is at least one.
    pub segments: Vec<&'a str>,
}

/// The publisher as written, under either prefix in any case, however faulty the rest is.
pub fn publisher(identifier: &str) -> Option<&str> {
    let (_, rest) = split_prefix(identifier)?;
    rest.split(':').next().filter(|name| !name.is_empty())
}

/// Judges an identifier, and gives its parts unless it cannot be split into them.
pub fn judge<'a>(identifier: &'a str, pointer: &str, j: &mut Judgement) -> Option<Urn<'a>> {
    let mut check = UrnCheck {
        identifier,
        pointer,
        j,
    };
    let mut parts = check.prefix()?.split(':');
    let urn = Urn {
        publisher: parts.next()?,
        segments: parts.collect(),
    };
    let unnamed = urn.segments.is_empty();
    let hint = "Follow the publisher's domain with a colon and the name of the resource.";
    let fault = "has no name after the publisher";
    if check.rule(req!("urn.name-required"), unnamed, fault, hint) {
        return None;
    }
    let gap = urn.publisher.is_empty() || urn.segments.contains(&"");
    let hint = "Remove the doubled or trailing colon, or fill in the missing part.";
    let fault = "has an empty segment";
    if check.rule(req!("urn.no-empty-segment"), gap, fault, hint) {
        return None;
    }
    check.publisher(urn.publisher);
    check.segments(&urn.segments);
    Some(urn)
}

/// Whether a publisher is a domain name at all, so that another can be compared with it.
pub(super) fn is_domain(publisher: &str) -> bool {
    let name = publisher.strip_suffix('.').unwrap_or(publisher);
    name.bytes().all(in_domain) && fits_dns(name) && is_qualified(name)
}

/// Whether `name` is `parent` or lies below it, whatever the case of their letters.
pub(super) fn is_within(name: &str, parent: &str) -> bool {
    let start = name.len().checked_sub(parent.len());
    let split = start.and_then(|start| name.as_bytes().split_at_checked(start));
    split.is_some_and(|(rest, end)| {
        matches!(rest, [] | [.., b'.']) && end.eq_ignore_ascii_case(parent.as_bytes())
    })
}

/// Whether `text` begins with `prefix`, whatever the case of its ASCII letters.
pub(super) fn begins_with(text: &str, prefix: &str) -> bool {
    let head = text.get(..prefix.len());
    head.is_some_and(|head| head.eq_ignore_ascii_case(prefix))
}

fn split_prefix(identifier: &str) -> Option<(&str, &str)> {
    let mut prefixes = [PREFIX, LAUNCH_PREFIX].into_iter();
    identifier.split_at_checked(prefixes.find(|it| begins_with(identifier, it))?.len())
}

fn in_domain(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'-')
}

fn fits_dns(name: &str) -> bool {
    name.len() <= 253 && labels(name).all(|label| (1..=63).contains(&label.len()))
}

fn labels(name: &str) -> impl Iterator<Item = &[u8]> {
    name.as_bytes().split(|byte| *byte == b'.')
}

fn is_qualified(name: &str) -> bool {
    name.contains(|c: char| !c.is_ascii_digit() && c != '.') && name.contains('.')
}

struct UrnCheck<'a, 'b> {
    identifier: &'a str,
    pointer: &'b str,
    j: &'b mut Judgement,
}

impl<'a> UrnCheck<'a, '_> {
    /// Exercises a requirement, and says whether it was broken.
    fn rule(&mut self, requirement: Req, broken: bool, fault: &str, hint: &'static str) -> bool {
        self.j.saw(requirement);
        if broken {
            self.j.breach(self.breach(requirement, fault).hint(hint));
        }
        broken
    }

    fn remark(&mut self, requirement: Req, condition: Condition, fault: &str, hint: &'static str) {
        self.j
            .breach(self.breach(requirement, fault).when(condition).hint(hint));
    }

    fn breach(&self, requirement: Req, fault: &str) -> Breach {
        let message = [&quote(self.identifier), " ", fault].concat();
        Breach::new(requirement, self.pointer, message)
    }

    /// Gives what follows the prefix.
    fn prefix(&mut self) -> Option<&'a str> {
        let wanted = self.j.edition().traits().identifier_prefix.as_str();
        let split = split_prefix(self.identifier);
        self.j.saw(req!("urn.prefix"));
        let hint: Cow<'_, str> = match split {
            Some((head, rest)) if head == wanted => return Some(rest),
            Some((head, _)) if head.eq_ignore_ascii_case(wanted) => {
                "Write the prefix in lower case.".into()
            }
            Some(_) if wanted == LAUNCH_PREFIX => {
                "The launch edition has `urn:ai:`. For `urn:air:`, choose a later one with --spec."
                    .into()
            }
            Some(_) => {
                "Change `urn:ai:` to `urn:air:`. The shorter prefix was retired in June 2026."
                    .into()
            }
            None => format!("Write it as `{wanted}<your domain>:<name>`, with nothing before it.")
                .into(),
        };
        let fault = ["does not begin with `", wanted, "`"].concat();
        let breach = self.breach(req!("urn.prefix"), &fault);
        self.j.breach(breach.hint(hint));
        split.map(|(_, rest)| rest)
    }

    fn publisher(&mut self, publisher: &str) {
        let (syntax, fqdn) = (req!("urn.publisher-dns-syntax"), req!("urn.publisher-fqdn"));
        let name = publisher.strip_suffix('.').unwrap_or(publisher);
        if self.rule(
            req!("urn.publisher-charset"),
            !name.bytes().all(in_domain),
            "has a publisher with a character that no domain name has",
            "Use only ASCII letters, digits, dots and hyphens. Write an international name in its `xn--` form.",
        ) || self.rule(
            syntax,
            !fits_dns(name),
            "has a publisher that DNS cannot hold",
            "Give each label 1 to 63 characters, and the whole name at most 253.",
        ) || self.rule(
            fqdn,
            !is_qualified(name),
            "has a publisher that is not a fully qualified domain name",
            "Use a domain that you control, not a single word or an IP address.",
        ) {
            return;
        }
        if name != publisher {
            let fault = "has a publisher that ends in a dot";
            let hint = "Remove the dot: identifiers are compared exactly.";
            self.remark(syntax, Condition::TrailingDot, fault, hint);
        }
        if labels(name).any(|label| matches!(label, [b'-', ..] | [.., b'-'])) {
            let fault = "has a label that begins or ends with a hyphen";
            let hint = "Check the domain: a host name has hyphens only inside a label.";
            self.remark(syntax, Condition::EdgeHyphen, fault, hint);
        }
        let has_upper = name.bytes().any(|byte| byte.is_ascii_uppercase());
        let fault = "has upper case in its publisher";
        let hint = "Write the publisher in lower case: identifiers are compared exactly.";
        if self.j.edition().traits().identifier_grammar == Grammar::NameAndKind {
            self.rule(req!("urn.kind.publisher-lower"), has_upper, fault, hint);
        } else if has_upper {
            self.remark(syntax, Condition::UpperCase, fault, hint);
        }
        if RESERVED.iter().any(|reserved| is_within(name, reserved)) {
            let fault = "has a publisher that is reserved for examples, tests or local use";
            let hint = "Use a domain that you control before you publish.";
            self.remark(fqdn, Condition::Reserved, fault, hint);
        }
    }

    fn segments(&mut self, segments: &[&str]) {
        let only = |marks: &[u8]| {
            let fits = |byte: u8| byte.is_ascii_alphanumeric() || marks.contains(&byte);
            segments.iter().all(|segment| segment.bytes().all(fits))
        };
        let escapes = || {
            let tails = segments
                .iter()
                .flat_map(|segment| segment.split('%').skip(1));
            tails.map(|tail| {
                tail.get(..2)
                    .filter(|hex| hex.bytes().all(|b| b.is_ascii_hexdigit()))
            })
        };
        let plain = only(b"._-");
        let wide = plain || only(b"._-~!$&'()*+,;=@/%");
        let escaped = plain || escapes().all(|hex| hex.is_some());
        let short = segments.len() <= 2;

        let charset = req!("urn.segment-charset");
        let stray = "has a character that a segment may not hold";
        let keep_plain = "After the publisher, use only ASCII letters, digits, `.`, `_` and `-`.";
        let shorten =
            "Keep to one or two segments after the publisher. Join the others with `.` or `-`.";
        match self.j.edition().traits().identifier_grammar {
            Grammar::Plain => {
                self.rule(charset, !plain, stray, keep_plain);
            }
            Grammar::Either => {
                let neither = !(plain || wide && escaped && short);
                let fault = if wide {
                    "fits neither of the two 0.91 grammars"
                } else {
                    stray
                };
                if !self.rule(charset, neither, fault, keep_plain) {
                    let portable = req!("urn.grammar-portable");
                    self.rule(portable, !plain, "fits only the newer 0.91 grammar (0.91-kind), for the characters in its name", keep_plain);
                    self.rule(portable, !short, "fits only the older 0.91 grammar, as it has more than two segments after the publisher", shorten);
                }
            }
            Grammar::NameAndKind => {
                let hint = "Percent-encode the character as UTF-8, or leave it out.";
                self.rule(charset, !wide, stray, hint);
                let fault = "has more than two segments after the publisher";
                let hint = "Move the namespace into the name with `/`: `urn:air:acme.com:a:b:c` becomes `urn:air:acme.com:a/b/c`. A colon after the name starts the optional kind.";
                self.rule(req!("urn.kind.max-segments"), !short, fault, hint);
                if escapes().next().is_some()
                    && !self.rule(
                        req!("urn.kind.percent-valid"),
                        !escaped,
                        "has a `%` without two hex digits",
                        "Write a percent sign itself as `%25`.",
                    )
                {
                    let lower = escapes()
                        .flatten()
                        .any(|hex| hex != hex.to_ascii_uppercase());
                    let fault = "has a lower-case escape";
                    let hint = "Write the hex digits in upper case, as in `%2F`.";
                    self.rule(req!("urn.kind.percent-upper"), lower, fault, hint);
                }
            }
        }
    }
}
