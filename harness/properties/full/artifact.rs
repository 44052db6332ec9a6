//! Artifacts: how a file was saved or delivered changes no finding, and a listing tells the truth.

use std::io::{Cursor, Read as _, Write as _};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde_json::{Value, json};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::catalogue::Edition;
use crate::properties::oracle::{breached, stays_within};
use crate::properties::seeds;
use crate::record::Judgement;
use crate::rules::artifact::{self, Artifact, Format};
use crate::rules::{entry, json};

pub fn seeds() -> Vec<Vec<u8>> {
    let seed = |vector: &Value| {
        let mut entry = vector["entry"].clone();
        entry["label"] = vector["served"]["type"].clone();
        [seeds::bytes(&entry), seeds::written(&vector["served"])].join(&b'\n')
    };
    Vec::from_iter(seeds::vectors("vectors/artifacts").iter().map(seed))
}

/// The input is an entry with the server's `label` added, a line break, and the artifact.
pub fn served(input: &[u8]) {
    let mut parts = input.splitn(2, |byte| *byte == b'\n').map(<[u8]>::to_vec);
    let Ok(mut entry @ Value::Object(_)) = json::parse(&parts.next().unwrap_or_default()) else {
        return;
    };
    let bytes = parts.next().unwrap_or_default();
    let mut inline = Judgement::new(Edition::default());
    artifact::judge_data(&entry, "", true, &mut inline);
    stays_within(&inline, &artifact::REQUIREMENTS);
    fetched(&entry, &bytes);

    (entry["digest"], entry["label"]) = (Value::Null, Value::Null);
    let (Ok(text), None) = (str::from_utf8(&bytes), Format::of(&bytes)) else {
        return;
    };
    let Some(plain) = fetched(&entry, &bytes).filter(|_| !text.contains(['\r', '\u{feff}'])) else {
        return;
    };
    let resaved = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let again = fetched(&entry, resaved.as_bytes()).unwrap();
    assert_eq!(breached(&again), breached(&plain));
    let is_json = entry["type"]
        .as_str()
        .is_some_and(|it| it.ends_with("card+json"));
    if let (Ok(data @ Value::Object(_)), true) =
        (json::parse(&bytes), is_json && !entry::is_catalog(&entry))
    {
        let mut inline = Judgement::new(Edition::default());
        entry["data"] = data;
        artifact::judge_data(&entry, "", true, &mut inline);
        assert_eq!(breached(&inline), breached(&plain));
    }
}

/// `None` if the artifact is past a limit.
fn fetched(entry: &Value, bytes: &[u8]) -> Option<Judgement> {
    let mut j = Judgement::new(Edition::default());
    let (pointer, label) = (String::new(), entry["label"].as_str());
    Artifact {
        entry,
        pointer,
        j: &mut j,
    }
    .fetched(bytes, label)
    .ok()?;
    stays_within(&j, &artifact::REQUIREMENTS);
    Some(j)
}

pub fn archives() -> Vec<Vec<u8>> {
    let vectors = seeds::vectors("vectors/artifacts");
    let all = vectors.iter().map(|it| seeds::written(&it["served"]));
    let unpacked = all.filter_map(|bytes| match Format::of(&bytes)? {
        Format::Zip => Some(bytes),
        Format::Gzip => {
            let mut tar = Vec::new();
            GzDecoder::new(&bytes[..]).read_to_end(&mut tar).ok()?;
            // A tar file ends in a long run of zeros.
            tar.truncate(4096);
            Some(tar)
        }
    });
    unpacked.chain([oversized()]).collect()
}

/// A small zip file whose SKILL.md is past our limit.
fn oversized() -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("SKILL.md", SimpleFileOptions::default())
        .unwrap();
    zip.write_all(&vec![b' '; 1 << 20]).unwrap();
    zip.finish().unwrap().into_inner()
}

/// The input is a zip file, or else a tar file, since few mutations would survive gzip.
pub fn archive(input: &[u8]) {
    let (format, suffixes, bytes) = if Format::of(input) == Some(Format::Zip) {
        (Format::Zip, ["zip", "gzip"], input.to_vec())
    } else {
        let mut packed = GzEncoder::new(Vec::new(), Compression::none());
        packed.write_all(input).unwrap();
        (Format::Gzip, ["gzip", "zip"], packed.finish().unwrap())
    };
    let [is_clean, passes_as_other] = suffixes.map(|suffix| {
        let entry = json!({"type": format!("application/agent-skills+{suffix}")});
        fetched(&entry, &bytes).is_some_and(|j| j.findings().is_empty())
    });
    assert!(!passes_as_other);
    let Ok(listing) = format.list(&bytes, "SKILL.md") else {
        return assert!(!is_clean);
    };
    let leaves = |name: &String| name.starts_with('/') || format!("/{name}/").contains("/../");
    assert!(listing.escape.is_some() || !listing.names.iter().any(leaves));
    let has_main = listing.names.iter().any(|name| name == "SKILL.md");
    assert_eq!(has_main, listing.main.is_some_and(|it| it.0 == "SKILL.md"));
    assert!(!is_clean || has_main && listing.escape.is_none());
}
