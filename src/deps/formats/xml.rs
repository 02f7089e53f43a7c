use roxmltree::{Document, Node};

use crate::deps::source::{Source, malformed};
use crate::finding::Message;

pub fn parse(source: Source<'_>) -> Result<Document<'_>, Message> {
    Document::parse(source.text().trim_start())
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
