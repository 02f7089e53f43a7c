//! Routes, environment variables, topics and other strings on which programs must agree.

use super::{Extractor, Place, identifiers};
use crate::graph::facts::{Constant, ConstantKind};
use crate::secrets::MASK;
use crate::syntax::{Kind, Language, Node, Role, is_listed};
use crate::words::words;

const LONGEST: usize = 200;
const METHODS: &str = "get post put patch delete head options";
/// Whatever they are called on, these set up a route.
const ROUTING: &str = "route routes handle handlefunc mapping path router controller add_url_rule";
const ROUTERS: &str = "app router route routes server mux bp blueprint r g e sr group fastify";
const READS_VARIABLE: &str = "getenv Getenv LookupEnv GetEnvironmentVariable env option_env";
const ENVIRONMENTS: &str = "env ENV environ environment $_ENV $_SERVER";
const MESSAGING: &str = "publish subscribe unsubscribe produce producer consume consumer enqueue \
    topic topics queue channel exchange subject routing kafka listener emit";

/// `DATABASE_URL`
pub(super) fn is_variable_name(name: &str) -> bool {
    (3..LONGEST).contains(&name.len())
        && name.starts_with(|c: char| c.is_ascii_uppercase())
        && name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
}

/// Several words in one piece, as in `orders.created`, that are not a file's name or a media type.
pub(super) fn is_distinctive(text: &str) -> bool {
    const ENDINGS: &str =
        "js ts py rb go rs json html css txt md png jpg svg xml yml yaml toml h c php";
    const MEDIA: &str = "application text image audio video multipart font";
    let is_part = |c: char| c.is_ascii_alphanumeric() || "._-:/".contains(c);
    let mut parts = text
        .split(['.', '_', '-', ':', '/'])
        .filter(|it| it.len() > 1 && it.starts_with(char::is_alphabetic));
    (6..LONGEST).contains(&text.len())
        && text.starts_with(char::is_alphabetic)
        && text.chars().all(is_part)
        && parts.nth(1).is_some()
        && !text.rsplit_once('.').is_some_and(|(_, ending)| is_listed(ending, ENDINGS))
        && !text.split_once('/').is_some_and(|(kind, _)| is_listed(kind, MEDIA))
}

pub(super) fn is_about_messaging(name: &str) -> bool {
    words(name).any(|word| is_listed(&word.to_ascii_lowercase(), MESSAGING))
}

/// The path in an address or pattern, with `{}` for each part that varies.
pub fn route(text: &str) -> Option<String> {
    let text = text
        .split_once("://")
        .map_or(text, |(_, rest)| rest.find('/').map_or("", |at| &rest[at..]));
    let text = text.trim_start_matches("{}").trim_start_matches("%s");
    let path = text
        .split(['?', '#'])
        .next()
        .filter(|it| it.starts_with('/') && !it.contains(char::is_whitespace))?;
    let varies =
        |part: &str| part.contains(['{', '<', '%', '*', '$', '(']) || part.starts_with(':');
    let parts: Vec<_> = path
        .split('/')
        .filter(|it| !it.is_empty())
        .map(|it| if varies(it) { "{}" } else { it })
        .collect();
    Some(format!("/{}", parts.join("/")))
}

/// What a class's annotation puts before the routes of its methods.
pub(super) fn route_prefix(class: Node<'_>) -> String {
    let routing =
        class.all(Role::Decorator).filter(|it| served_method(annotation_name(*it)).is_some());
    let prefix =
        routing.filter_map(|it| it.text().split(['"', '\'']).nth(1)).next().unwrap_or_default();
    let controller = class.name().unwrap_or_default().trim_end_matches("Controller");
    prefix.replace("[controller]", &controller.to_lowercase())
}

fn annotation_name(annotation: Node<'_>) -> &str {
    identifiers(annotation.text().split('(').next().unwrap_or_default()).last().unwrap_or_default()
}

/// For `get`, `GetMapping`, `HttpGet` and `MapGet` the method; empty for `route` and its like.
fn served_method(name: &str) -> Option<String> {
    let name = name.to_ascii_lowercase();
    let bare =
        name.trim_start_matches("http").trim_start_matches("map").trim_end_matches("mapping");
    match is_listed(bare, METHODS) {
        true => Some(bare.to_ascii_uppercase()),
        false => (is_listed(&name, ROUTING) || name == "requestmapping").then(String::new),
    }
}

/// The characters of a string, with `{}` for what is interpolated.
fn template(string: Node<'_>) -> String {
    let part = |it: Node| match it.kind() {
        Kind::Text => it.text().to_owned(),
        Kind::String => template(it),
        _ => "{}".to_owned(),
    };
    string.children().map(part).collect()
}

impl<'t> Extractor<'t> {
    pub(super) fn constant(&mut self, node: Node<'t>, place: &Place) {
        let variable = |name: &str, defines| {
            is_variable_name(name)
                .then(|| Constant::new(ConstantKind::Variable, name, node.line(), defines))
        };
        let constant = match node.kind() {
            Kind::String
                if node.span().len() < LONGEST
                    && !node.parent().is_some_and(|it| it.is(Kind::String)) =>
            {
                self.string(node, place)
            }
            Kind::Member if node.object().is_some_and(|it| it.is_named("env")) => {
                node.name().and_then(|it| variable(it, node.role() == Role::Target))
            }
            Kind::Name if self.language == Language::Shell => match node.role() {
                Role::Target => variable(node.text(), true)
                    .filter(|_| self.line_before(node).contains("export")),
                _ => variable(node.text(), false),
            },
            Kind::Decorator => self.annotated_route(node, place),
            _ => None,
        };
        self.facts.constants.extend(constant.filter(|it| !it.value.contains(MASK)));
    }

    fn annotated_route(&self, annotation: Node<'t>, place: &Place) -> Option<Constant> {
        annotation.parent()?.of(Kind::Function)?;
        let name = annotation_name(annotation);
        let method = served_method(name)?;
        let path = annotation.text().split(['"', '\'']).nth(1).unwrap_or_default();
        // Python's `@patch("a.b")` replaces something in a test.
        let is_path = path.starts_with('/')
            || self.language != Language::Python
                && (!place.route_prefix.is_empty() || path.contains('/'));
        let prefix = self.router_prefix(annotation).unwrap_or(place.route_prefix.as_str());
        let value = route(&format!("/{prefix}/{path}")).filter(|_| is_path)?;
        let defines = !annotation.enclosing(Kind::Class).is_some_and(|_| place.in_interface);
        Some(Constant {
            method,
            ..Constant::new(ConstantKind::Route, value, annotation.line(), defines)
        })
    }

    /// For `@router.get(...)` below `router = APIRouter(prefix="/items")`, and Flask's `url_prefix`.
    fn router_prefix(&self, annotation: Node<'t>) -> Option<&str> {
        let name = annotation.value()?.receiver()?.name()?;
        let &index = self.repeatable.get(&(String::new(), name.to_owned()))?;
        let (_, rest) = self.facts.definitions.get(index)?.signature.split_once("prefix=")?;
        rest.strip_prefix(['"', '\''])?.split(['"', '\'']).next()
    }

    fn string(&self, node: Node<'t>, place: &Place) -> Option<Constant> {
        let (text, call) = (template(node), node.passed_to());
        let new =
            |kind, value: &str, defines| Some(Constant::new(kind, value, node.line(), defines));
        let annotation = node.ancestors().take(3).find(|it| it.is(Kind::Decorator));
        if annotation.is_some_and(|it| {
            self.annotated_route(it, place).is_some()
                || it.parent().is_some_and(|it| it.is(Kind::Class))
        }) {
            return None;
        }
        if let Some(served) = call
            .filter(|it| it.argument(0) == Some(node))
            .and_then(|it| self.served_route(it, &text))
        {
            return Some(served);
        }
        let holder = node.parent()?;
        let environment =
            call.and_then(Node::receiver).or(holder.of(Kind::Index).and_then(Node::object));
        let is_variable = call.is_some_and(|it| it.is_named(READS_VARIABLE))
            || environment.is_some_and(|it| it.is_named(ENVIRONMENTS));
        if is_variable
            && is_variable_name(&text)
            && call.is_none_or(|it| it.argument(0) == Some(node))
        {
            return new(ConstantKind::Variable, &text, holder.role() == Role::Target);
        }
        if let Some(mut path) = route(&text).filter(|it| it.contains(char::is_alphabetic)) {
            if text.ends_with('/') && node.role() == Role::Left
                || text.ends_with('/') && holder.role() == Role::Left
            {
                path += "/{}";
            }
            return new(ConstantKind::Route, &path, false);
        }
        if !is_distinctive(&text)
            || call.is_some_and(|it| it.is_named("require import require_relative"))
        {
            return None;
        }
        let name = holder
            .target()
            .and_then(Node::name)
            .or(holder.of(Kind::Pair).and_then(Node::name))
            .filter(|_| node.role() == Role::Value);
        let receiver = call.or(holder.of(Kind::List).and_then(Node::passed_to));
        let labels = [
            name,
            receiver.and_then(Node::name),
            receiver.and_then(Node::receiver).and_then(Node::name),
            annotation.map(annotation_name),
        ];
        let kind = if labels.into_iter().flatten().any(is_about_messaging) {
            ConstantKind::Topic
        } else {
            ConstantKind::Text
        };
        let is_named_constant = name.is_some_and(|it| it.starts_with(char::is_uppercase))
            && node.enclosing(Kind::Function).is_none();
        new(kind, &text, is_named_constant)
    }

    /// `app.get("/orders", list)`, but not `client.get("/orders", options)`.
    fn served_route(&self, call: Node<'t>, text: &str) -> Option<Constant> {
        let name = call.name()?;
        let mut method = served_method(name)?;
        let handler = call.arguments().skip(1).last()?;
        let on_router = call.receiver().and_then(Node::name).is_some_and(|it| {
            words(it).last().is_some_and(|word| is_listed(&word.to_ascii_lowercase(), ROUTERS))
        });
        let is_rails = self.language == Language::Ruby && call.entry_named("to").is_some();
        let is_django =
            self.language == Language::Python && name == "path" && call.receiver().is_none();
        let is_data = matches!(handler.kind(), Kind::Map | Kind::Pair) || handler.is_literal();
        let serves = handler.is(Kind::Function)
            || is_rails
            || is_django
            || (on_router || method.is_empty()) && !is_data;
        // Go's patterns may begin with the method.
        let path = match text
            .split_once(' ')
            .filter(|(first, _)| is_listed(&first.to_lowercase(), METHODS))
        {
            Some((first, path)) => {
                method = first.to_owned();
                path
            }
            None => text,
        };
        if method.is_empty() && handler.is(Kind::Call) {
            method = handler.base().name().and_then(served_method).unwrap_or_default();
        }
        let value = route(&format!("/{path}"))
            .filter(|_| serves && (path.starts_with('/') || is_rails || is_django))?;
        Some(Constant {
            method,
            ..Constant::new(ConstantKind::Route, value, call.argument(0)?.line(), true)
        })
    }
}
