//! What a web page advertises: its links (ruling A26) and the entries that it embeds (A29).

use std::collections::BTreeMap;
use std::sync::Arc;

use scraper::ElementRef;
use serde_json::Value;

use super::html;
use crate::rules::context::BASE_URL;
use crate::rules::json::{self, JsonError, Size};
use crate::rules::urn;

/// A graph's context is processed for each of its entries. A page that needs more is refused.
const MAX_CONTEXT_BYTES: usize = 64 << 20;
/// The memory that all scripts may take once parsed. An entry is copied twice before it is judged.
const MAX_SCRIPT_BYTES: usize = 128 << 20;
const HTML_NAMESPACE: &str = "http://www.w3.org/1999/xhtml";
/// The members whose values are no JSON-LD nodes.
const OPAQUE: [&str; 4] = ["@context", "data", "metadata", "trustManifest"];

#[derive(Default)]
pub struct WebPage {
    /// The `href` of the first `<base>` that has one.
    pub base: Option<String>,
    pub links: Vec<Link>,
    pub embedded: Vec<Embedded>,
    /// The text of each script that has an entry, by its number. A value hides repeated keys.
    pub scripts: BTreeMap<usize, String>,
    /// The scripts that name the base context and are not JSON, each by its number.
    pub malformed: Vec<(usize, JsonError)>,
    /// The first script that lies past a limit of ours, and which limit.
    pub unread: Option<String>,
    context_bytes: usize,
    script_bytes: usize,
}

pub struct Link {
    pub rel: String,
    pub href: String,
    /// In a header, the resource that it is a link from, if that is stated.
    pub anchor: Option<String>,
    pub in_head: bool,
}

pub struct Embedded {
    /// As it is written.
    pub node: Value,
    /// Its own, or else that of the enclosing node. `Null` if there is none.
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
pub fn read(text: &str) -> Result<WebPage, String> {
    let document = html::parse(text)?;
    let (mut page, mut scripts) = (WebPage::default(), 0);
    let mut open = vec![(document.root_element(), false)];
    while let Some((element, in_head)) = open.pop() {
        // SVG and MathML have no `<base>` or `<link>`, whatever an element in them is called.
        let is_html = &*element.value().name.ns == HTML_NAMESPACE;
        let name = Some(element.value().name()).filter(|name| is_html || *name == "script");
        let name = name.unwrap_or_default();
        match (name, element.attr("href"), element.attr("rel")) {
            // What a template holds is not part of the document.
            ("template", ..) => continue,
            ("base", Some(href), _) if page.base.is_none() => page.base = Some(href.to_owned()),
            ("link", Some(href), Some(rel)) if !href.is_empty() => page.links.push(Link {
                rel: rel.to_owned(),
                href: href.to_owned(),
                anchor: None,
                in_head,
            }),
            ("script", ..) if is_json_ld(&element) => {
                scripts += 1;
                page.read_script(&element.text().collect::<String>(), scripts);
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

/// Where a node lies in the page.
#[derive(Clone, Copy)]
struct Position<'a> {
    script: usize,
    scope: &'a Scope,
    /// Whether it is the value of another node's property, where it may be a mere reference.
    in_property: bool,
}

impl WebPage {
    fn read_script(&mut self, text: &str, script: usize) {
        let weight = Size::of(text.as_bytes()).weight;
        let unread = |why: &str| format!("JSON-LD script {script} was not read: {why}");
        if self.script_bytes + weight > MAX_SCRIPT_BYTES {
            let why = format!(
                "the scripts need over {} MiB of memory",
                MAX_SCRIPT_BYTES >> 20
            );
            self.unread.get_or_insert(unread(&why));
            return;
        }
        self.script_bytes += weight;
        match json::parse(text.as_bytes()) {
            Ok(node) => {
                let at = Position {
                    script,
                    scope: &Scope::default(),
                    in_property: false,
                };
                self.collect(&node, at, "");
                if self.embedded.last().is_some_and(|it| it.script == script) {
                    self.scripts.insert(script, text.to_owned());
                }
            }
            Err(error @ JsonError::TooDeep) => {
                self.unread.get_or_insert(unread(&error.to_string()));
            }
            Err(error) if text.contains(BASE_URL) => self.malformed.push((script, error)),
            Err(_) => {}
        }
    }

    /// Collects the entries at or below a node. Any other JSON-LD is ignored.
    fn collect(&mut self, node: &Value, at: Position<'_>, pointer: &str) {
        let is_container = |value: &Value| value.is_object() || value.is_array();
        let Some(members) = node.as_object() else {
            let elements = node.as_array().into_iter().flatten().enumerate();
            for (index, element) in elements.filter(|(_, it)| is_container(it)) {
                self.collect(element, at, &json::child(pointer, index));
            }
            return;
        };
        let own = members.get("@context").map(Scope::of);
        let scope = own.as_ref().unwrap_or(at.scope);
        let has = |key: &str| members.contains_key(key);
        let identifier = node["identifier"].as_str();
        let is_list = identifier.is_none() && (has("@graph") || has("entries"));
        let has_urn = identifier.and_then(urn::publisher).is_some();
        // Another vocabulary, such as schema.org's, may well give an ARD identifier to its node.
        let is_entry = own.as_ref().is_some_and(|own| own.names_base)
            || match (has("displayName"), has_urn) {
                (true, true) => true,
                _ if at.in_property => false,
                (true, false) => scope.names_base,
                (false, true) => scope.names_base || scope.context.is_null(),
                (false, false) => false,
            };
        let known = self.embedded.len();
        // A page's own node may name the base context for the sake of an entry inside it.
        if is_list || !(is_entry && (has("displayName") || has_urn && has("type"))) {
            let holds_nodes = |(key, value): &(&String, &Value)| {
                is_container(value) && !OPAQUE.contains(&key.as_str())
            };
            for (key, value) in members.iter().filter(holds_nodes) {
                let lists = is_list && matches!(key.as_str(), "@graph" | "entries");
                let below = Position {
                    scope,
                    in_property: at.in_property || !lists,
                    ..at
                };
                self.collect(value, below, &json::child(pointer, key));
            }
        }
        if is_entry && !is_list && self.embedded.len() == known {
            self.context_bytes = (self.context_bytes).saturating_add(scope.bytes + pointer.len());
            if self.context_bytes <= MAX_CONTEXT_BYTES {
                self.embedded.push(Embedded {
                    node: node.clone(),
                    context: Arc::clone(&scope.context),
                    script: at.script,
                    pointer: pointer.to_owned(),
                });
            }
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
