//! The HTML report.

use askama::Template;

use crate::record::Record;

#[derive(Template)]
#[template(
    ext = "html",
    source = "<!doctype html><meta charset=utf-8><title>ARD conformance</title><pre>{{ text }}</pre>"
)]
struct Page {
    text: String,
}

pub fn render(record: &Record) -> anyhow::Result<String> {
    let text = super::terminal::render(record, true);
    let text = anstream::adapter::strip_str(&text).to_string();
    Ok(Page { text }.render()?)
}
