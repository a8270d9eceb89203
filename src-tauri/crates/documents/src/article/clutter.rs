//! What the extractor tends to keep around an article. Every rule rests on common markup, and none on a site.

use std::collections::HashSet;

use dom_query::{Document, NodeRef};

use super::one_line;

const MARGINAL: &str = "aside, footer, figcaption, [role=complementary], [role=contentinfo], a[rel~=tag], \
    .widget[class*=widget_], [itemprop=datePublished], [itemprop=dateModified], [itemprop=author], [itemprop=keywords], header [itemprop=description]";
/// Words of a class or id, alone or two in a row.
const MARGINAL_NAMES: &str = "sidebar footer related recommended tags byline breadcrumb breadcrumbs caption newsletter \
    advert advertisement prev author-bio author-box author-info post-author about-author post-meta entry-meta";
/// Names mislead (`has-sidebar`), so nothing goes that holds more than this share of the page's paragraphs.
const MOST_REMOVED: f64 = 0.3;
const SHORTEST_MAIN_ARTICLE: usize = 400;
const LONGEST_PHRASE: usize = 80;
const BLOCKS: [&str; 11] = ["p", "div", "li", "td", "th", "h1", "h2", "h3", "h4", "h5", "h6"];

/// Removes margins, and the other articles of a page that has a main one. Scripts stay: they may hold the text.
pub(super) fn prune(page: &Document) {
    let main = page
        .select("article:has(h1)")
        .nodes()
        .iter()
        .rev()
        .find(|article| prose(article) > SHORTEST_MAIN_ARTICLE)
        .copied();
    if let Some(main) = main.filter(|_| page.select("article h1").length() == 1) {
        let is_kin = |other: &NodeRef| {
            let holds =
                |outer: &NodeRef, inner: &NodeRef| inner.ancestors_it(None).any(|ancestor| ancestor.id == outer.id);
            other.id == main.id || holds(other, &main) || holds(&main, other)
        };
        page.select("article").nodes().iter().filter(|other| !is_kin(other)).for_each(NodeRef::remove_from_parent);
    }
    let share = |whole: usize| (whole as f64 * MOST_REMOVED) as usize;
    let (most_prose, most_text) = (share(prose(&page.root())), share(2 * page.root().normalized_char_count()));
    let (marginal, named) =
        (page.select(MARGINAL), page.select("body :is([class], [id]):not(h1, h2, h3, h4, section, pre *, code *)"));
    for node in marginal.nodes().iter().chain(named.nodes().iter().filter(|node| has_marginal_name(node))) {
        if prose(node) <= most_prose
            && node.normalized_char_count() <= most_text
            && !is_in_a_sentence(node)
            && node.find(&["h1"]).is_empty()
        {
            node.remove_from_parent();
        }
    }
}

fn prose(node: &NodeRef) -> usize {
    node.find(&["p"]).iter().chain(node.is("p").then_some(node)).map(NodeRef::normalized_char_count).sum()
}

fn has_marginal_name(node: &NodeRef) -> bool {
    let names = format!("{} {}", node.attr_or("class", ""), node.attr_or("id", "")).to_lowercase().replace('_', "-");
    // Blogs put a post's own tags and categories among its classes.
    let mut names = names.split_whitespace().filter(|name| !name.starts_with("tag-") && !name.starts_with("category-"));
    names.any(|name| {
        let name = format!("-{name}-");
        MARGINAL_NAMES.split(' ').any(|word| {
            name.match_indices(word)
                .any(|(at, _)| name[..at].ends_with('-') && name[at + word.len()..].starts_with('-'))
        })
    })
}

/// The text of each block that is nothing but links to other pages. In an article, those are teasers.
pub(super) fn teasers(page: &Document) -> HashSet<String> {
    let links = page.select("a[href]:not([href^='#'])");
    let teaser = |link: &NodeRef| {
        let block =
            link.ancestors_it(None).find(|node| node.node_name().is_some_and(|name| BLOCKS.contains(&&*name)))?;
        let text = one_line(&link.text());
        let is_alone = block.normalized_char_count() <= text.chars().count() + 2;
        (is_alone && !block.is("td, th")).then(|| [text, one_line(&block.text())])
    };
    links.nodes().iter().filter_map(teaser).flatten().collect()
}

pub(super) fn is_advertisement_label(line: &str) -> bool {
    ["advert", "advertisement", "sponsored", "广告"].iter().any(|label| line.eq_ignore_ascii_case(label))
}

/// Line breaks in the source of a paragraph mean nothing, and the extractor would keep them.
pub(super) fn unwrap_lines(page: &Document) {
    for element in page.select("p, p :not(script, style), li:not(pre *)").nodes() {
        for text in element.children().into_iter().filter(|child| child.is_text() && child.text().contains('\n')) {
            let lines = text.text();
            let edge = |is_space: bool| if is_space { " " } else { "" };
            let (start, end) =
                (lines.starts_with(char::is_whitespace), lines.trim_start().ends_with(char::is_whitespace));
            text.set_text(format!("{}{}{}", edge(start), one_line(&lines), edge(end)));
        }
    }
}

/// The extractor drops a `time`, or a span with a name such as `date`, even from the middle of a sentence.
pub(super) fn keep_sentences_whole(page: &Document) {
    for part in page.select(":is(p, td, li) > :is(span, time, a)").nodes() {
        if is_in_a_sentence(part) && part.normalized_char_count() <= LONGEST_PHRASE {
            part.remove_attrs(&["class", "id"]);
            if part.is("time") {
                part.rename("span");
            }
        }
    }
}

fn is_in_a_sentence(node: &NodeRef) -> bool {
    node.parent().is_some_and(|parent| parent.is("p, td, li") && parent.immediate_text().contains(char::is_alphabetic))
}
