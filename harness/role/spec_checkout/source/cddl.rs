//! Reads a checkout's CDDL (RFC 8610) as a JSON Schema, so that it can be outlined and run like one.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::Arc;

use cddl::pest_bridge::cddl_from_pest_str_checked;

use super::checkout::File;
use super::library::{Library, Node, SchemaFile};
use super::outline::{Outline, Outliner};
use super::translation::translate;
use crate::catalogue::req;
use crate::record::Breach;
use crate::role::spec_checkout::faults::Faults;

/// The parser's time grows exponentially with nesting. ARD's file takes a fiftieth of this.
const MAX_PARSER_CALLS: usize = 10_000_000;

pub struct Grammar<'a> {
    pub file: &'a File,
    pub library: Library,
    /// The rules that describe an object, by name.
    pub rules: BTreeMap<String, (Node, Outline<'a>)>,
}

impl<'a> Grammar<'a> {
    pub fn read(file: &'a File, faults: &mut Faults) -> Option<Self> {
        let requirement = req!("spec.cddl-parses");
        let mut stop = |why: &str| {
            let reason = format!("{} was not read whole: {why}", file.name);
            faults.seen.cut_short(requirement, reason);
        };
        pest::set_call_limit(NonZeroUsize::new(MAX_PARSER_CALLS));
        let (why, at) = match cddl_from_pest_str_checked(&file.text) {
            Ok(parsed) if parsed.rules.is_empty() => ("it has no rule".to_owned(), 0),
            Ok(parsed) => {
                let read = translate(&parsed).and_then(|schema| Self::of(file, schema));
                let read = read.inspect_err(|why| stop(why)).ok();
                faults.seen.saw(requirement);
                return read;
            }
            Err(cddl::Error::PARSER { msg, .. }) if msg.short.contains("limit reached") => {
                stop("it is too long, or nested too deeply");
                return None;
            }
            Err(cddl::Error::PARSER { position, msg }) => (msg.short, position.index),
            Err(error) => (error.to_string(), 0),
        };
        let breach = Breach::new(requirement, "", format!("The CDDL does not parse: {why}"));
        let hint = "mend it by RFC 8610, since nothing is checked by it until then";
        faults.report(breach.hint(hint), Some(file.source_from(at)));
        None
    }

    fn of(file: &'a File, schema: serde_json::Value) -> Result<Self, String> {
        let library = Library(Arc::new(Vec::from_iter(SchemaFile::new(file, schema))));
        let (files, mut rules) = ([file], BTreeMap::new());
        let mut outliner = Outliner::new(&library, &files);
        for (name, node) in library.children(&Node(0, "/$defs".to_owned())) {
            let is_alias = library.definition(node.clone()) != node;
            let outline = outliner
                .outline(&node)
                .filter(|it| !it.members.is_empty() && !is_alias);
            rules.extend(outline.map(|it| (name, (node, it))));
        }
        outliner.excess().map_or(Ok(()), Err)?;
        Ok(Self {
            file,
            library,
            rules,
        })
    }
}
