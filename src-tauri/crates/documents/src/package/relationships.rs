//! The links between a package's parts.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use anyhow::Result;

use super::Package;
use crate::xml::{self, DECLARATION, Element, escape};

const RELATIONSHIP_TYPES: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

#[derive(Clone, Debug)]
pub struct Relationship {
    pub id: String,
    /// The last word of its type, such as `slide` or `hyperlink`.
    pub kind: String,
    /// A part's name, or an outside address.
    pub target: String,
    pub external: bool,
}

impl Package {
    /// The relationships of a part, or of the package itself for `""`.
    pub fn relationships(&mut self, part: &str) -> Result<Vec<Relationship>> {
        self.flush_relationships(part)?;
        let name = relationships_name(part);
        if !self.has(&name) {
            return Ok(Vec::new());
        }
        let source = self.text(&name)?;
        let read = |node: roxmltree::Node| {
            let (target, external) = (node.attr("Target")?, node.attr("TargetMode") == Some("External"));
            Some(Relationship {
                id: node.attr("Id")?.to_owned(),
                kind: node.attr("Type")?.rsplit('/').next()?.to_owned(),
                target: if external { target.to_owned() } else { resolve(part, target) },
                external,
            })
        };
        Ok(xml::parse(&source)?.root_element().children().filter_map(read).collect())
    }

    /// The targets of a part's relationships, by id.
    pub fn targets(&mut self, part: &str) -> Result<BTreeMap<String, String>> {
        Ok(self.relationships(part)?.into_iter().map(|link| (link.id, link.target)).collect())
    }

    /// The first part that `part` relates to in this way.
    pub fn related(&mut self, part: &str, kind: &str) -> Result<Option<String>> {
        let mut links = self.relationships(part)?.into_iter();
        Ok(links.find(|link| link.kind == kind && self.has(&link.target)).map(|link| link.target))
    }

    /// The text of [`Self::related`].
    pub fn related_text(&mut self, part: &str, kind: &str) -> Result<Option<String>> {
        self.related(part, kind)?.map(|name| self.text(&name)).transpose()
    }

    /// Relates `part` to another part, or to an address if `kind` is `hyperlink`, and returns the new id.
    pub fn relate(&mut self, part: &str, kind: &str, target: &str) -> Result<String> {
        if !self.new_relationships.contains_key(part) {
            let taken = self.relationships(part)?;
            let highest = taken.iter().filter_map(|link| link.id.strip_prefix("rId")?.parse().ok()).max();
            self.new_relationships.insert(part.to_owned(), (highest.unwrap_or_default(), String::new()));
        }
        let (number, added) = self.new_relationships.get_mut(part).expect("inserted above");
        *number += 1;
        let kind_uri = if kind.contains('/') { kind.to_owned() } else { format!("{RELATIONSHIP_TYPES}/{kind}") };
        let (target, mode) = match kind {
            "hyperlink" => (target.to_owned(), r#" TargetMode="External""#),
            _ => (relative(part, target), ""),
        };
        write!(added, r#"<Relationship Id="rId{number}" Type="{kind_uri}" Target="{}"{mode}/>"#, escape(&target))?;
        Ok(format!("rId{number}"))
    }

    /// Drops the relationships of `part` that `unwanted` picks, and every part that nothing else leads to.
    pub fn unrelate(&mut self, part: &str, unwanted: impl Fn(&Relationship) -> bool) -> Result<()> {
        let ids: Vec<_> = self.relationships(part)?.into_iter().filter(unwanted).map(|link| link.id).collect();
        if ids.is_empty() {
            return Ok(());
        }
        let before = self.reachable()?;
        self.edit(&relationships_name(part), |root, splices| {
            for node in root.children().filter(|node| ids.iter().any(|id| node.attr("Id") == Some(id))) {
                splices.replace(node.range(), "");
            }
            Ok(())
        })?;
        for orphan in before.difference(&self.reachable()?) {
            self.remove(orphan);
        }
        Ok(())
    }

    fn reachable(&mut self) -> Result<BTreeSet<String>> {
        let (mut found, mut pending) = (BTreeSet::new(), vec![String::new()]);
        while let Some(part) = pending.pop() {
            let inner = self.relationships(&part)?.into_iter().filter(|link| !link.external);
            pending.extend(inner.map(|link| link.target).filter(|target| found.insert(target.clone())));
        }
        Ok(found)
    }

    pub(super) fn flush_relationships(&mut self, part: &str) -> Result<()> {
        let Some((_, added)) = self.new_relationships.remove(part) else { return Ok(()) };
        let name = relationships_name(part);
        if !self.has(&name) {
            let namespace = "http://schemas.openxmlformats.org/package/2006/relationships";
            self.set(&name, format!(r#"{DECLARATION}<Relationships xmlns="{namespace}">{added}</Relationships>"#));
            return Ok(());
        }
        self.edit(&name, |root, splices| {
            splices.append(root, &added);
            Ok(())
        })
    }
}

pub(super) fn relationships_name(part: &str) -> String {
    match part.rsplit_once('/') {
        Some((folder, file)) => format!("{folder}/_rels/{file}.rels"),
        None => format!("_rels/{part}.rels"),
    }
}

fn resolve(part: &str, target: &str) -> String {
    let mut steps: Vec<_> = if target.starts_with('/') { Vec::new() } else { part.split('/').collect() };
    steps.pop();
    for step in target.split('/') {
        match step {
            "" | "." => {}
            ".." => drop(steps.pop()),
            _ => steps.push(step),
        }
    }
    steps.join("/")
}

fn relative(part: &str, target: &str) -> String {
    let folders: Vec<_> = part.split('/').collect();
    let folders = &folders[..folders.len() - 1];
    let shared = folders.iter().zip(target.split('/')).take_while(|(folder, step)| *folder == step).count();
    "../".repeat(folders.len() - shared) + &target.split('/').skip(shared).collect::<Vec<_>>().join("/")
}
