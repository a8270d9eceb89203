//! The address rules as pure functions: nothing here opens a connection.

use retinue_web::address::{Reach, links, may_resolve_to, mentioned, parse, reach};

fn reach_of(address: &str, allowed: &[&str]) -> Reach {
    reach(&parse(address).unwrap(), &allowed.iter().map(|host| host.to_string()).collect::<Vec<_>>())
}

#[test]
fn private_addresses_are_refused_in_every_spelling() {
    let hosts = "127.0.0.1 127.1 2130706433 0x7f.0.0.1 0177.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 172.31.255.255 192.168.1.1 \
                 169.254.0.9 100.64.0.1 198.18.0.1 192.0.0.8 224.0.0.1 255.255.255.255 [::1] [::] [::ffff:10.0.0.1] [::10.0.0.1] \
                 [fc00::1] [fd12::1] [fe80::1] [ff02::1] [64:ff9b::a00:1] [2002:a00:1::] [2001::1] localhost LOCALHOST. \
                 app.localhost printer.local wiki.internal router intranet. １２７.０.０.１";
    for host in hosts.split_whitespace() {
        assert_eq!(reach_of(&format!("http://{host}:8080/a"), &[]), Reach::Private, "{host}");
    }
}

#[test]
fn public_addresses_are_open_and_names_must_resolve_to_them() {
    for host in ["1.2.3.4", "172.32.0.1", "100.128.0.1", "[2606:4700::1]", "[64:ff9b::102:304]"] {
        assert_eq!(reach_of(&format!("http://{host}/"), &[]), Reach::Open, "{host}");
    }
    assert_eq!(reach_of("Example.org/a", &[]), Reach::Resolve("example.org".into()));
    for (ip, allowed) in
        [("1.2.3.4", true), ("198.18.3.4", true), ("10.0.0.1", false), ("::1", false), ("::ffff:127.0.0.1", false)]
    {
        assert_eq!(may_resolve_to(ip.parse().unwrap()), allowed, "{ip}");
    }
}

#[test]
fn a_listed_host_is_open_on_any_port_and_opens_no_other() {
    for entry in ["nas.local", "NAS.local", " nas.local ", "http://nas.local:5000/", "nas.local:5000"] {
        assert_eq!(reach_of("http://nas.local:8080/", &[entry]), Reach::Open, "{entry}");
        assert_eq!(reach_of("http://a.nas.local/", &[entry]), Reach::Private, "{entry}");
    }
    assert_eq!(reach_of("http://[::1]:80/", &["::1"]), Reach::Open);
    assert_eq!(reach_of("http://localhost/", &["127.0.0.1"]), Reach::Private);
    assert_eq!(reach_of("http://localhost/", &[""]), Reach::Private);
}

#[test]
fn only_plain_web_addresses_parse() {
    for address in [
        "file:///etc/hostname",
        "ftp://example.org/",
        "data:text/html,a",
        "javascript:a()",
        "https://me:pw@example.org/",
        "",
        "two words",
    ] {
        assert!(parse(address).is_err(), "{address}");
    }
    assert_eq!(parse(" <example.org:8443/a#b> ").unwrap().as_str(), "https://example.org:8443/a");
}

#[test]
fn links_end_where_the_sentence_goes_on() {
    let text = "See https://a.org/x_(y), [it](https://b.org/p?q=1). 见https://c.org/a。还有https://d.org/b这个，https://e.org/wiki/北京 www.f.org!";
    let found: Vec<&str> = links(text).into_iter().map(|link| &text[link]).collect();
    assert_eq!(
        found,
        [
            "https://a.org/x_(y)",
            "https://b.org/p?q=1",
            "https://c.org/a",
            "https://d.org/b",
            "https://e.org/wiki/北京",
            "www.f.org"
        ]
    );
}

#[test]
fn the_person_gave_an_address_only_if_they_wrote_all_of_it() {
    let said = "Compare 看看example.org/pricing和 (https://www.other.org/a?b=1).";
    for (address, given) in [
        ("https://example.org/pricing/", true),
        ("http://other.org/a?b=1#top", true),
        ("https://example.org/pricing?notes=secret", false),
        ("https://secret.example.org/pricing", false),
        ("https://ample.org/pricing", false),
        ("https://other.org/a", false),
    ] {
        assert_eq!(mentioned(&parse(address).unwrap(), said), given, "{address}");
    }
}
