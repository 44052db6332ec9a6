//! A DNS server of fixed records, over UDP on loopback. It never asks another server.

use std::net::{Ipv4Addr, SocketAddr};

use anyhow::Result;
use hickory_proto::op::{Message, ResponseCode};
use hickory_proto::rr::rdata::svcb::{Mandatory, SvcParamKey, SvcParamValue, Unknown};
use hickory_proto::rr::rdata::{SVCB, TXT};
use hickory_proto::rr::{self, Name, RData};
use serde::{Deserialize, Serialize};
use tokio::net::UdpSocket;

use super::task::Task;

#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    name: String,
    #[serde(flatten)]
    data: Data,
    /// Of an SVCB record: 0 for an alias, and 1 when it is left out.
    priority: Option<u16>,
    port: Option<u16>,
    /// The numbers of its mandatory keys, in order. Each but the port's gets an empty value.
    #[serde(default)]
    mandatory: Vec<u16>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Data {
    /// The target, which may be `.`.
    Svcb(String),
    Txt(String),
}

impl Record {
    fn encode(&self) -> Result<rr::Record> {
        let absolute = |name: &str| Name::from_ascii(format!("{}.", name.trim_end_matches('.')));
        let data = match &self.data {
            Data::Svcb(target) => {
                let priority = self.priority.unwrap_or(1);
                RData::SVCB(SVCB::new(priority, absolute(target)?, self.parameters()))
            }
            Data::Txt(text) => RData::TXT(TXT::try_new([text.as_bytes()].into_iter())?),
        };
        Ok(rr::Record::from_rdata(absolute(&self.name)?, 60, data))
    }

    fn parameters(&self) -> Vec<(SvcParamKey, SvcParamValue)> {
        let keys = Vec::from_iter(self.mandatory.iter().copied().map(SvcParamKey::from));
        let empty = |key: &SvcParamKey| (*key, SvcParamValue::Unknown(Unknown(Vec::new())));
        let others = keys.iter().filter(|key| **key != SvcParamKey::Port);
        let mut all = Vec::from_iter(others.map(empty));
        if let Some(port) = self.port {
            all.push((SvcParamKey::Port, SvcParamValue::Port(port)));
        }
        if !keys.is_empty() {
            let value = SvcParamValue::Mandatory(Mandatory(keys));
            all.push((SvcParamKey::Mandatory, value));
        }
        all.sort_by_key(|(key, _)| u16::from(*key));
        all
    }
}

/// Serves until it is dropped.
pub struct Server {
    pub address: SocketAddr,
    _task: Task,
}

impl Server {
    pub async fn start(records: &[Record]) -> Result<Self> {
        let zone: Vec<_> = records.iter().map(Record::encode).collect::<Result<_>>()?;
        let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let address = socket.local_addr()?;
        let _task = Task::from_iter([async move {
            let mut packet = [0; 4096];
            while let Ok((length, peer)) = socket.recv_from(&mut packet).await {
                if let Some(reply) = packet.get(..length).and_then(|query| answer(query, &zone)) {
                    let _ = socket.send_to(&reply, peer).await;
                }
            }
            Ok(())
        }]);
        Ok(Self { address, _task })
    }
}

fn answer(packet: &[u8], zone: &[rr::Record]) -> Option<Vec<u8>> {
    let request = Message::from_vec(packet).ok()?;
    let query = request.queries.first()?;
    let mut reply = Message::response(request.metadata.id, request.metadata.op_code);
    reply.metadata.authoritative = true;
    let named = || zone.iter().filter(|record| record.name == query.name);
    if named().next().is_none() {
        reply.metadata.response_code = ResponseCode::NXDomain;
    }
    let answers = named().filter(|record| record.record_type() == query.query_type);
    reply.add_query(query.clone()).add_answers(answers.cloned());
    reply.to_vec().ok()
}
