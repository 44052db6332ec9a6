//! Lists a zip file or a gzipped tar file in memory. Nothing is unpacked.

use std::io::{self, Cursor, Read};

use flate2::read::GzDecoder;
use zip::ZipArchive;

const MAX_MEMBERS: usize = 10_000;
/// Of the one member that is read, and of all that a tar file has to be read through.
const MAX_FILE: u64 = 1 << 20;
const MAX_TAR: u64 = 64 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Zip,
    Gzip,
}

#[derive(Default)]
pub struct Listing {
    pub names: Vec<String>,
    /// The first member whose path or link leads out of the archive.
    pub escape: Option<String>,
    /// The wanted file nearest the root, with its path.
    pub main: Option<(String, Vec<u8>)>,
}

impl Format {
    pub fn of(bytes: &[u8]) -> Option<Self> {
        match bytes {
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Some(Self::Zip),
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Zip => "a zip file",
            Self::Gzip => "a gzipped tar file",
        }
    }

    /// An error of the kind `FileTooLarge` is a limit of ours, and no fault of the archive's.
    pub fn list(self, bytes: &[u8], wanted: &str) -> io::Result<Listing> {
        let mut listing = Listing::default();
        if self == Self::Zip {
            let mut archive = ZipArchive::new(Cursor::new(bytes))?;
            for index in 0..archive.len() {
                let member = archive.by_index(index)?;
                let name = member.name()?.into_owned();
                listing.add(&name, "", wanted, member)?;
            }
            return Ok(listing);
        }
        let mut stream = GzDecoder::new(bytes).take(MAX_TAR);
        let listed = tar::Archive::new(&mut stream)
            .entries()
            .and_then(|mut members| {
                members.try_for_each(|member| {
                    let member = member?;
                    let name = String::from_utf8_lossy(&member.path_bytes()).into_owned();
                    let link = member.link_name_bytes().unwrap_or_default();
                    let link = String::from_utf8_lossy(&link).into_owned();
                    listing.add(&name, &link, wanted, member)
                })
            });
        match stream.limit() {
            0 => Err(too_large(format!(
                "it unpacks to over {} MiB",
                MAX_TAR >> 20
            ))),
            _ => listed.map(|()| listing),
        }
    }
}

impl Listing {
    fn add(&mut self, name: &str, link: &str, wanted: &str, content: impl Read) -> io::Result<()> {
        if self.names.len() == MAX_MEMBERS {
            return Err(too_large(format!("it has over {MAX_MEMBERS} members")));
        }
        let name = name.replace('\\', "/").trim_start_matches("./").to_owned();
        let steps = || name.split('/');
        let climbs = link.split('/').filter(|it| *it == "..").count();
        if name.starts_with('/')
            || steps().any(|it| it == "..")
            || link.starts_with('/')
            || climbs >= steps().count()
        {
            self.escape.get_or_insert_with(|| name.clone());
        }
        let is_nearer = self
            .main
            .as_ref()
            .is_none_or(|it| it.0.contains('/') && name == wanted);
        let is_wanted = steps().count() <= 2 && steps().next_back() == Some(wanted);
        if is_wanted && is_nearer && !name.starts_with('.') {
            let mut bytes = Vec::new();
            if content.take(MAX_FILE).read_to_end(&mut bytes)? as u64 == MAX_FILE {
                return Err(too_large(format!(
                    "its {wanted} is over {} MiB",
                    MAX_FILE >> 20
                )));
            }
            self.main = Some((name.clone(), bytes));
        }
        self.names.push(name);
        Ok(())
    }
}

fn too_large(why: String) -> io::Error {
    io::Error::new(io::ErrorKind::FileTooLarge, why)
}
