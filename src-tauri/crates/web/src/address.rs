//! Which addresses `fetch` may reach. Pure: names are resolved by the caller.

use retinue_numerals::is_unspaced;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use url::{Host, Url};

const LONGEST_URL: usize = 8192;
const PRIVATE_SUFFIXES: [&str; 6] = [".localhost", ".local", ".internal", ".lan", ".home", ".home.arpa"];

/// What an address needs before it is opened.
#[derive(Debug, PartialEq, Eq)]
pub enum Reach {
    Open,
    /// Every address that this name resolves to must pass [`may_resolve_to`].
    Resolve(String),
    Private,
}

/// Reads an address as people and models write it: the scheme may be missing.
pub fn parse(text: &str) -> Result<Url, String> {
    let text = text.trim().trim_start_matches('<').trim_end_matches('>');
    if text.len() > LONGEST_URL {
        return Err(format!("The address is longer than {LONGEST_URL} characters."));
    }
    let has_scheme = text.split_once(':').is_some_and(|(head, tail)| {
        let is_port = tail.starts_with(|c: char| c.is_ascii_digit());
        head.chars().all(|c| c.is_ascii_alphanumeric() || "+-".contains(c)) && !is_port
    });
    let url = Url::parse(&if has_scheme { text.to_owned() } else { format!("https://{text}") })
        .map_err(|error| format!("{text} is not a web address: {error}."))?;
    usable(url)
}

/// Refuses what is not a plain web address, and drops the fragment.
pub fn usable(mut url: Url) -> Result<Url, String> {
    if !matches!(url.scheme(), "http" | "https") {
        return Err(format!(
            "Only http and https addresses can be fetched, not {}:. Use read_file for files.",
            url.scheme()
        ));
    }
    if !url.username().is_empty() || url.password().is_some() {
        return Err("An address with a user name or password in it cannot be fetched.".into());
    }
    url.set_fragment(None);
    Ok(url)
}

pub fn reach(url: &Url, allow_hosts: &[String]) -> Reach {
    let bare = |url: &Url| url.host_str().map(|host| host.trim_end_matches('.').to_owned());
    let listed = |entry: &String| {
        let entry = if entry.parse::<Ipv6Addr>().is_ok() { format!("[{entry}]") } else { entry.clone() };
        parse(&entry).is_ok_and(|listed| bare(&listed) == bare(url))
    };
    if allow_hosts.iter().any(listed) {
        return Reach::Open;
    }
    match url.host() {
        Some(Host::Ipv4(ip)) if is_public(ip.into()) => Reach::Open,
        Some(Host::Ipv6(ip)) if is_public(ip.into()) => Reach::Open,
        Some(Host::Domain(name)) if !is_private_name(name.trim_end_matches('.')) => Reach::Resolve(name.to_owned()),
        _ => Reach::Private,
    }
}

/// A proxy resolves names by itself, so those that only exist on a local network are refused by their form.
fn is_private_name(name: &str) -> bool {
    !name.contains('.') || PRIVATE_SUFFIXES.iter().any(|suffix| name.ends_with(suffix))
}

/// VPN clients such as Clash and Surge answer every look-up from 198.18.0.0/15, and route by the name.
pub fn may_resolve_to(ip: IpAddr) -> bool {
    is_public(ip) || matches!(ip, IpAddr::V4(ip) if matches!(ip.octets(), [198, 18 | 19, ..]))
}

fn is_public(ip: IpAddr) -> bool {
    match ip {
        IpAddr::V4(ip) => {
            let special =
                matches!(ip.octets(), [0 | 224.., ..] | [100, 64..128, ..] | [192, 0, 0, _] | [198, 18 | 19, ..]);
            !(special || ip.is_private() || ip.is_loopback() || ip.is_link_local() || ip.is_documentation())
        }
        IpAddr::V6(ip) => match ip.segments() {
            // Mapped, NAT64 and 6to4 addresses lead to the IPv4 address that they hold.
            [0, 0, 0, 0, 0, 0xffff, high, low] | [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
                is_public(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)).into())
            }
            [0x2001, 0..0x200 | 0xdb8, ..] => false,
            [first, ..] => first & 0xe000 == 0x2000,
        },
    }
}

/// What two spellings of one address have in common: no scheme, `www.`, fragment or closing slash.
pub fn identity(url: &Url) -> String {
    let host = url.host_str().unwrap_or_default();
    let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
    let query = url.query().map(|query| format!("?{query}")).unwrap_or_default();
    format!("{}{port}{}{query}", host.strip_prefix("www.").unwrap_or(host), url.path().trim_end_matches('/'))
}

/// Where `text` has addresses that start with a scheme or `www.`.
pub fn links(text: &str) -> Vec<std::ops::Range<usize>> {
    let mut starts: Vec<usize> =
        ["http://", "https://", "www."].iter().flat_map(|start| text.match_indices(start)).map(|(at, _)| at).collect();
    starts.sort_unstable();
    let (mut found, mut scanned) = (Vec::new(), 0);
    for start in starts {
        if start >= scanned {
            let link = enclosed(&text[..start], &text[start..]).unwrap_or_else(|| link_at(&text[start..]));
            scanned = start + link.len();
            found.extend((parse(link).is_ok() && link != "www").then_some(start..scanned));
        }
    }
    found
}

/// An address that Markdown encloses ends at its bracket, whatever its last letters.
fn enclosed<'a>(before: &str, text: &'a str) -> Option<&'a str> {
    let closer = if before.ends_with('<') { '>' } else { before.ends_with("](").then_some(')')? };
    let mut open = 0;
    let end = text[..text.floor_char_boundary(LONGEST_URL)].find(|c: char| {
        open += i32::from(c == '(') - i32::from(c == ')');
        c.is_whitespace() || "<>[".contains(c) || closer == ')' && open < 0
    })?;
    text[end..].starts_with(closer).then(|| &text[..end])
}

fn link_at(text: &str) -> &str {
    let mut open = 0;
    let mut previous = ' ';
    let mut slashes = 0;
    let end = text.find(|c: char| {
        open += i32::from(c == '(') - i32::from(c == ')');
        slashes += i32::from(c == '/');
        // Chinese runs on with no space, so it belongs to an address only where a path segment or value starts with it.
        let runs_on = is_unspaced(c) && (previous.is_ascii_alphanumeric() || slashes < 3);
        previous = c;
        open < 0 || runs_on || c.is_whitespace() || "<>\"`]|\\".contains(c) || !(c.is_ascii() || c.is_alphanumeric())
    });
    text[..end.unwrap_or(text.len())].trim_end_matches(['.', ',', ';', ':', '!', '?', '\'', '*'])
}

/// Whether `text` gives this very address, with or without its scheme.
pub fn mentioned(url: &Url, text: &str) -> bool {
    let wanted = identity(url);
    let same = |link: &str| parse(link).is_ok_and(|link| identity(&link) == wanted);
    let bare_words = text.split(|c: char| !c.is_ascii_graphic()).filter(|word| word.contains('.'));
    links(text).into_iter().any(|link| same(&text[link]))
        || bare_words.map(|word| link_at(word.trim_start_matches(['(', '"', '\'', '<', '[']))).any(same)
}
