//! Where every HTTP client of the app starts.

use std::time::Duration;

use reqwest::{ClientBuilder, NoProxy, Proxy};
use retinue_protocol::Failure;
use url::{Host, Url};

use crate::environment::variable;

/// Trusts the platform's roots, and goes through `proxy` or else the system's, except to loopback.
///
/// Building the client reads those roots, which blocks for some milliseconds.
pub fn builder(proxy: Option<&str>) -> Result<ClientBuilder, Failure> {
    // This fails only if a provider is installed already.
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but builds everywhere with a C compiler alone"
    )]
    rustls::crypto::ring::default_provider().install_default().ok();
    let mut builder = reqwest::Client::builder()
        .user_agent(concat!("Retinue/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(Duration::from_secs(20));
    let direct = format!("localhost,127.0.0.0/8,::1,{}", either_case("NO_PROXY").unwrap_or_default());
    for (scheme, address) in proxies(proxy) {
        let proxy = match scheme {
            "HTTP" => Proxy::http(&address),
            "HTTPS" => Proxy::https(&address),
            _ => Proxy::all(&address),
        };
        // The address is not quoted, since it may hold a password.
        let advice =
            "The proxy's address is not valid. Write it like http://127.0.0.1:7890 or socks5://127.0.0.1:1080.";
        builder = builder.proxy(proxy.map_err(|_| Failure::refused(advice))?.no_proxy(NoProxy::from_string(&direct)));
    }
    Ok(builder)
}

/// For a client that talks to one server and follows no redirect. It reads no roots unless it will use TLS.
pub fn builder_for(url: &Url, proxy: Option<&str>) -> Result<ClientBuilder, Failure> {
    let direct = is_loopback(url);
    let mut builder = builder(proxy)?.redirect(reqwest::redirect::Policy::none());
    if direct {
        builder = builder.no_proxy();
    }
    let proxy_uses_tls = !direct && proxies(proxy).iter().any(|(_, address)| address.starts_with("https:"));
    Ok(if url.scheme() == "http" && !proxy_uses_tls { builder.tls_certs_only([]) } else { builder })
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
        Some(Host::Ipv6(address)) => address.to_canonical().is_loopback(),
        None => false,
    }
}

/// reqwest would read the same variables, but would send loopback traffic to them too.
fn proxies(chosen: Option<&str>) -> Vec<(&'static str, String)> {
    match chosen.map(str::trim).filter(|address| !address.is_empty()) {
        Some(address) => vec![("ALL", address.to_owned())],
        None => ["HTTP", "HTTPS", "ALL"]
            .into_iter()
            .filter_map(|scheme| Some((scheme, either_case(&format!("{scheme}_PROXY"))?)))
            .collect(),
    }
}

fn either_case(name: &str) -> Option<String> {
    variable(name).or_else(|| variable(&name.to_lowercase()))
}

/// The innermost cause of an error. It is the one that says what went wrong, and holds no address with a key in it.
pub fn cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string().chars().take(300).collect(), cause)
}
