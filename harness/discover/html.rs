//! Parses HTML within limits.
//!
//! The standard's algorithm is quadratic in nesting and in the attributes of one tag, and it
//! copies unclosed tags into each later paragraph. A page's size therefore bounds none of its cost.

use std::time::{Duration, Instant};

use html5ever::ParseOpts;
use html5ever::tendril::TendrilSink as _;
use scraper::{Html, HtmlTreeSink};

const MAX_DEPTH: usize = 4096;
/// Nodes and attributes together.
const MAX_PARTS: usize = 2_000_000;
/// Only a page built to be slow comes near this, so it is not witnessed for a replay.
const MAX_TIME: Duration = Duration::from_secs(20);
/// How many bytes are parsed between two looks at the limits.
const STEP: usize = 256;

/// An error names the limit that the page is past.
pub fn parse(text: &str) -> Result<Html, String> {
    parse_within(text, MAX_TIME)
}

fn parse_within(text: &str, time: Duration) -> Result<Html, String> {
    let mut options = ParseOpts::default();
    // Otherwise a mark would be dropped at the start of every step.
    options.tokenizer.discard_bom = false;
    let mut parser = html5ever::parse_document(HtmlTreeSink::new(Html::new_document()), options);
    let mut rest = text.trim_start_matches('\u{feff}');
    let (started, mut known, mut parts) = (Instant::now(), 0, 0);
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
        let newest = document.tree.nodes().next_back();
        if newest.is_some_and(|node| node.ancestors().nth(MAX_DEPTH).is_some()) {
            return Err(format!("the page nests over {MAX_DEPTH} elements"));
        } else if parts > MAX_PARTS {
            return Err(format!(
                "the page has over {MAX_PARTS} nodes and attributes"
            ));
        } else if started.elapsed() > time {
            return Err(format!("the page takes over {time:?} to parse"));
        }
    }
    Ok(parser.finish())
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
    fn the_time_for_a_page_can_run_out() {
        let refusal = parse_within("<p>", Duration::ZERO).unwrap_err();
        assert!(refusal.ends_with("to parse"), "{refusal}");
    }
}
