//! Resolves the SVCB records of a name to endpoints (RFC 9460 §3).

use hickory_proto::rr::Name;
use hickory_proto::rr::rdata::svcb::{SVCB, SvcParamKey, SvcParamValue};

/// The RFC has a client bound the chain, and discourages one of over eight aliases.
const MAX_ALIASES: usize = 8;
/// The parameters that we use, or can do without. We cannot encrypt a ClientHello.
const UNDERSTOOD: [SvcParamKey; 5] = [
    SvcParamKey::Alpn,
    SvcParamKey::NoDefaultAlpn,
    SvcParamKey::Port,
    SvcParamKey::Ipv4Hint,
    SvcParamKey::Ipv6Hint,
];

/// A host, and its port if a record gives one.
pub type Endpoint = (Name, Option<u16>);

/// The most preferred first. `ask` gives the records of a name, each with its owner.
pub async fn endpoints<F: Future<Output = Result<Vec<(Name, SVCB)>, String>>>(
    mut name: Name,
    ask: impl Fn(Name) -> F,
) -> Result<Vec<Endpoint>, String> {
    for aliases in 0..=MAX_ALIASES {
        let mut records = ask(name.clone()).await?;
        // A client chooses among equals at random, but our report has to be reproducible.
        records.sort_by_key(|(_, it)| (it.svc_priority, it.target_name.clone(), port(it)));
        match records.first() {
            // An alias to the root says that there is no such service (§2.5.1).
            Some((_, alias)) if alias.svc_priority == 0 && alias.target_name.is_root() => {
                return Ok(Vec::new());
            }
            // Records in service mode beside an alias are ignored (§2.4.1).
            Some((_, alias)) if alias.svc_priority == 0 => name = alias.target_name.clone(),
            _ => {
                let usable = records.into_iter().filter(|(_, it)| is_compatible(it));
                let mut found: Vec<_> = usable.map(endpoint).collect();
                // The last name of a chain is itself the endpoint of last resort.
                found.extend((aliases > 0 && found.is_empty()).then_some((name, None)));
                return Ok(found);
            }
        }
    }
    Err(format!("a chain of over {MAX_ALIASES} aliases, or a loop"))
}

/// In service mode, the root as target stands for the record's owner (§2.5.2).
fn endpoint((owner, record): (Name, SVCB)) -> Endpoint {
    let port = port(&record);
    match record.target_name.is_root() {
        true => (owner, port),
        false => (record.target_name, port),
    }
}

fn port(record: &SVCB) -> Option<u16> {
    record.svc_params.iter().find_map(|(_, value)| match value {
        SvcParamValue::Port(port) => Some(*port),
        _ => None,
    })
}

/// Whether each mandatory key is there, and is one that we understand (§8).
fn is_compatible(record: &SVCB) -> bool {
    let is_met = |key: &SvcParamKey| {
        UNDERSTOOD.contains(key) && record.svc_params.iter().any(|(given, _)| given == key)
    };
    record.svc_params.iter().all(|(_, value)| match value {
        SvcParamValue::Mandatory(keys) => keys.0.iter().all(is_met),
        _ => true,
    })
}
