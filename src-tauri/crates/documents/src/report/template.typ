// The only typst code that ever runs. A document's text arrives as JSON strings and is never evaluated.
#let data = json("data.json")
#let metrics = data.metrics
#let colors = data.colors.pairs().map(((name, hex)) => (name, rgb(hex))).to-dict()
#let fonts(names) = if data.chinese and names.len() > 1 {
  ((name: names.first(), covers: "latin-in-cjk"), ..names.slice(1))
} else { names }

// Lines are boxes of a fixed height, as they are in Word.
#let setting(style) = arguments(
  size: style.size * 1pt,
  top-edge: (style.line / 2 + style.size * 0.33) * 1pt,
  bottom-edge: (style.size * 0.33 - style.line / 2) * 1pt,
)
#let around(style) = arguments(above: style.before * 1pt, below: style.after * 1pt, width: 100%)
#let heading-text(style, fill, body) = text(..setting(style), font: fonts(data.fonts.heading), weight: "bold", fill: fill, body)

#set document(title: if data.title-text != "" { data.title-text })
#set text(..setting(metrics.body), font: fonts(data.fonts.body), fill: colors.text, lang: if data.chinese { "zh" } else { "en" })
#set par(leading: 0pt, spacing: metrics.body.after * 1pt, justify: data.chinese)
// A hash or key has no place to break, and would run past its column or the paper.
#show regex("[!-,.0-~]{30,}"): it => it.text.clusters().chunks(8).map(part => part.join()).join(box())
#set page(
  width: metrics.width * 1pt,
  height: metrics.height * 1pt,
  margin: metrics.margin * 1pt,
  footer: context if counter(page).get().first() > 1 or data.has-own-footer {
    set text(size: 9pt, fill: colors.muted)
    grid(columns: (1fr, auto), gutter: 12pt, data.footer, counter(page).display())
  },
)
#set list(indent: 0pt, body-indent: 0pt, spacing: metrics.item.after * 1pt, marker: ("•", "–").map(mark => {
  box(width: metrics.indent * 1pt, inset: (left: 5pt), align(left, text(fill: colors.accent, mark)))
}))
#set enum(indent: 0pt, body-indent: 0pt, spacing: metrics.item.after * 1pt, number-align: start + top, numbering: number => {
  box(width: metrics.indent * 1pt, text(fill: colors.link, str(number) + "."))
})
#set footnote.entry(separator: line(length: 30%, stroke: 0.5pt + colors.line), indent: 0pt, gap: 2pt)
#show footnote.entry: set text(..setting(metrics.caption))
#show heading: it => {
  let style = metrics.headings.at(calc.min(it.level, 4) - 1)
  let decoration = if it.level > 1 { (:) } else if data.layout.heading == "rule" {
    (stroke: (bottom: 0.75pt + colors.primary), inset: (bottom: 3pt))
  } else if data.layout.heading == "band" {
    (fill: colors.surface, stroke: (left: 3pt + colors.accent), inset: (left: 9pt))
  } else { (:) }
  set par(justify: false)
  block(..around(style), ..decoration, sticky: true, heading-text(style, if it.level == 2 { colors.link } else { colors.primary }, it.body))
}
#set outline.entry(fill: text(fill: colors.muted, repeat(gap: 2pt)[.]))
#show outline.entry: set block(above: 3pt)
#show outline.entry.where(level: 1): set block(above: 7pt)
#show outline.entry.where(level: 1): set text(weight: "bold")

#let spans(list) = for span in list {
  let piece = if "footnote" in span { footnote(h(2pt) + spans(span.footnote)) } else { text(span.text) }
  if span.code { piece = text(font: data.fonts.code, size: 0.88em, piece) }
  if span.bold { piece = strong(piece) }
  if span.italic { piece = emph(piece) }
  if span.strike { piece = strike(piece) }
  if span.link != none { piece = link(span.link, text(fill: colors.link, underline(offset: 2pt, piece))) }
  piece
}

#let show-table(item) = {
  set text(..setting(metrics.cell))
  set par(justify: false)
  let (header, ..rows) = item.rows
  let (across, down) = metrics.padding.map(length => length * 1pt)
  let body = table(
    columns: item.widths.map(width => width * 1pt),
    align: (column, _) => (left: left, center: center, right: right).at(item.aligns.at(column)) + top,
    inset: (column, _) => (left: across + item.gutters.at(column) * 1pt, right: across, y: down + 0.25pt),
    stroke: (_, _) => (bottom: 0.5pt + colors.line),
    fill: (_, row) => if row == 0 { colors.primary } else if calc.even(row) { colors.surface },
    table.header(..header.map(cell => text(fill: white, weight: "bold", [#spans(cell)]))),
    ..rows.map(row => row.map(cell => table.cell(breakable: item.breakable, [#spans(cell)]))).join(default: ()),
  )
  context block(above: 5pt, below: 12pt, breakable: not item.short or measure(body).height > metrics.height * 0.5pt, body)
}

#let blocks(items) = for item in items {
  if item.kind == "paragraph" {
    par([#spans(item.spans)])
  } else if item.kind == "heading" {
    heading(level: item.level, [#spans(item.spans)])
  } else if item.kind == "list" {
    let entries = item.items.map(entry => {
      set par(spacing: metrics.item.after * 1pt)
      [#blocks(entry)]
    })
    block(if item.start == none { list(tight: false, ..entries) } else { enum(tight: false, start: item.start, ..entries) })
  } else if item.kind == "quote" {
    set text(fill: colors.muted)
    block(width: 100%, stroke: (left: 2.25pt + colors.accent), inset: (left: 14pt), blocks(item.blocks))
  } else if item.kind == "code" {
    set par(justify: false)
    show raw: set text(..setting(metrics.code), font: data.fonts.code)
    block(width: 100%, above: 8pt, below: 10pt, fill: colors.surface, inset: 6pt, raw(item.text, block: true, theme: none))
  } else if item.kind == "table" {
    show-table(item)
  } else if item.kind == "figure" {
    let style = if item.caption == "" { metrics.figure } else { metrics.figure + (after: metrics.caption.after) }
    block(..around(style), breakable: false, align(center, {
      block(below: metrics.figure.after * 1pt, image(item.file, width: item.width * 1pt, height: item.height * 1pt, alt: item.alt))
      if item.caption != "" { block(above: 0pt, text(..setting(metrics.caption), fill: colors.muted, item.caption)) }
    }))
  } else if item.kind == "rule" {
    block(above: 14pt, below: 14pt, line(length: 100%, stroke: 0.5pt + colors.line))
  } else {
    pagebreak(weak: true)
  }
}

#if data.title != () or data.subtitle != () {
  let solid = data.layout.cover == "solid"
  let decoration = if solid { (fill: colors.primary, inset: 20pt) } else if data.layout.cover == "split" {
    (stroke: (left: 6pt + colors.accent), inset: (left: 18pt))
  } else { (stroke: (top: 3pt + colors.accent), inset: (top: 16pt)) }
  set par(justify: false, spacing: metrics.title.after * 1pt)
  block(width: 100%, below: 22pt, ..decoration, {
    if data.title != () { par(heading-text(metrics.title, if solid { white } else { colors.primary }, spans(data.title))) }
    if data.subtitle != () {
      par(text(..setting(metrics.subtitle), fill: if solid { colors.surface } else { colors.muted }, spans(data.subtitle)))
    }
  })
}
#if data.contents != none {
  let style = metrics.headings.first()
  block(..around(style), heading-text(style, colors.primary, data.contents.title))
  outline(title: none, depth: data.contents.depth, indent: 14pt)
  pagebreak(weak: true)
}
#blocks(data.blocks)
