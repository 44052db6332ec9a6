//! Decodes HTML, and parses it within limits.
//!
//! The standard's algorithm is quadratic in nesting and in the attributes of one tag, and it
//! copies unclosed tags into each later paragraph. A page's size therefore bounds none of its cost.
//! The limits count work and not time, so that a replay meets them where the run did.

mod attributes;

use std::borrow::Cow;
use std::cell::Cell;

use encoding_rs::{Encoding, UTF_8};
use html5ever::tendril::TendrilSink as _;
use html5ever::tree_builder::{Tracer, TreeSink};
use html5ever::{ParseOpts, Parser, TokenizerResult};
use scraper::{Html, HtmlTreeSink};

use crate::record::Response;

const MAX_DEPTH: usize = 4096;
/// Nodes and attributes together.
const MAX_PARTS: usize = 2_000_000;
/// Each byte counts once for each open element. That admits 16 MiB at a depth of over 100.
const MAX_WORK: u64 = 2_000_000_000;
/// How many pairs of attributes may have to be compared. One tag reaches it with 20,000.
const MAX_PAIRS: u64 = 200_000_000;
/// How many bytes are parsed between two checks of the limits.
const STEP: usize = 256;
/// A `<meta>` that declares the encoding has to lie within so many bytes.
const DECLARATION_BYTES: usize = 1024;
/// While one of these is open, a later tag may be compared with its attributes.
const COMPARED: [&str; 16] = [
    "a", "b", "big", "body", "code", "em", "font", "html", "i", "nobr", "s", "small", "strike",
    "strong", "tt", "u",
];

/// The body in the encoding that its byte-order mark, its header or its `<meta>` declares.
pub fn decode(response: &Response) -> Cow<'_, str> {
    let declared = in_header(response).or_else(|| in_meta(&response.body.0));
    declared.unwrap_or(UTF_8).decode(&response.body.0).0
}

fn in_header(response: &Response) -> Option<&'static Encoding> {
    let parameters = response.header("content-type")?.split(';');
    let mut pairs = parameters.filter_map(|parameter| parameter.split_once('='));
    let (_, label) = pairs.find(|(name, _)| name.trim().eq_ignore_ascii_case("charset"))?;
    Encoding::for_label(label.trim().trim_matches('"').as_bytes())
}

fn in_meta(bytes: &[u8]) -> Option<&'static Encoding> {
    let start = String::from_utf8_lossy(bytes.get(..DECLARATION_BYTES).unwrap_or(bytes));
    let parser = parser();
    parser.input_buffer.push_back((&*start).into());
    loop {
        match parser.tokenizer.feed(&parser.input_buffer) {
            TokenizerResult::Done => return None,
            TokenizerResult::EncodingIndicator(label) => {
                if let Some(encoding) = Encoding::for_label(label.as_bytes()) {
                    // A `<meta>` that could be read as ASCII is not UTF-16, so HTML uses UTF-8.
                    return Some(encoding.output_encoding());
                }
            }
            TokenizerResult::Script(_) => {}
        }
    }
}

/// An error names the limit that the page is past.
pub fn parse(text: &str) -> Result<Html, String> {
    parse_within(text, MAX_WORK)
}

fn parser() -> Parser<HtmlTreeSink> {
    let mut options = ParseOpts::default();
    // Otherwise a byte-order mark would be dropped at the start of every step.
    options.tokenizer.discard_bom = false;
    // A crawler runs no script, so it reads what `<noscript>` holds.
    options.tree_builder.scripting_enabled = false;
    html5ever::parse_document(HtmlTreeSink::new(Html::new_document()), options)
}

fn parse_within(text: &str, most_work: u64) -> Result<Html, String> {
    if attributes::pairs(text) > MAX_PAIRS {
        return Err("the page's tags have too many attributes".to_owned());
    }
    let mut parser = parser();
    let mut rest = text.trim_start_matches('\u{feff}');
    let (mut known, mut parts, mut work) = (0, 0, 0);
    while !rest.is_empty() {
        let (step, later) = rest.split_at(rest.ceil_char_boundary(STEP));
        rest = later;
        parser.process(step.into());
        let document = parser.tokenizer.sink.sink.0.borrow();
        let nodes = document.tree.nodes();
        let added = nodes.len() - std::mem::replace(&mut known, nodes.len());
        for node in nodes.rev().take(added) {
            parts += 1 + node.value().as_element().map_or(0, |it| it.attrs.len());
        }
        let open = Open(&document, Cell::new(0));
        parser.tokenizer.sink.trace_handles(&open);
        work += (step.len() * open.1.get()) as u64;
        let newest = document.tree.nodes().next_back();
        if newest.is_some_and(|node| node.ancestors().nth(MAX_DEPTH).is_some()) {
            return Err(format!("the page nests over {MAX_DEPTH} elements"));
        } else if parts > MAX_PARTS {
            return Err(format!(
                "the page has over {MAX_PARTS} nodes and attributes"
            ));
        } else if work > most_work {
            return Err("the page leaves too many elements and attributes open".to_owned());
        }
    }
    Ok(parser.finish())
}

/// Counts what the parser may look through for each tag.
struct Open<'a>(&'a Html, Cell<usize>);

impl Tracer for Open<'_> {
    type Handle = <HtmlTreeSink as TreeSink>::Handle;

    fn trace_handle(&self, handle: &Self::Handle) {
        let Self(document, count) = self;
        let node = document.tree.get(*handle);
        let element = node.and_then(|it| it.value().as_element());
        let compared = element.filter(|it| !it.attrs.is_empty() && COMPARED.contains(&it.name()));
        count.update(|sum| sum + 1 + compared.map_or(0, |it| it.attrs.len()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn where_a_step_ends_changes_nothing() {
        let tail = "<a href='\u{feff}é&amp;'>x\r\ny&notin;</a><script>'</a>'</script><!-- -->";
        for pad in STEP - tail.len()..STEP {
            let text = " ".repeat(pad) + tail;
            let whole = Html::parse_document(&text).html();
            assert_eq!(parse(&text).unwrap().html(), whole, "{pad}");
        }
    }

    #[test]
    fn work_grows_with_what_is_left_open() {
        let names = String::from_iter((0..200).map(|number| format!(" a{number}")));
        let page =
            |start: &str| parse_within(&(start.to_owned() + &"</x>".repeat(2500)), 1_000_000);
        assert!(page(&"<div></div>".repeat(200)).is_ok());
        assert!(page(&format!("<b{names}></b>")).is_ok());
        assert!(page(&"<div>".repeat(200)).unwrap_err().ends_with("open"));
        assert!(page(&format!("<b{names}>")).unwrap_err().ends_with("open"));
    }
}
