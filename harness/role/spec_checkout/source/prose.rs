//! Reads the specification's Markdown: its numbered sections, normative sentences and field tables.
//!
//! Only words are kept, so line ends, wrapping and emphasis make no difference.

use std::cmp::Reverse;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::checkout::{Checkout, File, Syntax};
use super::tables::{Row, Table};

const KEYWORDS: [&str; 7] = [
    "MUST",
    "SHALL",
    "REQUIRED",
    "SHOULD",
    "RECOMMENDED",
    "MAY",
    "OPTIONAL",
];
const ABBREVIATIONS: [&str; 5] = ["e.g.", "i.e.", "etc.", "vs.", "cf."];
/// How many words of a sentence that leads into a list each item repeats.
const LEAD_WORDS: usize = 30;

pub struct Prose<'a> {
    pub file: &'a File,
    pub sections: Vec<Section>,
    pub statements: Vec<Statement>,
    pub tables: Vec<Table>,
}

/// From a numbered heading to the next one.
pub struct Section {
    pub number: String,
    pub title: String,
    pub words: Vec<String>,
    pub start: usize,
}

/// A sentence with a keyword of RFC 2119, or a row that says whether a field is required.
pub struct Statement {
    pub words: Vec<String>,
    /// Its keywords, such as "MUST NOT, MAY".
    pub level: String,
    pub section: Option<usize>,
    pub start: usize,
}

impl Section {
    /// Where an edition gives two sections one number, a citation adds the start of the title.
    pub fn is(&self, cited: &str) -> bool {
        let (number, title) = cited.split_once(' ').unwrap_or((cited, ""));
        self.number == number && self.title.starts_with(title)
    }

    pub fn name(&self) -> String {
        format!("§{} {}", self.number, self.title)
    }
}

impl<'a> Prose<'a> {
    /// The file with the most numbered sections, then the others in its folder but for a README.
    pub fn all_in(checkout: &'a Checkout) -> Vec<Self> {
        let files = checkout.files_in(Syntax::Markdown);
        let files = files.filter(|it| !it.is_filed_under("readme"));
        let mut all = Vec::from_iter(files.map(Self::read));
        all.sort_by_key(|it| (Reverse(it.sections.len()), it.file.path.len()));
        let folder = |it: &Self| it.file.path.split_last().map(|it| it.1);
        let home = all.first().filter(|it| !it.sections.is_empty()).map(folder);
        all.retain(|it| Some(folder(it)) == home);
        all
    }

    fn read(file: &'a File) -> Self {
        let mut prose = Self {
            file,
            sections: Vec::new(),
            statements: Vec::new(),
            tables: Vec::new(),
        };
        let (mut text, mut start) = (String::new(), 0);
        // The last paragraph, and those that lead into the lists that are open.
        let (mut last, mut leads) = (Vec::<String>::new(), Vec::<Vec<String>>::new());
        let (mut rows, mut in_table) = (Vec::<Row>::new(), false);
        let options = Options::ENABLE_TABLES | Options::ENABLE_HEADING_ATTRIBUTES;
        for (event, span) in Parser::new_ext(&file.text, options).into_offset_iter() {
            match &event {
                Event::Text(part)
                | Event::Code(part)
                | Event::Html(part)
                | Event::InlineHtml(part) => {
                    start = if text.is_empty() { span.start } else { start };
                    text.push_str(part);
                    continue;
                }
                Event::SoftBreak | Event::HardBreak => {
                    text.push(' ');
                    continue;
                }
                Event::Start(Tag::Emphasis | Tag::Strong | Tag::Link { .. })
                | Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link) => continue,
                _ => {}
            }
            let words = Vec::from_iter(text.split_whitespace().map(str::to_owned));
            text.clear();
            let is_heading = matches!(event, Event::End(TagEnd::Heading(_)));
            match is_heading.then(|| heading(&words, span.start)).flatten() {
                Some(section) => prose.sections.push(section),
                None => prose
                    .sections
                    .iter_mut()
                    .last()
                    .into_iter()
                    .for_each(|it| it.words.extend_from_slice(&words)),
            }
            match &event {
                Event::End(TagEnd::TableCell) => {
                    rows.last_mut()
                        .into_iter()
                        .for_each(|it| it.cells.push(words.join(" ")));
                }
                Event::End(TagEnd::Heading(_) | TagEnd::CodeBlock | TagEnd::HtmlBlock) => {
                    last.clear()
                }
                _ if words.is_empty() || in_table => {}
                _ => {
                    prose.state(leads.last().map_or(&[], Vec::as_slice), &words, start);
                    last = sentences(&words).last().unwrap_or_default().to_vec();
                }
            }
            match event {
                Event::Start(Tag::List(_)) => {
                    let leads_in = last.last().is_some_and(|it| it.ends_with(':'));
                    let end = &last[last.len().saturating_sub(LEAD_WORDS)..];
                    leads.push(Vec::from_iter(
                        end.iter()
                            .filter(|_| leads_in && !level(end).is_empty())
                            .cloned(),
                    ));
                }
                Event::End(TagEnd::List(_)) => drop(leads.pop()),
                Event::Start(Tag::TableHead | Tag::TableRow) => {
                    in_table = true;
                    rows.push(Row {
                        cells: Vec::new(),
                        start: span.start,
                    });
                }
                Event::End(TagEnd::Table) => {
                    in_table = false;
                    prose.tabulate(
                        &std::mem::take(&mut last).join(" "),
                        &std::mem::take(&mut rows),
                    );
                }
                _ => {}
            }
        }
        prose
    }

    /// Keeps a block's normative sentences. Its first one goes on from `lead`.
    fn state(&mut self, lead: &[String], words: &[String], start: usize) {
        for (index, sentence) in sentences(words).enumerate() {
            let words = [if index == 0 { lead } else { &[] }, sentence].concat();
            self.keep(level(&words), words, start);
        }
    }

    fn keep(&mut self, level: String, words: Vec<String>, start: usize) {
        if !level.is_empty() {
            self.statements.push(Statement {
                words,
                level,
                section: self.sections.len().checked_sub(1),
                start,
            });
        }
    }

    fn tabulate(&mut self, lead: &str, rows: &[Row]) {
        let table = Table::read(lead, rows, self.sections.len().checked_sub(1));
        let mut fields = table.iter().flat_map(|it| &it.fields).peekable();
        for row in rows.iter().skip(1) {
            let words = Vec::from_iter(row.cells.join(" | ").split(' ').map(str::to_owned));
            let own = std::iter::from_fn(|| fields.next_if(|it| it.start == row.start));
            let presence = own.last().and_then(|it| it.is_required);
            let presence = presence.map(|it| if it { "REQUIRED" } else { "OPTIONAL" });
            for (index, sentence) in sentences(&words).enumerate() {
                let (level, name) = (level(sentence), &words[..usize::from(index > 0)]);
                let level = match presence {
                    Some(presence) if index == 0 && level.is_empty() => presence.to_owned(),
                    _ => level,
                };
                let name = name.iter().map(|it| format!("{it}:"));
                self.keep(
                    level,
                    name.chain(sentence.iter().cloned()).collect(),
                    row.start,
                );
            }
        }
        self.tables.extend(table);
    }
}

fn sentences(words: &[String]) -> impl Iterator<Item = &[String]> {
    words.split_inclusive(|word| {
        let is_abbreviation = ABBREVIATIONS.contains(&word.trim_start_matches('('));
        word.ends_with(['.', '?', '!']) && !is_abbreviation && !word.ends_with("..")
    })
}

fn level(words: &[String]) -> String {
    let mut found = Vec::<String>::new();
    let bare = |word: &String| word.trim_matches(|c: char| !c.is_alphanumeric()).to_owned();
    let words = Vec::from_iter(words.iter().map(bare));
    for (index, word) in words.iter().enumerate() {
        let near = [index.wrapping_sub(1), index + 1].map(|at| words.get(at));
        let keyword = match near.map(|it| it.is_some_and(|it| it == "NOT")) {
            _ if !KEYWORDS.contains(&word.as_str()) => continue,
            [_, true] => format!("{word} NOT"),
            [true, _] if word == "RECOMMENDED" => format!("NOT {word}"),
            _ => word.clone(),
        };
        if !found.contains(&keyword) {
            found.push(keyword);
        }
    }
    found.join(", ")
}

/// Reads `4. Entries`, `4.2 Terms`, `Appendix C: Names` or `D.1 Schema`.
fn heading(words: &[String], start: usize) -> Option<Section> {
    let is_appendix = words.first()?.eq_ignore_ascii_case("appendix");
    let (number, title) = words[usize::from(is_appendix)..].split_first()?;
    let number = number.trim_end_matches(['.', ':']);
    let is_word = !is_appendix && !number.contains(|c: char| c.is_ascii_digit());
    (is_number(number) && !is_word).then(|| Section {
        number: number.to_owned(),
        title: title.join(" "),
        words: Vec::new(),
        start,
    })
}

pub fn is_number(text: &str) -> bool {
    let mut parts = text.split('.');
    let is_digits = |part: &str| part.parse::<u8>().is_ok();
    let is_first = |part: &str| is_digits(part) || matches!(part.as_bytes(), [b'A'..=b'Z']);
    parts.next().is_some_and(is_first) && parts.all(is_digits)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(text: &str) -> File {
        File {
            name: String::new(),
            path: Vec::new(),
            syntax: Syntax::Markdown,
            text: text.to_owned(),
        }
    }

    #[test]
    fn a_title_tells_apart_two_sections_with_one_number() {
        let file = file("### 7.3 Explore\n\n### 7.3 Protocol Wrappers (Optional)\n");
        let found = Prose::read(&file).sections;
        let at = |cited| found.iter().position(|section| section.is(cited));
        assert_eq!(at("7.3"), Some(0));
        assert_eq!(at("7.3 Protocol Wrappers"), Some(1));
        assert_eq!(at("7.5"), None);
    }

    #[test]
    fn a_statement_is_a_sentence_an_item_or_a_row_with_a_level() {
        let file = file(concat!(
            "It must be so. A name (e.g. `a.b`) **MUST\nNOT** be long. MUSTARD is no keyword.\n\n",
            "A client SHOULD:\n\n- wait;\n- retry. Then it stops.\n\n```\nIt MUST be code.\n```\n\n",
            "| Field | Type | Description |\n|-|-|-|\n| size | Integer | Optional. It MAY be 0. |\n",
        ));
        let found = Prose::read(&file).statements.into_iter();
        let found = Vec::from_iter(found.map(|it| format!("{}: {}", it.level, it.words.join(" "))));
        let expected = [
            "MUST NOT: A name (e.g. a.b) MUST NOT be long.",
            "SHOULD: A client SHOULD:",
            "SHOULD: A client SHOULD: wait;",
            "SHOULD: A client SHOULD: retry.",
            "OPTIONAL: size | Integer | Optional.",
            "MAY: size: It MAY be 0.",
        ];
        assert_eq!(found, expected);
    }
}
