//! Reads scenario files, and refuses one that could not run as its author meant.

use std::sync::Mutex;

use anyhow::{Context as _, Result, bail, ensure};
use serde_json::Value;

use super::facts::check_names;
use super::headers;
use super::scenario::Scenario;
use crate::role::loader::{Loader, Syntax};

pub static SCENARIOS: Loader<Scenario> = Loader {
    folders: &["suites/registry"],
    schema: "suites/formats/scenarios.schema.json",
    syntax: Syntax::Yaml,
    read,
    cache: Mutex::new(None),
};

fn read(bytes: &[u8]) -> Result<Vec<Scenario>> {
    let file: Value = serde_json::from_slice(bytes)?;
    let mut scenarios = Vec::new();
    for written in file["scenarios"].as_array().into_iter().flatten() {
        for written in for_each_term(written)? {
            let id = written["id"].to_string();
            scenarios.push(scenario(written).with_context(|| format!("scenario {id}"))?);
        }
    }
    Ok(scenarios)
}

/// A scenario with `terms` stands for one scenario for each term, with `<term>` filled in.
fn for_each_term(written: &Value) -> Result<Vec<Value>> {
    let mut template = written.clone();
    let Some(terms) = template
        .as_object_mut()
        .and_then(|members| members.remove("terms"))
    else {
        return Ok(vec![template]);
    };
    template["term"] = Value::from("<term>");
    let terms = terms
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str);
    let template = template.to_string();
    terms
        .map(|term| Ok(serde_json::from_str(&template.replace("<term>", term))?))
        .collect()
}

fn scenario(written: Value) -> Result<Scenario> {
    check_names(&written["steps"].to_string())?;
    let scenario: Scenario = serde_json::from_value(written)?;
    let mut names = Vec::new();
    for step in &scenario.steps {
        for earlier in step.checks.iter().flat_map(|check| check.kind.earlier()) {
            ensure!(
                names.contains(&earlier),
                "no earlier step is named `{earlier}`"
            );
        }
        headers::check(step)?;
        names.extend(step.name.as_deref());
        let mode = step.search.as_ref().and_then(|body| body.get("federation"));
        let local = mode.is_none_or(|mode| mode == "none" || mode == "referrals");
        if (step.default_federation || !local) && !scenario.id.starts_with("federation/") {
            bail!("only a scenario under `federation/` may make the registry ask its peers");
        }
    }
    ensure!(
        !scenario.requirements().is_empty(),
        "it names no requirement, so it cannot fail"
    );
    Ok(scenario)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scenario_that_cannot_run_as_meant_is_refused() {
        let accepted = "expect: {accepted: search.endpoint}";
        for (step, words) in [
            (
                format!("search: {{query: '${{txet}}'}}, {accepted}"),
                "no fact `${txet}`",
            ),
            (
                format!("search: {{federation: auto}}, {accepted}"),
                "under `federation/`",
            ),
            (
                format!("get: '/${{text|escaped}}', {accepted}"),
                "no fact `${text|escaped}`",
            ),
            (format!("search: {{}}, pgaes: 2, {accepted}"), "pgaes"),
            (
                "search: {}, expect: {accepted: search.nope}".to_owned(),
                "not a requirement id",
            ),
            (
                "search: {}, checks: [{check: same, of: x, requirement: filter.scalar}]".to_owned(),
                "named `x`",
            ),
            (
                "search: {}, checks: [{check: ends, max: 1, requirement: paging.ends}]".to_owned(),
                "`max`",
            ),
            ("search: {}".to_owned(), "cannot fail"),
        ] {
            let file =
                format!("format: 1\nscenarios: [{{id: a/b, description: d, steps: [{{{step}}}]}}]");
            let error = format!(
                "{:#}",
                SCENARIOS
                    .parse("a.yaml", file.as_bytes())
                    .err()
                    .expect(&step)
            );
            assert!(error.contains(words), "{error}");
        }
    }
}
