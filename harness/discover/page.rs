//! The entries that a web page embeds as JSON-LD (ruling A29).

use scraper::{ElementRef, Html};
use serde_json::Value;

use crate::rules::context::BASE_URL;
use crate::rules::{json, urn};

/// Other JSON-LD on the page is none of our business.
pub fn entries(html: &str) -> Vec<Value> {
    let document = Html::parse_document(html);
    let scripts = document
        .root_element()
        .descendent_elements()
        .filter(is_json_ld);
    let nodes =
        scripts.filter_map(|script| json::parse(script.text().collect::<String>().as_bytes()).ok());
    nodes.filter(is_entry).collect()
}

fn is_json_ld(element: &ElementRef<'_>) -> bool {
    let essence = element
        .attr("type")
        .and_then(|label| label.split(';').next());
    element.value().name() == "script"
        && essence.is_some_and(|essence| essence.trim().eq_ignore_ascii_case("application/ld+json"))
}

fn is_entry(node: &Value) -> bool {
    let context = &node["@context"];
    *context == BASE_URL
        || context[0] == BASE_URL
        || node["identifier"]
            .as_str()
            .and_then(urn::publisher)
            .is_some()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_entries_in_json_ld_scripts_are_read() {
        let html = r#"<!-- <script type="application/ld+json">{"identifier":"urn:air:a.example:x"}</script> -->
            <script>{"identifier":"urn:air:a.example:y"}</script>
            <script type="application/ld+json">{"@context":"https://schema.org","identifier":"7"}</script>
            <SCRIPT TYPE='Application/LD+JSON; charset=utf-8'>{"identifier":"urn:air:a.example:z&amp;"}</SCRIPT>"#;
        assert_eq!(
            super::entries(html),
            [serde_json::json!({"identifier": "urn:air:a.example:z&amp;"})]
        );
    }
}
