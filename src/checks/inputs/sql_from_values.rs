use super::sql_parameters;
use super::sql_text::{VALUE, expects_data, expects_name, is_placeholder, is_statement};
use crate::analysis::{Guard, Origin, Piece, is_self, within, writer};
use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "sql-from-values",
    severity: Severity::Error,
    summary: "A value is put into the text of an SQL statement",
    reason: "A value with a quote in it ends the literal and goes on as SQL. Pass it as a parameter. \
        Not reported for constants, numbers, escaped or allow-listed values, lists of placeholders, \
        tagged templates, prose, migrations, or what a shell script works out itself. A table, column or clause is reported only when it comes from a \
        request, or from a parameter that the file does not just fill with constants. The fix is offered where the file's imports tell the driver.",
    is_security: true,
    aliases: "S608 B608 B610 G201 G202 CA2100 SqlSourceToSinkFlow",
    bad: &[
        Example::new("users.py", "import sqlite3\n\ndef find(db, name):\n    return db.execute(f\"SELECT * FROM users WHERE name = '{name}'\")\n")
            .fixed("return db.execute(\"SELECT * FROM users WHERE name = ?\", (name,))"),
        Example::new("a.py", "def f(c, a):\n    c.execute(\"select id from t where a = '%s'\" % a)\n"),
        Example::new("a.py", "def f(c, a):\n    q = 'SELECT a FROM t WHERE 1=1'\n    if a:\n        q += ' AND b = {}'.format(a)\n"),
        Example::new("a.py", "def f(c, ids):\n    c.execute('DELETE FROM t WHERE id IN (' + ','.join(ids) + ')')\n"),
        Example::new("a.js", "const { Pool } = require('pg');\ndb.query(`UPDATE t SET a = '${req.body.a}' WHERE id = ${id}`);")
            .fixed("db.query(\"UPDATE t SET a = $1 WHERE id = $2\", [req.body.a, id]);"),
        Example::new("a.ts", "function f(req) { return db.query('SELECT * FROM t ORDER BY ' + req.query.sort); }"),
        Example::new("a.go", "package p\nfunc f(a string) { db.Query(fmt.Sprintf(\"SELECT a FROM t WHERE b = '%s'\", a)) }"),
        Example::new("A.java", "class A { void f(String a) {\nStringBuilder q = new StringBuilder(\"SELECT a FROM t\");\nq.append(\" WHERE b = '\").append(a).append(\"'\"); } }"),
        Example::new("a.rs", "fn f(a: &str) { c.execute(&format!(\"INSERT INTO t (a) VALUES ('{a}')\"), []); }"),
        Example::new("a.php", "<?php $db->query(\"SELECT a FROM t WHERE id = \" . $_GET['id']);"),
        Example::new("a.rb", "def f(a)\n  User.where(\"name = '#{a}'\")\nend\n"),
        Example::new("a.rb", "def f(a)\n  run(<<~SQL)\n    SELECT a FROM t WHERE b = #{a}\n  SQL\nend\n"),
        Example::new("A.cs", "class A { void F(string a) { new SqlCommand($\"SELECT a FROM t WHERE b = '{a}'\", c); } }"),
        Example::new("a.kt", "fun f(a: String) = db.rawQuery(\"SELECT a FROM t WHERE b = '$a'\", null)\n"),
        Example::new("a.c", "void f(char *a) { snprintf(q, 99, \"SELECT a FROM t WHERE b = '%s'\", a); }"),
        Example::new("a.py", "class A:\n    def name(self):\n        return self.form.name\n    def f(self, c):\n        c.execute(f\"SELECT a FROM t WHERE b = '{self.name()}'\")\n"),
    ],
    good: &[
        Example::new("users.py", "def find(db, name):\n    return db.execute(\"SELECT * FROM users WHERE name = ?\", (name,))\n"),
        Example::new("a.py", "T = 't'\ndef f(c, ids, n):\n    marks = ','.join('?' for _ in ids)\n    kind = 'a' if n else 'b'\n    c.execute(f\"SELECT a FROM {T} WHERE k = '{kind}' AND id IN ({marks}) LIMIT {int(n)}\", ids)\n"),
        Example::new("a.py", "def f(a):\n    print(f'Select a file from {a}', f'select one from {a}', f'Update {a} set aside', 'Delete from ' + a + '?')\n"),
        Example::new("a.py", "def f(c, by):\n    if by not in ('a', 'b'):\n        raise ValueError(by)\n    c.execute(f'SELECT a FROM t ORDER BY {by}')\n"),
        Example::new("a.py", "def f(a):\n    log.debug(f'SELECT a FROM t WHERE b = {a}')\n"),
        Example::new("a.js", "sql`SELECT a FROM t WHERE b = ${b}`; q(`SELECT a FROM t WHERE b IN (${ids.map((_, i) => `$${i + 1}`).join(',')}) AND c = ${db.escape(c)}`);"),
        Example::new("a.go", "package p\nfunc f(n int, args []any) { db.Query(fmt.Sprintf(\"SELECT a FROM t WHERE b = $%d LIMIT %v\", len(args), n)) }"),
        Example::new("A.cs", "class A { void F(string a) { db.Users.FromSqlInterpolated($\"SELECT a FROM t WHERE b = {a}\"); } }"),
        Example::new("a.js", "function f(sqlNow) { q(`DELETE FROM t WHERE a < ${sqlNow}`); }"),
        Example::new("a.sh", "n=\"$(wc -l <a)\"\nsqlite3 a.db \"UPDATE t SET n = ${n} WHERE id = 1\"\n"),
        Example::new("a.js", "class A { f() { q(`DELETE FROM t WHERE id = ${this.id}`); } }"),
        Example::new("a.go", "package p\nfunc (c C) drop(table string) { c.Exec(\"DELETE FROM \" + table + \" WHERE a = 1\") }\nfunc (c C) dropUsers() { c.drop(\"users\") }"),
        Example::new("migrations/a.php", "<?php function f($db, $a) { $db->exec(\"UPDATE t SET a = '\" . $a . \"'\"); }"),
        Example::new("a.rb", "def f(tags, n_tags)\n  run(\"SELECT a FROM t WHERE b IN (#{tags.to_sql}) AND c = #{n_tags}\")\nend\n"),
        Example::new("a.go", "package p\nfunc (d D) ago(n int) string {\n\tif d.lite {\n\t\treturn \"now()\"\n\t}\n\treturn fmt.Sprintf(\"now() - %d\", n)\n}\nfunc (d D) f(inClause string) { d.Exec(\"DELETE FROM t WHERE a < \" + d.ago(3) + \" AND b IN \" + inClause) }"),
    ],
    check: Check::Nodes(&[Kind::String, Kind::Binary, Kind::Call], check),
    is_habit: is_migration,
    ..Rule::DEFAULT
};

const APPENDERS: &str = "append Append AppendLine push_str WriteString";
/// They take a part of a statement, in which any text is SQL.
const FRAGMENT_TAKERS: &str =
    "where Where having Having whereRaw havingRaw andWhere orWhere find_by_sql";
/// They turn an interpolated string into parameters themselves.
const BINDERS: &str = "FromSqlInterpolated ExecuteSqlInterpolated ExecuteSqlInterpolatedAsync FromSql ExecuteSql ExecuteSqlAsync SqlQuery";
const TELLERS: &str = "print println Println Printf Errorf eprintln echo puts log debug info warn warning error trace WriteLine";
const NUMBERS: &str = "int float len Number parseInt parseFloat intval floatval count to_i to_f Itoa FormatInt Atoi \
    ParseInt parseLong ToInt32 size length Length Count ceil floor round absint isoformat toISOString strftime \
    iso8601 md5 sha1 hexdigest password_hash uuid4 randomUUID";
const NUMBER_TYPES: &str = "int long short float double bool boolean number decimal byte Integer Long Int Double Boolean \
    int32 int64 uint uint32 uint64 float64 i16 i32 i64 u8 u16 u32 u64 usize f64 size_t UUID Uuid Guid";
/// Statements that add to one string, looked at before the one in question.
const MOST_EARLIER_PARTS: usize = 12;
const MOST_CALLS: usize = 32;
/// The text before a value that decides where it lands.
const CONTEXT: usize = 400;

fn check<'t>(code: &Analysis<'t>, node: Node<'t>) -> Vec<Report<'t>> {
    let appended =
        node.of(Kind::Call).filter(|it| it.is_named(APPENDERS)).and_then(|it| it.argument(0));
    let built = match appended {
        Some(part) if !code.builds_string(part) => part,
        _ if !node.is_literal() && code.builds_string(node) && !is_harmless_use(node) => node,
        _ => return Vec::new(),
    };
    let pieces = code.pieces_through_variables(built);
    let mut text = earlier_text(code, built);
    let is_fragment = built
        .passed_to()
        .is_some_and(|call| call.is_named(FRAGMENT_TAKERS) && call.argument(0) == Some(built));
    if !is_fragment && !is_statement(&(text.clone() + &text_of(&pieces))) {
        return Vec::new();
    }
    let mut reports = Vec::new();
    for piece in &pieces {
        if let Piece::Value(value) = *piece {
            let before = &text[text.ceil_char_boundary(text.len().saturating_sub(CONTEXT))..];
            let is_data = expects_data(before);
            let is_said_elsewhere = || {
                let home = value
                    .ancestors()
                    .find(|it| code.builds_string(*it))
                    .filter(|_| !built.contains(value));
                home.is_some_and(|home| home != built && is_statement(&text_of(&code.pieces(home))))
            };
            let is_mark = before.ends_with(['$', '@', ':', '?']) && !is_data;
            if (is_data || !is_fragment && expects_name(before) && is_outside_name(code, value))
                && !is_mark
                && !is_safe(code, value)
                && !is_said_elsewhere()
            {
                let report = Report::at(value).or_at(built).quote("value", value);
                reports.push(if is_data { report } else { report.variant("name") });
            }
        }
        text += &text_of(std::slice::from_ref(piece));
    }
    let fix = reports.first().and_then(|_| sql_parameters::rewrite(code, built));
    reports.into_iter().map(|report| report.fix_if(fix.clone())).collect()
}

/// It runs once, on values that its author has chosen.
fn is_migration(change: &Comparison) -> bool {
    let folders = change.file.path.rsplit('/').skip(1);
    folders
        .map(str::to_ascii_lowercase)
        .any(|it| is_listed(&it, "migrate migration migrations schema"))
}

fn text_of(pieces: &[Piece]) -> String {
    let text = |piece: &Piece| match piece {
        Piece::Text(text) => text.clone(),
        _ => VALUE.to_string(),
    };
    pieces.iter().map(text).collect()
}

fn is_harmless_use(string: Node) -> bool {
    let is_message = |call: Node| {
        call.is_named(TELLERS)
            || call.name().is_some_and(|it| it.ends_with("Error") || it.ends_with("Exception"))
    };
    let is_template = string.language() == Language::Python
        && string.text().starts_with(['t', 'T'])
        && string.is(Kind::String);
    is_template
        || string.is(Kind::Call) && is_message(string)
        || string.passed_to().is_some_and(|call| {
            call.has(Flag::Tagged) || call.is_named(BINDERS) || is_message(call)
        })
}

/// What the variable or builder that `built` is added to holds already.
fn earlier_text<'t>(code: &Analysis<'t>, built: Node<'t>) -> String {
    let addition = built.parent_as(Kind::Assign, Role::Value).filter(|it| it.op() == Op::Add);
    let append = built.passed_to().filter(|it| it.is_named(APPENDERS));
    let reassigned = built
        .chain(Op::Add)
        .first()
        .copied()
        .filter(|it| it.is(Kind::Name) && code.value(*it).is_none());
    let Some(holder) = addition.and_then(Node::target).or(append.map(Node::base)).or(reassigned)
    else {
        return String::new();
    };
    let written = code.reaching(holder).unwrap_or_default().into_iter().filter_map(Node::value);
    let mut parts: Vec<_> = written
        .map(|it| {
            if it.has(Flag::New) || it.is_named("StringBuilder from") {
                it.argument(0).unwrap_or(it)
            } else {
                it
            }
        })
        .collect();
    if append.is_some() {
        let reads = code.binding(holder).map_or(&[][..], |it| within(&it.reads, 0..built.index()));
        for &read in reads
            .iter()
            .take(MOST_EARLIER_PARTS)
            .chain(reads.iter().skip(MOST_EARLIER_PARTS).last())
        {
            let calls = std::iter::successors(read.method_call(), |call| call.method_call());
            parts.extend(calls.filter(|it| it.is_named(APPENDERS)).filter_map(|it| it.argument(0)));
        }
    }
    parts.retain(|part| {
        part.index() < built.index() && !part.contains(built) && !part.has(Flag::New)
    });
    parts.into_iter().map(|part| text_of(&code.pieces(part))).collect()
}

fn is_safe<'t>(code: &Analysis<'t>, value: Node<'t>) -> bool {
    code.is_made_of(value, &|part| {
        is_number(code, part)
            || is_escaped(part)
            || makes_placeholders(part)
            || is_listed(part.grammar(), "command_substitution arithmetic_expansion")
            || is_allow_listed(code, part)
            || gives_fixed_text(code, part)
    })
}

/// A call, with literals alone, of a function of this file that builds its result from nothing else.
fn gives_fixed_text<'t>(code: &Analysis<'t>, call: Node<'t>) -> bool {
    let name = call.of(Kind::Call).and_then(Node::name).unwrap_or_default();
    let [function] = code.functions_named(name) else { return false };
    let is_given = |it: Node<'t>| {
        function
            .parameters()
            .skip_while(|it| it.is_named("self cls"))
            .any(|parameter| code.binding(it).is_some_and(|it| parameter.contains(it.declaration)))
    };
    let is_formatted = |it: Node<'t>| {
        it.is(Kind::Call)
            && code.format(it).is_some()
            && it.arguments().all(|it| it.is_literal() || is_given(it))
    };
    let exits = function.local_descendants().filter(|it| it.is(Kind::Return));
    let mut results = exits.filter_map(Node::value).peekable();
    call.arguments().all(Node::is_literal)
        && results.peek().is_some()
        && results.all(|it| code.is_made_of(it, &|it| is_given(it) || is_formatted(it)))
}

fn is_number<'t>(code: &Analysis<'t>, value: Node<'t>) -> bool {
    let declared =
        code.binding(value).and_then(|it| it.declaration.parent()).or(value.of(Kind::Cast));
    let converts = matches!(value.kind(), Kind::Call | Kind::Member) && value.is_named(NUMBERS);
    let computes = value.is(Kind::Binary) && matches!(value.op(), Op::Subtract | Op::Divide);
    let is_number_type = |it: Node| is_listed(it.text().trim_matches(['?', '&']), NUMBER_TYPES);
    // The database gives a record its own key.
    let is_own_key =
        value.is(Kind::Member) && value.is_named("id") && value.object().is_some_and(is_self);
    let is_count = value.name().is_some_and(|it| {
        ["n_", "num_", "PRI"].iter().any(|start| it.starts_with(start)) || it.ends_with("_count")
    });
    let converts = converts || value.has_path("std.to_string");
    converts
        || computes
        || is_count
        || is_own_key
        || declared.and_then(|it| it.child(Role::Type)).is_some_and(is_number_type)
}

fn is_escaped(value: Node) -> bool {
    let name = value.name().unwrap_or_default().to_ascii_lowercase();
    let words: &[_] = if value.is(Kind::Call) {
        &["escape", "quot", "sanit", "esc_sql", "ident", "literal", "prepare", "mprintf"]
    } else {
        &["escaped", "quoted", "sanitized"]
    };
    // What is named as SQL is a part of the statement, not a value.
    words.iter().any(|word| name.contains(word))
        || name.starts_with("sql")
        || name.ends_with("_sql")
        || name.ends_with("clause")
}

fn makes_placeholders(value: Node) -> bool {
    let is_mark = |it: Node| {
        it.is(Kind::Text) && is_placeholder(it.text()) || it.is(Kind::Number) && it.text() == "'?'"
    };
    let is_named_so = value.name().is_some_and(|it| {
        ["placeholder", "qmark", "bindvar"]
            .iter()
            .any(|word| it.to_ascii_lowercase().contains(word))
    });
    is_named_so || value.descendants().take(48).any(is_mark)
}

/// A test that looks the value up, matches it or compares it with a literal has been passed.
fn is_allow_listed<'t>(code: &Analysis<'t>, value: Node<'t>) -> bool {
    let limits = |guard: &Guard<'t>| match guard.comparison() {
        Some((left, Op::In, _)) => left.same_as(value),
        Some((left, Op::Equal, right)) => left.same_as(value) && right.is_literal(),
        Some(_) => false,
        None => {
            let checks = guard.test.is_named("includes include? contains Contains has in_array test match match? matches fullmatch MatchString IsMatch preg_match isdigit isidentifier is_numeric ctype_digit");
            guard.holds && checks && guard.test.descendants().any(|it| it.same_as(value))
        }
    };
    value.is(Kind::Name) && code.guards(value).iter().any(limits)
}

/// Builders of queries pass names and clauses around, so those count only when they come straight
/// from a request, or from a parameter that is not named as SQL.
fn is_outside_name<'t>(code: &Analysis<'t>, value: Node<'t>) -> bool {
    let source = code.resolve(value);
    if source.base().is_named("req request $request params $_GET $_POST $_REQUEST input sys")
        || source.is_named("getParameter FormValue Get Param")
    {
        return true;
    }
    let name = source.text().to_ascii_lowercase();
    let is_sql = [
        "sql", "query", "clause", "where", "cond", "join", "column", "cols", "field", "select",
        "prefix", "suffix", "schema", "expr",
    ]
    .iter()
    .any(|it| name.contains(it));
    let is_parameter = code.binding(source).is_some_and(|it| {
        it.origin == Origin::Parameter
            && it.writes.len() == 1
            && writer(it.declaration)
                .and_then(Node::parent)
                .is_some_and(|function| function.defined_name().is_some())
    });
    is_parameter && !is_sql && !is_given_constants(code, source)
}

/// Whether the file calls the function, and only with a constant for this parameter.
fn is_given_constants<'t>(code: &Analysis<'t>, name: Node<'t>) -> bool {
    let given = || {
        let parameter = writer(code.binding(name)?.declaration)?;
        let function = parameter.parent()?;
        let mut parameters = function.parameters().filter(|it| !it.is_named("self cls"));
        let position = parameters.position(|it| it == parameter)?;
        let mentions = code.mentions(function.defined_name()?).iter().take(MOST_CALLS);
        let calls = mentions.filter_map(|it| it.place().parent_as(Kind::Call, Role::Callee));
        calls.map(|it| it.argument(position)).collect::<Option<Vec<_>>>()
    };
    given().is_some_and(|all| !all.is_empty() && all.iter().all(|it| code.is_constant(*it)))
}
