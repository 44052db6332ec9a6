//! The latency of each endpoint, and the requests that were sent again.

use std::collections::HashSet;
use std::sync::Mutex;

use serde_json::{Value, json};

use crate::auditor::Auditor;
use crate::record::faults;
use crate::stub::{in_front_of, response, throttled};
use crate::support::Reference;

#[test]
fn the_figures_follow_from_the_exchanges_and_an_edit_is_caught() {
    let (auditor, reference) = (Auditor::new(), Reference::start(&[]));
    let mishaps = [
        response(502, "", ""),
        response(502, "", ""),
        throttled(0),
        Vec::new(),
    ];
    let state = Mutex::new((Vec::from(mishaps), HashSet::new()));
    let stub = in_front_of(&reference, move |_, seen| {
        let (mishaps, asked) = &mut *state.lock().unwrap();
        let is_new = asked.insert((seen.path().to_owned(), seen.body.clone()));
        is_new.then(|| mishaps.pop()).flatten()
    });
    let reports = "--json r.json --sign key.pem --junit j.xml --markdown m.md --html h.html";
    let line = format!("registry {}/ --only search/request {reports}", stub.url);
    let ran = auditor.expect(0, &line);
    let record = auditor.json("r.json");
    assert_eq!(faults(&record), [""; 0]);
    let (traffic, requests) = (&record["traffic"], stub.seen().len() - 4);
    assert_eq!(traffic["requests"], requests);
    assert_eq!(
        traffic["repeated"],
        json!({"502": 2, "dropped": 1, "429": 1})
    );

    for (endpoint, path) in [
        ("search", "/search"),
        ("explore", "/explore"),
        ("list", "/agents"),
    ] {
        let is_due = |it: &&Value| {
            let [id, url] = [&it["id"], &it["request"]["url"]].map(|it| it.as_str().unwrap());
            !id.contains('~') && url.contains(path)
        };
        let sent = record["exchanges"]
            .as_array()
            .unwrap()
            .iter()
            .filter(is_due);
        let times = Vec::from_iter(sent.map(|it| it["millis"].as_u64().unwrap()));
        let least_that_covers = |percent: usize| {
            let within = |limit: &u64| times.iter().filter(|it| *it <= limit).count();
            let covering = times
                .iter()
                .filter(|it| within(it) * 100 >= times.len() * percent);
            covering.min()
        };
        let [median, p95, worst] = [50, 95, 100].map(least_that_covers);
        let count = times.len();
        let due =
            json!({"count": count, "medianMillis": median, "p95Millis": p95, "worstMillis": worst});
        assert_eq!(traffic["latency"][endpoint], due);
    }
    let sentence = format!(
        "4 of {requests} requests were sent again: 2 after a 502, 1 after a dropped connection, 1 after a 429"
    );
    for text in [ran.stdout, auditor.read("m.md"), auditor.read("h.html")] {
        assert!(
            text.contains(&sentence) && text.contains("list: median "),
            "{text}"
        );
    }
    let junit = auditor.read("j.xml");
    assert!(
        junit.contains(r#"name="repeated.502" value="2""#),
        "{junit}"
    );
    assert!(junit.contains("latency.search.p95-ms"), "{junit}");

    let verify = "verify r.json --key public.pem";
    auditor.expect(0, verify).assert_says("\nGENUINE");
    for pointer in ["/traffic/latency/search/p95Millis", "/traffic/repeated/502"] {
        let mut forged = record.clone();
        *forged.pointer_mut(pointer).unwrap() = json!(987_654);
        auditor.sign("r.json", forged);
        auditor.expect(1, verify).assert_says("traffic: ");
    }
    // As an earlier release wrote it.
    let mut earlier = record;
    earlier.as_object_mut().unwrap().remove("traffic");
    auditor.sign("r.json", earlier);
    auditor.expect(0, verify).assert_says("\nGENUINE");
}
