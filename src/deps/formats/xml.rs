use roxmltree::{Document, Node, ParsingOptions};

use crate::deps::source::{Source, malformed};
use crate::finding::Message;

pub fn parse(source: Source<'_>) -> Result<Document<'_>, Message> {
    // Some editors write a `<!DOCTYPE>`. Entities stay refused, as they can swell without bound.
    let options =
        ParsingOptions { allow_dtd: !source.text().contains("<!ENTITY"), ..Default::default() };
    Document::parse_with_options(source.text().trim_start(), options)
        .map_err(|error| malformed("XML", error.pos().row as usize))
}

pub fn children<'a, 'b>(node: Node<'a, 'b>, name: &str) -> impl Iterator<Item = Node<'a, 'b>> {
    node.children().filter(move |child| child.tag_name().name() == name)
}

pub fn text<'a>(node: Node<'a, '_>) -> &'a str {
    node.text().unwrap_or_default().trim()
}

pub fn child_text<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    children(node, name).next().map(text)
}
