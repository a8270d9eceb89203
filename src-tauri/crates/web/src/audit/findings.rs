//! What the check found, as Markdown for the reviewer and for the end of the report.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use retinue_numerals::is_unspaced;
use retinue_protocol::research::{Citation, CitationVerdict, SourceKind};

use super::{is_numbered, look_up};
use crate::{
    archive::Contents,
    citation::Mark,
    figures::{self, Figures},
    search::{FOLDER, WIKIPEDIA},
    shortened,
};

const MOST_PROBLEMS: usize = 20;

/// Problems come first, since a shortened report keeps only its start. It is written in the report's language.
pub fn findings(archive: &Contents, report: &str) -> String {
    let chinese = report.chars().filter(|c| is_unspaced(*c)).count() * 8 > report.chars().count();
    let say = |english: String, in_chinese: String| if chinese { in_chinese } else { english };
    let checked = look_up(archive, report);
    let quoted = checked.iter().filter(|(_, citation)| citation.quotation.is_some()).count();
    let verified = checked.iter().filter(|(_, citation)| citation.verdict == CitationVerdict::Verified).count();

    let mut problems: Vec<String> = Vec::new();
    let mut position = 0;
    for (mark, citation) in &checked {
        position += usize::from(is_numbered(mark, citation));
        let name = literal(&citation.name, 200);
        let quotation = citation.quotation.as_deref().map(|quotation| literal(quotation, 160)).unwrap_or_default();
        let problem = match (citation.verdict, &citation.passage) {
            (CitationVerdict::NeverRead, _) => say(
                format!("{name} was never read, so nothing supports it."),
                format!("{name} 从未被读取，引用没有依据。"),
            ),
            (CitationVerdict::NotInSource, Some(passage)) => {
                let actual = literal(&passage.text, 200);
                say(
                    format!("{name} does not say “{quotation}”. It says “{actual}”."),
                    format!("{name} 中没有“{quotation}”，原文是“{actual}”。"),
                )
            }
            (CitationVerdict::NotInSource, None) => {
                say(format!("{name} does not say “{quotation}”."), format!("{name} 中没有“{quotation}”。"))
            }
            (CitationVerdict::NoQuotation, _) if is_excerpt(citation) => say(
                format!("{name} was never opened: only a search excerpt was seen."),
                format!("{name} 从未被打开，只见过搜索摘要。"),
            ),
            (CitationVerdict::NoQuotation, _) if !is_quoted(citation, &checked) => {
                say(format!("{name} is cited with no quotation."), format!("引用 {name} 时没有附原文。"))
            }
            _ => continue,
        };
        let which = say(format!("Citation {position}: "), format!("引用 {position}："));
        problems.push(if is_numbered(mark, citation) { which + &problem } else { problem });
    }
    for (figure, cited) in unsupported_figures(archive, report, &checked) {
        let figure = literal(&figure, 40);
        problems.push(match cited {
            Some(cited) => {
                say(format!("The figure {figure} is not in {cited}."), format!("数字 {figure} 不见于 {cited}。"))
            }
            None => say(format!("The figure {figure} is in no source."), format!("数字 {figure} 不见于任何来源。")),
        });
    }
    problems.extend(archive.altered.iter().map(|number| {
        say(
            format!("The archived copy of S{number} was changed or removed, and is not counted."),
            format!("S{number} 的存档被改动或删除，不予采信。"),
        )
    }));
    let mut seen = BTreeSet::new();
    problems.retain(|problem| seen.insert(problem.clone()));

    let mut lines = vec![match quoted {
        0 => say(
            "**The report quotes no source**, so code could verify none of it.".into(),
            "**报告没有引用任何原文**，程序无法核对。".into(),
        ),
        _ => say(
            format!("**Quotations found in their sources: {verified} of {quoted}.**"),
            format!("**{quoted} 处引文中，{verified} 处与来源一致。**"),
        ),
    }];
    let more = problems.len().saturating_sub(MOST_PROBLEMS);
    problems.truncate(MOST_PROBLEMS);
    problems.extend(
        (more > 0).then(|| say(format!("{more} more problems are not listed."), format!("另有 {more} 个问题未列出。"))),
    );
    lines.push(problems.iter().map(|problem| format!("- {problem}\n")).collect());
    lines.push(searched(archive, chinese));
    lines.push(sources(&checked, chinese));
    lines.iter().map(|line| line.trim_end()).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n\n")
}

fn number(citation: &Citation) -> Option<u32> {
    citation.source.as_ref().map(|source| source.number)
}

fn is_excerpt(citation: &Citation) -> bool {
    citation.source.as_ref().is_some_and(|source| source.kind == SourceKind::Excerpt)
}

fn is_quoted(citation: &Citation, all: &[(Mark, Citation)]) -> bool {
    all.iter().any(|(_, other)| other.quotation.is_some() && number(other) == number(citation))
}

/// Figures that the report states in its own words. One must be in a source that its line cites or, if the line
/// cites none, in any source.
fn unsupported_figures(
    archive: &Contents,
    report: &str,
    checked: &[(Mark, Citation)],
) -> Vec<(String, Option<String>)> {
    let mut known: HashMap<u32, Vec<Figures>> = HashMap::new();
    let mut unsupported = Vec::new();
    let (mut start, mut checked) = (0, checked.iter().peekable());
    let mut skip_to = 0;
    for line in report.split_inclusive('\n') {
        let end = start + line.len();
        let (mut words, mut cited) = (String::new(), BTreeSet::new());
        skip_to = skip_to.max(start);
        while let Some((mark, citation)) = checked.next_if(|(mark, _)| mark.span.start < end) {
            words.extend([&report[skip_to..mark.span.start.max(skip_to)], " "]);
            skip_to = skip_to.max(mark.span.end);
            cited.extend(number(citation));
        }
        words.push_str(&report[skip_to.min(end)..end]);
        start = end;

        let mut absent = figures::absent(&words, &[]);
        let numbers: Vec<u32> = if cited.is_empty() {
            archive.sources().map(|source| source[0].number).collect()
        } else {
            cited.iter().copied().collect()
        };
        for number in numbers {
            if absent.is_empty() {
                break;
            }
            let texts = archive.source(number).iter().flat_map(|entry| [&entry.record.title, &entry.record.text]);
            let source = known.entry(number).or_insert_with(|| texts.map(|text| Figures::of(text)).collect());
            let still = figures::absent(&words, &source.iter().collect::<Vec<_>>());
            absent.retain(|figure| still.contains(figure));
        }
        let names: Vec<String> = cited.iter().map(|number| format!("S{number}")).collect();
        unsupported.extend(absent.into_iter().map(|figure| (figure, (!names.is_empty()).then(|| names.join(", ")))));
    }
    unsupported
}

fn searched(archive: &Contents, chinese: bool) -> String {
    let places: BTreeSet<&str> = archive.searches.iter().flat_map(|search| search.text.lines()).collect();
    let has_web = places.iter().any(|place| ![WIKIPEDIA, FOLDER].contains(place));
    let names: Vec<&str> = places
        .iter()
        .map(|&place| match place {
            WIKIPEDIA if chinese => "维基百科",
            FOLDER if chinese => "你的文件夹",
            other => other,
        })
        .collect();
    match (chinese, names.is_empty(), has_web) {
        (false, true, _) => {
            "Nothing was searched: the report rests on pages and files that were opened directly.".into()
        }
        (false, _, true) => format!("Searched: {}.", names.join(", ")),
        (false, _, false) => format!("Searched: {} only, not the whole web.", names.join(" and ")),
        (true, true, _) => "没有做搜索：报告只依据直接打开的网页和文件。".into(),
        (true, _, true) => format!("搜索范围：{}。", names.join("、")),
        (true, _, false) => format!("搜索范围：仅{}，没有搜索全网。", names.join("和")),
    }
}

fn sources(checked: &[(Mark, Citation)], chinese: bool) -> String {
    let cited = checked.iter().filter_map(|(_, citation)| citation.source.as_ref());
    let cited: BTreeMap<u32, _> = cited.map(|source| (source.number, source)).collect();
    let lines = cited.values().map(|source| {
        let note = match (source.kind, chinese) {
            (SourceKind::Excerpt, false) => " (search excerpt only)",
            (SourceKind::Excerpt, true) => "（仅搜索摘要）",
            _ => "",
        };
        let title = literal(if source.title.is_empty() { &source.origin } else { &source.title }, 100);
        match url::Url::parse(&source.origin).ok().filter(|url| url.scheme().starts_with("http")) {
            Some(url) => format!("- S{}: [{title}](<{url}>){note}\n", source.number),
            None => format!("- S{}: {}{note}\n", source.number, literal(&source.origin, 200)),
        }
    });
    match lines.collect::<String>() {
        list if list.is_empty() => list,
        list => format!("{}\n\n{list}", if chinese { "### 来源" } else { "### Sources" }),
    }
}

/// Text from a page or model, on one line and with no power as Markdown.
fn literal(text: &str, longest: usize) -> String {
    let mut escaped = String::new();
    for c in shortened(text, longest).chars() {
        escaped.extend("\\`*[]<>|".contains(c).then_some('\\'));
        escaped.push(c);
    }
    escaped
}
