//! robots.txt, the `Link` header and HTML: what was found is found again when written out plainly.

use arbitrary::{Result, Unstructured};
use serde_json::Value;

use crate::catalogue::Edition;
use crate::discover::link_header::header_links;
use crate::discover::page::{self, Link};
use crate::discover::robots::agentmaps;
use crate::generate::{self, Intent, Kind, hostile};
use crate::properties::seeds;
use crate::rules::json;

pub fn seeds() -> Vec<Vec<u8>> {
    let vectors = seeds::vectors("vectors/discovery");
    let sites = vectors
        .iter()
        .filter_map(|it| it["site"]["pages"].as_object());
    let pages = sites.flat_map(|pages| pages.values());
    let texts = pages.flat_map(|page| {
        let headers = page["headers"].as_object().into_iter().flatten();
        headers.map(|(_, value)| value).chain([&page["body"]])
    });
    texts.filter_map(Value::as_str).map(Vec::from).collect()
}

pub fn generated(u: &mut Unstructured<'_>) -> Result<()> {
    // HTML has no way to write a zero byte.
    let href = format!("/{}", hostile::text(u)?.replace('\0', ""));
    let sample = generate::sample(u, Kind::Entry, Edition::V091)?;
    let entry = json::parse(&sample.bytes).unwrap_or_default();
    let html = format!(
        "{}{}{}",
        tag("ard", &href),
        script(&entry),
        hostile::text(u)?
    );
    let page = page::read(&html).unwrap();
    assert_eq!(pairs(&page.links).first(), Some(&("ard", href.as_str())));
    if sample.intent == Intent::Valid {
        assert_eq!(page.embedded.first().map(|it| it.entry()), Some(entry));
    }
    [robots, header, self::html]
        .iter()
        .for_each(|check| check(html.as_bytes()));
    Ok(())
}

/// As another editor might save it.
fn resaved(text: &str) -> String {
    let lines = text.replace("\r\n", "\n").replace('\n', "\r\n");
    format!("\u{feff}{lines}")
}

pub fn robots(input: &[u8]) {
    let text = &*String::from_utf8_lossy(input);
    let found = agentmaps(text);
    assert!(found.iter().all(|url| !url.contains(['#', '\r', '\n'])));
    assert_eq!(agentmaps(&resaved(text)), found);
    let lines = found.iter().map(|url| format!("AGENTMAP:{url} # ours\n"));
    let doubled = format!("{text}\n{}", String::from_iter(lines));
    assert_eq!(agentmaps(&doubled), found.repeat(2));
}

pub fn header(input: &[u8]) {
    let text = &*String::from_utf8_lossy(input);
    let found = header_links(text);
    for (rel, href) in pairs(&found) {
        assert!(text.contains(&format!("<{href}>")));
        if !rel.contains(['"', '\\']) {
            let plain = format!(r#"<{href}>; title="a, \"b\"; rel=c"; REL="{rel}""#);
            assert_eq!(pairs(&header_links(&plain)), [(rel, href)]);
        }
    }
    let longer = header_links(&format!("</first>; rel=ard, {text}"));
    let expected = [vec![("ard", "/first")], pairs(&found)].concat();
    assert_eq!(pairs(&longer), expected);
}

pub fn html(input: &[u8]) {
    let text = &*String::from_utf8_lossy(input);
    let Ok(found) = page::read(text) else { return };
    let entries = |page: &page::WebPage| Vec::from_iter(page.embedded.iter().map(|it| it.entry()));
    let links = found.links.iter().map(|link| tag(&link.rel, &link.href));
    let scripts = found.embedded.iter().map(|it| script(&it.entry()));
    for same in [String::from_iter(links.chain(scripts)), resaved(text)] {
        let again = page::read(&same).unwrap();
        assert_eq!(pairs(&again.links), pairs(&found.links));
        assert_eq!(entries(&again), entries(&found));
    }
}

fn pairs(links: &[Link]) -> Vec<(&str, &str)> {
    links.iter().map(|it| (&*it.rel, &*it.href)).collect()
}

fn tag(rel: &str, href: &str) -> String {
    let [rel, href] = [rel, href].map(|text| {
        let text = text.replace('&', "&amp;").replace('"', "&quot;");
        text.replace('\r', "&#13;")
    });
    format!(r#"<link rel="{rel}" href="{href}">"#)
}

fn script(entry: &Value) -> String {
    let text = entry.to_string().replace('<', r"\u003c");
    format!(r#"<script type="application/ld+json">{text}</script>"#)
}
