//! Which proxy a request goes through, by curl's rules.

use std::fmt;
use std::net::IpAddr;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::percent_decode_str;
use reqwest::header::HeaderValue;
use url::{Host, Url};

use super::secrets;
use crate::rules::address::is_loopback;

/// The default is none at all, as our own servers need.
#[derive(Clone, Default)]
pub struct Proxies {
    /// A variable that we cannot use is an error only for the requests that it applies to.
    http: Option<Result<Proxy, String>>,
    https: Option<Result<Proxy, String>>,
    no_proxy: String,
    is_explicit: bool,
}

/// It prints without its login.
#[derive(Clone)]
pub struct Proxy {
    address: String,
    /// The value of `Proxy-Authorization`.
    login: Option<String>,
    /// The flag or the variable that named it.
    pub(super) source: &'static str,
}

impl Proxies {
    /// `flag` replaces the variables, and an empty one means no proxy.
    pub fn new(
        flag: Option<&str>,
        variable: impl Fn(&str) -> Option<String>,
    ) -> Result<Self, String> {
        let first = |names: &[&'static str]| {
            let set = |name| Some((name, variable(name).filter(|it| !it.trim().is_empty())?));
            names.iter().copied().find_map(set)
        };
        let named = |names| first(names).map(|(name, text)| Proxy::parse(&text, name));
        let (http, https) = match flag {
            Some("") => (None, None),
            Some(text) => {
                let proxy = Proxy::parse(text, "--proxy")?;
                proxy.note_secret();
                (Some(Ok(proxy.clone())), Some(Ok(proxy)))
            }
            // Under CGI a stranger's header sets HTTP_PROXY, so curl does not read it.
            None => (
                named(&["http_proxy", "all_proxy", "ALL_PROXY"]),
                named(&["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"]),
            ),
        };
        Ok(Self {
            http,
            https,
            no_proxy: first(&["no_proxy", "NO_PROXY"]).unwrap_or_default().1,
            is_explicit: flag.is_some(),
        })
    }

    /// The address that `--proxy` gave.
    pub fn explicit(&self) -> Option<&str> {
        let proxy = self.http.as_ref().filter(|_| self.is_explicit)?;
        Some(&proxy.as_ref().ok()?.address)
    }

    /// `is_pinned` says that `--resolve` names the host.
    pub(super) fn choose(&self, url: &Url, is_pinned: bool) -> Result<Option<&Proxy>, String> {
        let name = url.domain().unwrap_or_default().trim_end_matches('.');
        let is_local = is_loopback(url) || name.rsplit('.').next() == Some("localhost");
        let mut exempt = self.no_proxy.split([',', ' ']);
        let applies = match is_local {
            true => self.is_explicit,
            false => (self.is_explicit || !is_pinned) && !exempt.any(|it| covers(it, url)),
        };
        let proxy = match url.scheme() {
            "https" => &self.https,
            _ => &self.http,
        };
        let proxy = proxy.as_ref().filter(|_| applies).map(Result::as_ref);
        proxy.transpose().map_err(String::clone)
    }
}

impl Proxy {
    /// Takes `[SCHEME://][USER:PASSWORD@]HOST[:PORT]`. An error never repeats the text.
    fn parse(text: &str, source: &'static str) -> Result<Self, String> {
        let text = text.trim();
        let (scheme, rest) = text.split_once("://").unwrap_or(("http", text));
        let (scheme, usual_port) = match scheme.to_ascii_lowercase().as_str() {
            "http" => ("http", 1080),
            "https" => ("https", 443),
            _ => return Err(format!("{source} has to name an http:// or https:// proxy")),
        };
        let (login, place) = rest.rsplit_once('@').unwrap_or(("", rest));
        // Under its own scheme, a URL would forget that port 80 was written out.
        let url = Url::parse(&format!("proxy://{place}")).ok();
        let address = url.and_then(|url| {
            let (host, port) = (url.host_str()?, url.port().unwrap_or(usual_port));
            Some(format!("{scheme}://{}:{port}", Host::parse(host).ok()?))
        });
        let shape = || format!("write {source} as http://HOST:PORT, or with USER:PASSWORD@ too");
        let login = (!login.is_empty()).then(|| {
            let (user, password) = login.split_once(':').unwrap_or((login, ""));
            let pair = Vec::from_iter(percent_decode_str(&format!("{user}:{password}")));
            format!("Basic {}", STANDARD.encode(pair))
        });
        Ok(Self {
            address: address.ok_or_else(shape)?,
            login,
            source,
        })
    }

    fn note_secret(&self) {
        if let Some(login) = &self.login {
            secrets::known().add_header("proxy-authorization", login);
        }
    }

    pub(super) fn has_login(&self) -> bool {
        self.login.is_some()
    }

    pub(super) fn speaks_tls(&self) -> bool {
        self.address.starts_with("https:")
    }

    pub(super) fn for_client(&self) -> anyhow::Result<reqwest::Proxy> {
        self.note_secret();
        let proxy = reqwest::Proxy::all(&self.address)?;
        Ok(match &self.login {
            Some(login) => proxy.custom_http_auth(HeaderValue::try_from(login)?),
            None => proxy,
        })
    }
}

impl fmt::Display for Proxy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the proxy {}", self.address)
    }
}

/// Whether an item of `NO_PROXY` is `*`, the URL's domain or one above it, or its address or network.
fn covers(item: &str, url: &Url) -> bool {
    let address = match url.host() {
        _ if item == "*" => return true,
        Some(Host::Ipv4(address)) => IpAddr::from(address),
        Some(Host::Ipv6(address)) => address.into(),
        _ => {
            let domain = item.trim_start_matches("*.").trim_matches('.');
            let host = url.domain().unwrap_or_default().trim_end_matches('.');
            return format!(".{host}").ends_with(&format!(".{}", domain.to_ascii_lowercase()));
        }
    };
    let (network, length) = item.split_once('/').unwrap_or((item, "128"));
    let (differing, bits) = match (network.trim_matches(['[', ']']).parse(), address) {
        (Ok(IpAddr::V4(a)), IpAddr::V4(b)) => ((a.to_bits() ^ b.to_bits()).leading_zeros(), 32),
        (Ok(IpAddr::V6(a)), IpAddr::V6(b)) => ((a.to_bits() ^ b.to_bits()).leading_zeros(), 128),
        _ => return false,
    };
    (length.parse::<u32>()).is_ok_and(|length| differing >= length.min(bits))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(flag: Option<&str>, variables: &str, url: &str) -> Result<String, String> {
        let variable = |name: &str| {
            let mut pairs = variables.split(';').filter_map(|it| it.split_once('='));
            pairs.find(|it| it.0 == name).map(|it| it.1.to_owned())
        };
        let proxies = Proxies::new(flag, variable)?;
        let proxy = proxies.choose(&url.parse().unwrap(), url.contains("pinned"))?;
        Ok(proxy.map(|it| it.address.clone()).unwrap_or_default())
    }

    #[test]
    fn the_variables_are_read_as_curl_reads_them() {
        for (variables, url, proxy) in [
            (
                "https_proxy=a:1;HTTPS_PROXY=b:2",
                "https://h.test",
                "http://a:1",
            ),
            (
                "https_proxy=;HTTPS_PROXY=http://b:80/",
                "https://h.test",
                "http://b:80",
            ),
            ("HTTP_PROXY=a:1;https_proxy=b:2", "http://h.test", ""),
            ("ALL_PROXY=u:p/#@a", "http://h.test", "http://a:1080"),
            ("ALL_PROXY=a", "http://pinned.test", ""),
            ("ALL_PROXY=a", "http://x.localhost", ""),
            ("ALL_PROXY=socks5://a", "http://[::1]", ""),
        ] {
            assert_eq!(chosen(None, variables, url).unwrap(), proxy, "{variables}");
        }
        assert!(chosen(None, "ALL_PROXY=socks5://a", "http://h.test").is_err());
        assert_eq!(
            chosen(Some(""), "ALL_PROXY=a", "http://h.test").unwrap(),
            ""
        );
        let explicit = chosen(Some("a:1"), "NO_PROXY=*", "http://127.0.0.1");
        assert_eq!(explicit.unwrap(), "http://a:1");
    }

    #[test]
    fn no_proxy_holds_domains_addresses_and_networks() {
        let variables = "ALL_PROXY=a;NO_PROXY=One.test, .two.test,,192.0.2.0/25,2001:db8::1";
        for (host, is_exempt) in [
            ("one.test", true),
            ("a.one.test.", true),
            ("none.test", false),
            ("two.test:8080", true),
            ("192.0.2.127", true),
            ("192.0.2.128", false),
            ("[2001:db8::1]", true),
            ("[2001:db8::2]", false),
        ] {
            let proxy = chosen(None, variables, &format!("http://{host}")).unwrap();
            assert_eq!(proxy.is_empty(), is_exempt, "{host}");
        }
    }
}
