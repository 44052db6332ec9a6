//! The SARIF 2.1.0 report, as GitHub code scanning takes it: a result for each recorded place.
//!
//! Code scanning wants a path in the checkout for every result. For a fetched document, the path
//! is its URL without `https://`. For a finding outside any document, it is the case's id.

use std::cmp::Reverse;
use std::collections::HashMap;

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use ring::digest::{SHA256, digest};
use serde_json::{Value, json};

use super::text::{cut, visible};
use super::{account, gate, summary, trace};
use crate::catalogue::Severity;
use crate::record::{CaseResult, Finding, Place, Record, Source, Verdict, Waivers};

pub const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// Code scanning shows no more results of one run than this, and no longer description.
const RESULTS: usize = 5000;
const TEXT_CHARS: usize = 1000;
/// A colon is encoded too, or a first segment that has one would read as a scheme.
const IN_PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

pub fn render(record: &Record) -> Value {
    let mut findings: Vec<_> = summary::findings(record).collect();
    findings.sort_by_key(|(_, finding)| Reverse((record.fails_gate(finding), finding.severity)));
    let mut places = findings.iter().flat_map(|&(case, finding)| {
        let places = finding.places();
        places.map(move |place| (case, finding, place))
    });
    let mut log = Log::new(record);
    let shown = places.by_ref().take(RESULTS);
    let results: Vec<Value> = shown
        .map(|(case, finding, place)| log.result(case, finding, place))
        .collect();
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": record.tool.name,
                "version": record.tool.version,
                "rules": log.rules,
            }},
            "invocations": [invocation(record, places.count())],
            "columnKind": "unicodeCodePoints",
            "results": results,
            "properties": {
                "verdict": record.verdict,
                "target": visible(&record.target),
                "scope": summary::scope(record),
            },
        }],
    })
}

struct Log<'a> {
    record: &'a Record,
    rules: Vec<Value>,
    rule_indexes: HashMap<&'a str, usize>,
    /// The reason of each waiver, by case and requirement.
    waived: HashMap<(&'a str, &'a str), &'a str>,
    /// How many results have had each fingerprint.
    alike: HashMap<String, usize>,
}

impl<'a> Log<'a> {
    fn new(record: &'a Record) -> Self {
        let waived = record.baseline.iter().flat_map(Waivers::sufficient);
        Self {
            record,
            rules: Vec::new(),
            rule_indexes: HashMap::new(),
            waived: waived.map(|it| (it.key(), it.reason.as_str())).collect(),
            alike: HashMap::new(),
        }
    }

    fn result(&mut self, case: &'a CaseResult, finding: &'a Finding, place: &Place) -> Value {
        let (record, id) = (self.record, finding.requirement.as_str());
        let index = *self.rule_indexes.entry(id).or_insert_with(|| {
            self.rules.push(rule(record, finding));
            self.rules.len() - 1
        });
        let (uri, is_file) = artifact(case, place);
        let fingerprint = self.fingerprint(case, finding, place, &uri);
        let region = place.source.as_ref().map(region);
        let waived = self.waived.get(&(case.id.as_str(), id));
        let waived = waived.filter(|_| record.fails_gate(finding));
        let mut result = json!({
            "ruleId": visible(id),
            "ruleIndex": index,
            // Code scanning ignores `suppressions`, and would fail a check on an error.
            "level": if waived.is_some() { "note" } else { level(record, finding) },
            "message": message(&told(finding, place)),
            "locations": [{"physicalLocation": {
                "artifactLocation": {"uri": uri},
                "region": region.unwrap_or_else(|| json!({"startLine": 1})),
            }}],
            "partialFingerprints": {"ardFinding/v1": fingerprint},
            "properties": {"case": visible(&case.id)},
        });
        // The one key that code scanning reads. For a file, its upload action computes it.
        if !is_file {
            result["partialFingerprints"]["primaryLocationLineHash"] = json!(fingerprint);
        }
        // SARIF wants the member on all results of a run or on none.
        if record.baseline.is_some() {
            let suppression = |why: &&str| json!({"kind": "external", "status": "accepted", "justification": visible(why)});
            result["suppressions"] = waived.into_iter().map(suppression).collect();
        }
        result
    }

    /// Has no line, column or array index in it, so it outlasts reformatting and moved entries.
    /// What a live target said is left out too, since it varies from run to run.
    fn fingerprint(&mut self, case: &CaseResult, of: &Finding, place: &Place, uri: &str) -> String {
        let steps = place.pointer.split('/');
        let names: Vec<_> = steps.filter(|it| it.parse::<usize>().is_err()).collect();
        let said = place.source.as_ref().map(|_| &place.message);
        let identity = json!([case.id, of.requirement, uri, names, said]).to_string();
        let hash = URL_SAFE_NO_PAD.encode(&digest(&SHA256, identity.as_bytes()).as_ref()[..12]);
        let count = self.alike.entry(hash.clone()).or_default();
        *count += 1;
        format!("{hash}:{count}")
    }
}

fn rule(record: &Record, finding: &Finding) -> Value {
    let id = &finding.requirement;
    let info = record.requirement(id);
    let short = info.map_or(id, |info| &info.summary);
    let cited = info.map(|info| summary::citation_at(record, info, record.severity(finding)));
    let full = cited.map_or_else(|| short.clone(), |cited| format!("{short} ({cited})"));
    let link = info.and_then(|info| trace::link(record, info));
    // Code scanning shows `help`, and not `helpUri`.
    let mut help = format!("{full}.");
    for ruling in info.into_iter().flat_map(trace::rulings) {
        help += &format!(" Ruling {}: {}", ruling.id, ruling.summary);
    }
    help.extend(link.iter().map(|link| format!(" See <{link}>.")));
    let mut rule = json!({
        "id": visible(id),
        "shortDescription": message(short),
        "fullDescription": message(&full),
        "help": message(&format!("{help} For more, run: ard-conformance explain {id}")),
        "defaultConfiguration": {"level": level(record, finding)},
    });
    if let Some(link) = link {
        rule["helpUri"] = json!(link);
    }
    rule
}

fn level(record: &Record, finding: &Finding) -> &'static str {
    match record.severity(finding) {
        _ if record.fails_gate(finding) => "error",
        Severity::Warn => "warning",
        _ => "note",
    }
}

/// What is wrong at the place, what to change, and how many places the record did not keep.
fn told(finding: &Finding, place: &Place) -> String {
    let bare = Place {
        source: None,
        ..place.clone()
    };
    let mut text = cut(&account::place(&bare), TEXT_CHARS / 2);
    text.extend(finding.hint.iter().map(|hint| format!(". {hint}")));
    let (count, listed) = (finding.count, finding.also.len() + 1);
    if count > listed {
        text += &format!(" (Seen {count} times, of which {listed} are listed.)");
    }
    text
}

/// Even in plain text, SARIF reads `{0}` as a placeholder and `[a](b)` as a link.
fn message(text: &str) -> Value {
    let text = cut(&visible(text), TEXT_CHARS).replace("](", "] (");
    json!({"text": text.replace('{', "{{").replace('}', "}}")})
}

/// The URI of what the place is in, and whether that is a local file.
fn artifact(case: &CaseResult, place: &Place) -> (String, bool) {
    let encoded = |path: &str| {
        let segments = path.split('/').filter(|it| !matches!(*it, "" | "."));
        let segments = segments.map(|it| utf8_percent_encode(it, IN_PATH).to_string());
        segments.collect::<Vec<_>>().join("/")
    };
    let Some(file) = place.file() else {
        return (encoded(&case.id), false);
    };
    match file.split_once("://") {
        Some(("http" | "https", address)) => (encoded(address), false),
        _ if file.starts_with('/') => (format!("file:///{}", encoded(file)), true),
        _ => (encoded(file), file != "<stdin>"),
    }
}

fn region(source: &Source) -> Value {
    let (start, end) = source.underline;
    let marked = source.snippet.get(start..end).unwrap_or_default();
    let (line, column) = (source.line.max(1), source.column.max(1));
    json!({
        "startLine": line,
        "startColumn": column,
        "endLine": line,
        "endColumn": column.saturating_add(marked.chars().count()),
    })
}

/// A run with gaps is unsuccessful: a result that it lacks may not have been fixed.
fn invocation(record: &Record, left_out: usize) -> Value {
    let cases = record.results.iter();
    let broken = cases.filter(|it| summary::lacks_finding(it));
    let broken = broken.map(|case| format!("{}: {}", case.id, summary::reason(case)));
    let errors = gate::unmet(record).into_iter().chain(record.gaps.clone());
    let errors = errors.chain(broken).take(RESULTS);
    let cut_short = (left_out > 0).then(|| format!("{left_out} more results were left out"));
    let notes = errors.map(|text| ("error", text));
    let notes = notes.chain(cut_short.map(|text| ("warning", text)));
    let notes = notes.map(|(level, text)| json!({"level": level, "message": message(&text)}));
    json!({
        "executionSuccessful": record.gaps.is_empty() && record.verdict != Verdict::Incomplete,
        "exitCode": record.exit_code(),
        "toolExecutionNotifications": notes.collect::<Vec<_>>(),
    })
}
