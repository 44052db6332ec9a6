//! Reads a table of the prose that lists the members of an object.

use super::types::Types;

/// What the first column of such a table is called.
const FIRST_COLUMNS: [&str; 6] = ["field", "term", "member", "property", "parameter", "name"];

pub struct Row {
    pub cells: Vec<String>,
    pub start: usize,
}

pub struct Table {
    pub fields: Vec<Field>,
    pub section: Option<usize>,
}

/// What a table does not say is `None`.
pub struct Field {
    pub name: String,
    pub types: Option<Types>,
    pub is_required: Option<bool>,
    pub start: usize,
}

impl Table {
    /// `lead` is the sentence above it, which may say that all its fields are required.
    pub fn read(lead: &str, rows: &[Row], section: Option<usize>) -> Option<Self> {
        let (head, rows) = rows.split_first()?;
        let titles = Vec::from_iter(head.cells.iter().map(|it| it.to_lowercase()));
        FIRST_COLUMNS
            .contains(&titles.first()?.as_str())
            .then_some(())?;
        let column = |start: &str| titles.iter().position(|it| it.starts_with(start));
        let by_lead = match lead.to_lowercase() {
            lead if lead.contains("one of") => None,
            lead if lead.contains("optional") => Some(false),
            _ => (lead.contains("MUST") && lead.ends_with(':')).then_some(true),
        };
        let mut fields = Vec::new();
        for row in rows {
            let cell = |start: &str| row.cells.get(column(start)?);
            let names = row.cells.first()?.split([',', ' ']);
            let names = Vec::from_iter(names.filter(|it| !["", "or"].contains(it)));
            let said = cell("requir")
                .or(cell("descri"))
                .and_then(|it| is_required(it));
            // Of several names in one row, any one may do.
            let is_required = said.or(by_lead).filter(|it| !it || names.len() == 1);
            fields.extend(names.iter().map(|name| Field {
                name: (*name).to_owned(),
                types: cell("type").and_then(|it| types(it)),
                is_required,
                start: row.start,
            }));
        }
        Some(Self { fields, section })
    }
}

/// By a cell's first word, if that stands alone. "Required for search" says nothing firm.
fn is_required(cell: &str) -> Option<bool> {
    let first = cell.split(['.', '(', ',', ':']).next()?.trim();
    match first.to_lowercase().as_str() {
        "required" | "must" | "yes" => Some(true),
        "optional" | "may" | "should" | "recommended" | "no" => Some(false),
        _ => None,
    }
}

/// Reads `Object/String`, `Map`, `Array of strings` or `String[]`.
fn types(cell: &str) -> Option<Types> {
    let cell = cell.to_lowercase();
    let outer = cell.split(['<', '(']).next()?.split(" of ").next()?;
    let words = outer.split([' ', '/', '|', ',']).map(|word| match word {
        "map" => "object",
        "list" => "array",
        _ if word.ends_with("[]") => "array",
        _ => word,
    });
    Some(Types::named(words)).filter(|it| *it != Types::NONE)
}
