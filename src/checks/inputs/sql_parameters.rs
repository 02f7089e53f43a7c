//! Rewrites a one-line query to pass its values as parameters, where the driver's mark is known.

use std::ops::Range;

use crate::analysis::Piece;
use crate::checks::prelude::*;

/// By a part of the imported module's name. `$` is followed by the parameter's number.
const MARKS: &[(&str, &str)] = &[
    ("sqlite", "?"),
    ("pyodbc", "?"),
    ("psycopg", "%s"),
    ("pymysql", "%s"),
    ("MySQLdb", "%s"),
    ("django.db", "%s"),
    ("'mysql", "?"),
    ("\"mysql", "?"),
    ("/mysql", "?"),
    ("'pg'", "$"),
    ("\"pg\"", "$"),
    ("lib/pq", "$"),
];
/// Imports are looked for among the first statements.
const HEAD: usize = 40;

pub(super) fn rewrite<'t>(code: &Analysis<'t>, query: Node<'t>) -> Option<(Range<usize>, String)> {
    let call = query.parent_as(Kind::Call, Role::Argument)?;
    let has_parameters = query.later_siblings().any(|it| !it.is(Kind::Function));
    if has_parameters || !call.is_named("execute query all get run Query QueryRow Exec QueryContext QueryRowContext ExecContext") {
        return None;
    }
    let (text, values) = with_marks(code.pieces(query), mark(code)?)?;
    let list = values.join(", ");
    let arguments = match query.language() {
        Language::Python if values.len() == 1 => format!("({list},)"),
        Language::Python => format!("({list})"),
        Language::JavaScript | Language::TypeScript => format!("[{list}]"),
        Language::Go => list,
        _ => return None,
    };
    Some((query.span(), format!("\"{text}\", {arguments}")))
}

fn mark(code: &Analysis) -> Option<&'static str> {
    let is_import =
        |it: &Node| it.is(Kind::Import) || it.is(Kind::Declare) && it.text().contains("require(");
    let imports = code.tree.root().children().take(HEAD).filter(is_import);
    let mut marks = imports
        .flat_map(|import| MARKS.iter().filter(move |(module, _)| import.text().contains(module)));
    let (_, first) = marks.next()?;
    marks.all(|(_, other)| other == first).then_some(first)
}

/// None unless each value is a whole operand of a comparison.
fn with_marks<'t>(pieces: Vec<Piece<'t>>, mark: &str) -> Option<(String, Vec<&'t str>)> {
    let (mut text, mut values, mut owes_quote) = (String::new(), Vec::new(), false);
    for piece in pieces {
        match piece {
            Piece::Text(more) if more.contains(['"', '\\', '%', '?', '$', '{']) => return None,
            Piece::Text(more) => {
                text +=
                    if std::mem::take(&mut owes_quote) { more.strip_prefix('\'')? } else { &more }
            }
            Piece::Value(value) | Piece::Number(value) => {
                owes_quote = text.ends_with('\'');
                text.truncate(text.len() - usize::from(owes_quote));
                if !text.trim_end().ends_with(['=', '<', '>']) || values.contains(&value.text()) {
                    return None;
                }
                values.push(value.text());
                text += mark;
                if mark == "$" {
                    text += &values.len().to_string();
                }
            }
        }
    }
    (!owes_quote).then_some((text, values))
}
