//! A file's text while it is parsed. Parsers hand out slices of it, and a slice knows its place.

use tree_sitter::{Node, Parser};

use crate::change::Text;
use crate::finding::Message;
use crate::syntax::{Language, safe_to_scan};

/// Manifests that are programs are parsed as code, which is slower than data.
const LARGEST_SCRIPT: usize = 256 << 10;
const DEEPEST_SCRIPT: usize = 100;

#[derive(Clone, Copy)]
pub struct Source<'a>(pub &'a Text);

/// A value, and where the file spells it out.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Literal {
    pub text: String,
    /// Nothing when the file has it in another form, such as with escapes.
    pub offset: Option<usize>,
}

/// Names the syntax and the line but quotes nothing, since the line may hold a password.
pub fn malformed(syntax: &str, line: usize) -> Message {
    Message::new("deps.file.malformed").text("syntax", syntax).number("line", line)
}

impl<'a> Source<'a> {
    pub fn text(self) -> &'a str {
        self.0.as_str()
    }

    fn offset(self, part: &str) -> Option<usize> {
        let offset = part.as_ptr().addr().checked_sub(self.text().as_ptr().addr())?;
        (offset + part.len() <= self.text().len()).then_some(offset)
    }

    /// Zero for a string that is not a slice of the text.
    pub fn line(self, part: &str) -> u32 {
        self.offset(part).map_or(0, |offset| self.0.line_at(offset))
    }

    pub fn literal(self, part: &str) -> Literal {
        Literal { text: part.to_owned(), offset: self.offset(part) }
    }

    pub fn of(self, node: Node<'_>) -> &'a str {
        self.text().get(node.byte_range()).unwrap_or_default()
    }

    /// Empty when the node has no such part.
    pub fn field(self, node: Node<'_>, name: &str) -> &'a str {
        node.child_by_field_name(name).map_or("", |child| self.of(child))
    }

    /// Shows each node of a program, with those around it, the outermost first.
    pub fn walk(
        self,
        language: Language,
        mut visit: impl FnMut(Node<'_>, &[Node<'_>]),
    ) -> Result<(), Message> {
        let too_complex = || Message::new("deps.file.too-complex");
        let mut parser = Parser::new();
        let is_ready = self.text().len() <= LARGEST_SCRIPT
            && language.grammars().any(|it| parser.set_language(&it).is_ok());
        let text = safe_to_scan(language, self.text()).map_err(|_| too_complex())?;
        let tree = is_ready.then(|| parser.parse(&*text, None)).flatten();
        let tree = tree.ok_or_else(too_complex)?;
        let (mut cursor, mut around) = (tree.walk(), Vec::new());
        while around.len() < DEEPEST_SCRIPT {
            let node = cursor.node();
            visit(node, &around);
            if cursor.goto_first_child() {
                around.push(node);
                continue;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return Ok(());
                }
                around.pop();
            }
        }
        Err(too_complex())
    }
}
