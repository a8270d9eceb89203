//! Edits of a workbook's cells. Formulas that depend on them get new values, so that no stale figure remains.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use regex::Regex;
use roxmltree::Node;
use rust_xlsxwriter::utility::row_col_to_cell;
use serde::Deserialize;
use serde_json::{Map, Value as Json};

use crate::package::Package;
use crate::workbook::calculate::{Outcome, Stop, Value};
use crate::workbook::entry::{Entry, KEPT_AS_TEXT, date_serial};
use crate::workbook::existing::Existing;
use crate::workbook::formula::{Area, Position, position};
use crate::xml::{self, Element, Splices, escape, qualified_name};

/// Functions since Excel 2010, which a file must spell with a prefix. Quoted text is matched so as to be skipped.
static NEWER_FUNCTION: LazyLock<Regex> = LazyLock::new(|| {
    let names = r"XLOOKUP|XMATCH|IFS|IFNA|SWITCH|MAXIFS|MINIFS|CONCAT|TEXTJOIN|TEXTBEFORE|TEXTAFTER|DAYS|XOR|ISOWEEKNUM|[A-Z]+\.[A-Z.]+";
    Regex::new(&format!(r#"(?i)"[^"]*"|'[^']*'|\b({names})\("#)).expect("the pattern is valid")
});

#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "snake_case", deny_unknown_fields)]
enum Edit {
    SetCells { sheet: Option<String>, cells: Map<String, Json> },
}

type Changes = BTreeMap<Position, Entry>;

pub fn edit(mut package: Package, main: &str, path: &Path, edits: Vec<Json>) -> Result<(Package, String)> {
    let mut existing = Existing::load(path)?;
    let mut changes = BTreeMap::<usize, Changes>::new();
    super::each(edits, |Edit::SetCells { sheet, cells }| {
        let sheet = existing.sheet_index(sheet.as_deref())?;
        for (address, given) in cells {
            let at = position(&address)
                .with_context(|| format!("\"{address}\" is not the address of one cell, such as B2."))?;
            let date = given.as_str().and_then(date_serial).filter(|_| existing.holds_dates(sheet, at));
            let entry = date.map_or_else(
                || Entry::read(&given),
                |serial| Ok(Entry::Value(Value::Number(serial - existing.date_offset()))),
            );
            changes.entry(sheet).or_default().insert(at, entry.context(address)?);
        }
        Ok(())
    })?;
    let all = || changes.iter().flat_map(|(&sheet, cells)| cells.iter().map(move |(&at, entry)| (sheet, at, entry)));
    let dependents = existing.change(all().map(|(sheet, at, entry)| (sheet, at, entry.cell())));
    let book = &existing.book;
    let faults: Vec<_> = all()
        .filter_map(|(sheet, at, entry)| Some(format!("{}: {}", address(at), entry.fault(book, sheet, at)?)))
        .collect();
    ensure!(faults.is_empty(), "Nothing was changed.\n{}", faults.join("\n"));

    let parts = sheet_parts(&mut package, main)?;
    for (index, (name, _)) in book.sheets.iter().enumerate() {
        let results: HashMap<_, _> = dependents
            .iter()
            .filter(|(sheet, _)| *sheet == index)
            .map(|&(_, at)| (at, book.value(index, at)))
            .collect();
        let none = Changes::new();
        let changes = changes.get(&index).unwrap_or(&none);
        if results.is_empty() && changes.is_empty() {
            continue;
        }
        let part = parts.get(name).with_context(|| format!("The workbook is damaged: sheet \"{name}\" is missing."))?;
        refuse_table_headers(&mut package, part, changes)?;
        package.edit(part, |root, splices| {
            Sheet { existing: &existing, index, changes, results: &results }.splice(root, splices)
        })?;
    }
    // Excel rebuilds its order of calculation, and would report damage if the old one named a cell that is now plain.
    package.unrelate(main, |link| link.kind == "calcChain")?;
    package.edit(main, recalculate_on_opening)?;

    let mut summary = format!("Cells set: {}. Formulas that depend on them: {}.", all().count(), dependents.len());
    for &(sheet, at) in dependents.iter().take(8) {
        let value = match book.value(sheet, at).and_then(|value| value.text()) {
            Ok(text) => text,
            Err(Stop::Error(code)) => code.to_owned(),
            Err(_) => "worked out on opening".to_owned(),
        };
        summary += &format!(" {}!{} is {value}.", book.sheets[sheet].0, address(at));
    }
    Ok((package, summary + if all().any(|(_, _, entry)| entry.looks_like_formula()) { KEPT_AS_TEXT } else { "" }))
}

fn address((row, column): Position) -> String {
    row_col_to_cell(row, column as u16)
}

fn area_of(node: Node) -> Option<Area> {
    Area::parse(None, node.attr("ref")?)
}

fn sheet_parts(package: &mut Package, main: &str) -> Result<HashMap<String, String>> {
    let (targets, source) = (package.targets(main)?, package.text(main)?);
    let part = |sheet: Node| Some((sheet.attr("name")?.to_owned(), targets.get(sheet.relationship("id")?)?.clone()));
    Ok(xml::parse(&source)?.root().all("sheet").filter_map(part).collect())
}

/// Excel reports damage when a table's header differs from the table's own definition.
fn refuse_table_headers(package: &mut Package, sheet: &str, changes: &Changes) -> Result<()> {
    for link in package.relationships(sheet)?.into_iter().filter(|link| link.kind == "table") {
        let source = package.text(&link.target)?;
        let tree = xml::parse(&source)?;
        let table = area_of(tree.root_element()).filter(|_| tree.root_element().attr("headerRowCount") != Some("0"));
        let header =
            changes.keys().find(|&&at| table.as_ref().is_some_and(|table| table.contains(at) && at.0 == table.first.0));
        ensure!(
            header.is_none(),
            "{} is the header of an Excel table, which must be renamed in Excel.",
            address(*header.unwrap_or(&(0, 0)))
        );
    }
    Ok(())
}

fn recalculate_on_opening(root: Node, splices: &mut Splices) -> Result<()> {
    if let Some(options) = root.child("calcPr") {
        splices.set_attribute(options, "fullCalcOnLoad", "1");
    } else if let Some(before) =
        ["definedNames", "externalReferences", "functionGroups", "sheets"].iter().find_map(|name| root.child(name))
    {
        splices.insert(before.range().end, format!(r#"<{}calcPr fullCalcOnLoad="1"/>"#, prefix(root)));
    }
    Ok(())
}

/// Such as `x:`, or nothing.
fn prefix<'input>(node: Node<'_, 'input>) -> &'input str {
    qualified_name(node).trim_end_matches(node.tag_name().name())
}

struct Sheet<'a> {
    existing: &'a Existing,
    index: usize,
    changes: &'a Changes,
    /// The new outcomes of formulas that stay.
    results: &'a HashMap<Position, Outcome>,
}

impl Sheet<'_> {
    fn splice(&self, root: Node, splices: &mut Splices) -> Result<()> {
        let data = root.child("sheetData").context("That sheet has no cells.")?;
        let x = prefix(data);
        let cells =
            data.all("c").map(|cell| Some((position(cell.attr("r")?)?, cell))).collect::<Option<BTreeMap<_, _>>>();
        let cells = cells.context(
            "This workbook's cells have no addresses. Saving it once in a spreadsheet program gives them some.",
        )?;
        let arrays = data
            .all("f")
            .filter(|formula| formula.attr("t") == Some("array"))
            .filter_map(|formula| Some((area_of(formula)?, true)));
        for (area, is_array) in root.all("mergeCell").filter_map(|merged| Some((area_of(merged)?, false))).chain(arrays)
        {
            for &at in self.changes.keys().filter(|&&at| area.first != area.last && area.contains(at)) {
                ensure!(!is_array, "{} is part of an array formula, which must be changed in Excel.", address(at));
                ensure!(at == area.first, "{} is merged into {}. Set that cell.", address(at), address(area.first));
            }
        }

        // When the cell that spells out a shared formula changes, the others of its group need their own.
        let defining = self
            .changes
            .keys()
            .filter_map(|at| cells.get(at)?.child("f"))
            .filter(|formula| formula.has_attribute("ref"));
        let orphaned: Vec<_> = defining.filter_map(|formula| formula.attr("si")).collect();
        for (&at, &cell) in &cells {
            let Some(formula) = cell.child("f").filter(|_| !self.changes.contains_key(&at)) else { continue };
            let is_orphaned = formula.attr("si").is_some_and(|group| orphaned.contains(&group));
            let own = is_orphaned.then(|| format!("<{x}f>{}</{x}f>", escape(self.existing.formula(self.index, at))));
            if let Some(result) = self.results.get(&at) {
                let (kind, value) = stored(x, result);
                let kept: String = cell
                    .attributes()
                    .filter(|kept| kept.name() != "t")
                    .map(|kept| format!(r#" {}="{}""#, kept.name(), escape(kept.value())))
                    .collect();
                splices.replace(
                    cell.range(),
                    format!("<{x}c{kept}{kind}>{}{value}</{x}c>", own.as_deref().unwrap_or(formula.source())),
                );
            } else if let Some(own) = own {
                splices.replace(formula.range(), own);
            }
        }

        let mut additions = BTreeMap::<u32, Vec<(u32, String)>>::new();
        let mut styles = HashMap::new();
        for (&at, entry) in self.changes {
            // A new cell looks like the one above it, if that is not a header.
            let style_at = |at| cells.get(&at).map(|cell| cell.attr("s")).or_else(|| styles.get(&at).copied());
            let style = style_at(at).or_else(|| (at.0 > 1).then(|| style_at((at.0 - 1, at.1))).flatten()).flatten();
            styles.insert(at, style);
            let xml = self.cell(x, at, entry, style);
            match cells.get(&at) {
                Some(old) => splices.replace(old.range(), xml),
                None => additions.entry(at.0).or_default().push((at.1, xml)),
            }
        }
        add_cells(data, &cells, additions, splices);
        if let Some((dimension, area)) = root.child("dimension").and_then(|node| Some((node, area_of(node)?))) {
            let corners = || self.changes.keys().copied().chain([area.first, area.last]);
            let corner = |pick: fn(u32, u32) -> u32| {
                address(corners().reduce(|one, two| (pick(one.0, two.0), pick(one.1, two.1))).unwrap_or_default())
            };
            splices.set_attribute(dimension, "ref", &format!("{}:{}", corner(u32::min), corner(u32::max)));
        }
        Ok(())
    }

    fn cell(&self, x: &str, at: Position, entry: &Entry, style: Option<&str>) -> String {
        let (kind, content) = match entry {
            Entry::Value(Value::Text(text)) => {
                (r#" t="inlineStr""#, format!(r#"<{x}is><{x}t xml:space="preserve">{}</{x}t></{x}is>"#, escape(text)))
            }
            Entry::Value(value) => stored(x, &Ok(value.clone())),
            Entry::Formula(text, _) => {
                let prefixed = |found: &regex::Captures| {
                    format!("{}{}", if found.get(1).is_some() { "_xlfn." } else { "" }, &found[0])
                };
                let text = NEWER_FUNCTION.replace_all(&text.replace("_xlfn.", ""), prefixed).into_owned();
                let (kind, value) = stored(x, &self.existing.book.value(self.index, at));
                (kind, format!("<{x}f>{}</{x}f>{value}", escape(&text)))
            }
        };
        let style = style.map(|style| format!(r#" s="{}""#, escape(style))).unwrap_or_default();
        format!(r#"<{x}c r="{}"{style}{kind}>{content}</{x}c>"#, address(at))
    }
}

/// A cell's type attribute and value element.
fn stored(x: &str, outcome: &Outcome) -> (&'static str, String) {
    let (kind, text) = match outcome {
        Ok(Value::Number(number)) => ("", number.to_string()),
        Ok(Value::Text(text)) => (r#" t="str""#, escape(text)),
        Ok(Value::Bool(truth)) => (r#" t="b""#, u8::from(*truth).to_string()),
        Err(Stop::Error(code)) => (r#" t="e""#, (*code).to_owned()),
        _ => return ("", String::new()),
    };
    (kind, format!("<{x}v>{text}</{x}v>"))
}

/// Rows and cells must stand in order.
fn add_cells(
    data: Node,
    cells: &BTreeMap<Position, Node>,
    additions: BTreeMap<u32, Vec<(u32, String)>>,
    splices: &mut Splices,
) {
    let rows: BTreeMap<_, _> =
        data.children_named("row").filter_map(|row| Some((row.number("r")? as u32 - 1, row))).collect();
    let (x, mut last_rows) = (prefix(data), String::new());
    for (number, new_cells) in additions {
        let mut last_cells = String::new();
        for (column, xml) in new_cells {
            match cells.range((number, column)..(number + 1, 0)).next() {
                Some((_, next)) => splices.insert(next.range().start, xml),
                None => last_cells += &xml,
            }
        }
        let new_row = || format!(r#"<{x}row r="{}">{last_cells}</{x}row>"#, number + 1);
        match rows.range(number..).next() {
            Some((&found, &row)) if found == number => splices.append(row, &last_cells),
            Some((_, next)) => splices.insert(next.range().start, new_row()),
            None => last_rows += &new_row(),
        }
    }
    splices.append(data, &last_rows);
}
