//! Saving writes the parts that changed, and copies the rest byte for byte.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::Package;
use crate::xml::{DECLARATION, Element};

const CONTENT_TYPES: &str = "[Content_Types].xml";

impl Package {
    fn flush_content_types(&mut self) -> Result<()> {
        if !self.has(CONTENT_TYPES) {
            self.set(CONTENT_TYPES, format!(
                r#"{DECLARATION}<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Default Extension="xml" ContentType="application/xml"/></Types>"#
            ));
        }
        let declare =
            |(name, kind): (&String, &String)| format!(r#"<Override PartName="/{name}" ContentType="{kind}"/>"#);
        let added: String = self.new_content_types.iter().map(declare).collect();
        let outdated: BTreeSet<_> = self.removed.iter().chain(self.new_content_types.keys()).cloned().collect();
        self.edit(CONTENT_TYPES, |root, splices| {
            for node in root.children_named("Override") {
                if node.attr("PartName").is_some_and(|name| outdated.contains(name.trim_start_matches('/'))) {
                    splices.replace(node.range(), "");
                }
            }
            if !added.is_empty() {
                splices.append(root, &added);
            }
            Ok(())
        })
    }

    /// Writes the package to `path`, which must not be the file that it was opened from.
    pub fn save(mut self, path: &Path) -> Result<()> {
        for part in self.new_relationships.keys().cloned().collect::<Vec<_>>() {
            self.flush_relationships(&part)?;
        }
        self.flush_content_types()?;
        let mut names = self.names();
        if self.original.is_none() {
            // Programs that tell file types apart expect this part first.
            names.sort_by_key(|name| name != CONTENT_TYPES);
        }
        let file = File::create(path).with_context(|| format!("Cannot write {}", path.display()))?;
        let mut zip = ZipWriter::new(BufWriter::new(file));
        for name in names {
            if let Some(content) = self.changed.get(&name) {
                let is_xml = name.ends_with(".xml") || name.ends_with(".rels");
                let method = if is_xml { CompressionMethod::Deflated } else { CompressionMethod::Stored };
                zip.start_file(&name, SimpleFileOptions::default().compression_method(method))?;
                zip.write_all(content)?;
            } else if let Some(original) = &mut self.original {
                zip.raw_copy_file(original.get_raw_by_raw_name(name.as_bytes())?)?;
            }
        }
        Ok(zip.finish()?.flush()?)
    }
}
