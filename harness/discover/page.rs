//! What a web page advertises: its links (ruling A26) and the entries that it embeds (A29).

use std::sync::Arc;

use scraper::ElementRef;
use serde_json::Value;

use super::html;
use crate::rules::context::BASE_URL;
use crate::rules::{json, urn};

/// A graph's context is processed for each of its entries. This many bytes of that end a page.
const MAX_CONTEXT_BYTES: usize = 64 << 20;

#[derive(Default)]
pub struct Page {
    /// The `href` of the first `<base>` that has one.
    pub base: Option<String>,
    pub links: Vec<Link>,
    pub embedded: Vec<Embedded>,
    context_bytes: usize,
}

pub struct Link {
    pub rel: String,
    pub href: String,
    pub in_head: bool,
}

pub struct Embedded {
    /// As it is written.
    pub node: Value,
    /// Its own, or else that of the node round it. `Null` if there is none.
    context: Arc<Value>,
    /// The number of its JSON-LD script, from 1.
    pub script: usize,
    /// Its place in that script. Empty when it is the whole of it.
    pub pointer: String,
}

impl Embedded {
    /// The node with its context, as it would stand alone.
    pub fn entry(&self) -> Value {
        let mut entry = self.node.clone();
        if let Some(members) = entry.as_object_mut().filter(|_| !self.context.is_null()) {
            members.insert("@context".to_owned(), Value::clone(&self.context));
        }
        entry
    }
}

/// A context, with what would be too slow to work out for each node below it.
#[derive(Default)]
struct Scope {
    context: Arc<Value>,
    bytes: usize,
    names_base: bool,
}

impl Scope {
    fn of(context: &Value) -> Self {
        Self {
            context: Arc::new(context.clone()),
            bytes: context.to_string().len(),
            names_base: names_base(context),
        }
    }
}

impl Link {
    pub fn has(&self, relation: &str) -> bool {
        let mut tokens = self.rel.split_ascii_whitespace();
        tokens.any(|token| token.eq_ignore_ascii_case(relation))
    }
}

/// An error names the limit that the page is past.
pub fn read(text: &str) -> Result<Page, String> {
    let document = html::parse(text)?;
    let (mut page, mut scripts) = (Page::default(), 0);
    let mut open = vec![(document.root_element(), false)];
    while let Some((element, in_head)) = open.pop() {
        let name = element.value().name();
        match (name, element.attr("href"), element.attr("rel")) {
            // What a template holds is not part of the document.
            ("template", ..) => continue,
            ("base", Some(href), _) if page.base.is_none() => page.base = Some(href.to_owned()),
            ("link", Some(href), Some(rel)) if !href.is_empty() => page.links.push(Link {
                rel: rel.to_owned(),
                href: href.to_owned(),
                in_head,
            }),
            ("script", ..) if is_json_ld(&element) => {
                scripts += 1;
                if let Ok(node) = json::parse(element.text().collect::<String>().as_bytes()) {
                    page.collect(&node, &Scope::default(), scripts, String::new());
                }
            }
            _ => {}
        }
        let children = element.children().rev().filter_map(ElementRef::wrap);
        open.extend(children.map(|child| (child, in_head || name == "head")));
    }
    if page.context_bytes > MAX_CONTEXT_BYTES {
        let mebibytes = MAX_CONTEXT_BYTES >> 20;
        return Err(format!(
            "the contexts of the page's entries come to over {mebibytes} MiB"
        ));
    }
    Ok(page)
}

impl Page {
    /// Other JSON-LD on the page is none of our business.
    fn collect(&mut self, node: &Value, outer: &Scope, script: usize, pointer: String) {
        let own = node.get("@context").map(Scope::of);
        let around = own.as_ref().unwrap_or(outer);
        let identifier = node["identifier"].as_str();
        // Another vocabulary, such as schema.org's, may well give an ARD identifier to its node.
        let is_entry = own.as_ref().is_some_and(|own| own.names_base)
            || match (node.get("displayName"), identifier.and_then(urn::publisher)) {
                (Some(_), Some(_)) => true,
                (Some(_), None) => around.names_base,
                (None, Some(_)) => around.names_base || around.context.is_null(),
                (None, None) => false,
            };
        let inner = ["@graph", "entries"].into_iter();
        let mut inner = inner.filter_map(|key| Some((key, node.get(key)?)));
        if let Some(nodes) = node.as_array() {
            for (index, node) in nodes.iter().enumerate() {
                self.collect(node, outer, script, json::child(&pointer, index));
            }
        } else if let (None, Some((key, nodes))) = (identifier, inner.next()) {
            self.collect(nodes, around, script, json::child(&pointer, key));
        } else if is_entry {
            self.context_bytes = self.context_bytes.saturating_add(around.bytes);
            self.embedded.push(Embedded {
                node: node.clone(),
                context: Arc::clone(&around.context),
                script,
                pointer,
            });
        }
    }
}

pub fn names_base(context: &Value) -> bool {
    let mut layers = context.as_array().into_iter().flatten();
    *context == BASE_URL || layers.any(|layer| *layer == BASE_URL)
}

fn is_json_ld(script: &ElementRef<'_>) -> bool {
    let essence = script
        .attr("type")
        .and_then(|label| label.split(';').next());
    essence.is_some_and(|essence| essence.trim().eq_ignore_ascii_case("application/ld+json"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_entries_in_json_ld_scripts_are_read() {
        let html = r#"<!-- <script type="application/ld+json">{"identifier":"urn:air:a.example:x"}</script> -->
            <script>{"identifier":"urn:air:a.example:y"}</script>
            <script type="application/ld+json">{"@context":"https://schema.org","identifier":"7"}</script>
            <script type="application/ld+json">{"@context":"https://schema.org","identifier":"urn:air:a.example:w"}</script>
            <SCRIPT TYPE='Application/LD+JSON; charset=utf-8'>{"identifier":"urn:air:a.example:z&amp;"}</SCRIPT>"#;
        let embedded = super::read(html).unwrap().embedded.into_iter();
        assert_eq!(
            embedded.map(|node| node.entry()).collect::<Vec<_>>(),
            [serde_json::json!({"identifier": "urn:air:a.example:z&amp;"})]
        );
    }
}
