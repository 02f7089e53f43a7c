//! Where a value comes in from the network, by language.
//!
//! Arguments and the environment are not listed: whoever sets them already runs the program.

use crate::syntax::{Kind, Language, Node, Role, is_listed};

/// Objects, and their members that a remote party fills. `*` is any object.
type Table = &'static [(&'static str, &'static str)];

#[rustfmt::skip]
const PYTHON: Table = &[
    ("request req", "args form values json data cookies headers files body GET POST COOKIES FILES params query \
                     query_params path_params query_string match_info get_json get_data"),
    ("self", "get_argument get_query_argument get_body_argument"),
    ("requests httpx", "get post"),
];

#[rustfmt::skip]
const SCRIPT: Table = &[
    ("req request", "query body params headers cookies url originalUrl file files param header payload"),
    ("ctx", "query params headers"),
    ("event", "queryStringParameters pathParameters"),
    ("location", "hash search href"),
    ("document", "URL referrer"),
    ("searchParams", "get"),
];

#[rustfmt::skip]
const GO: Table = &[
    ("*", "FormValue PostFormValue PathValue FormFile URLParam QueryParam DefaultQuery"),
    ("r req request Request", "Form PostForm Body Header RequestURI"),
    ("URL", "Query RawQuery"),
    ("c ctx", "Param Params PostForm GetHeader Query"),
    ("mux", "Vars"),
];

#[rustfmt::skip]
const JVM: Table = &[
    ("request req httpRequest servletRequest", "getParameter getParameterValues getHeader getQueryString \
                                                getPathInfo getInputStream queryParameters"),
    ("*", "getOriginalFilename originalFilename getSubmittedFileName"),
    ("call", "parameters receiveText"),
    ("ctx", "queryParam formParam"),
];

const CSHARP: Table = &[("Request request", "Query Form QueryString Headers Cookies Params Body")];
const PHP: Table =
    &[("$request", "input get post query cookie getContent getQueryParams getParsedBody")];
const RUBY: Table = &[("request", "params body query_string referer cookies")];

const ROUTES: &str =
    "route get post put patch delete HttpGet HttpPost HttpPut HttpPatch HttpDelete";
const BOUND_PARAMETERS: &str = "RequestParam RequestBody RequestHeader PathVariable CookieValue \
    QueryParam FormParam HeaderParam PathParam FromQuery FromForm FromBody FromHeader FromRoute";

pub(super) fn is_remote(node: Node) -> bool {
    let table = match (node.kind(), node.language()) {
        (Kind::Parameter, _) => return is_bound_to_request(node),
        (Kind::Name, Language::Php) => {
            return node.is_named("$_GET $_POST $_REQUEST $_COOKIE $_FILES");
        }
        (Kind::Index, Language::Ruby) => {
            return node.object().is_some_and(|it| it.is_named("params cookies"));
        }
        (Kind::Member, Language::Python) => PYTHON,
        (Kind::Member, Language::JavaScript | Language::TypeScript) => SCRIPT,
        (Kind::Member, Language::Go) => GO,
        (Kind::Member, Language::Java | Language::Kotlin) => JVM,
        (Kind::Member, Language::CSharp) => CSHARP,
        (Kind::Member, Language::Php) => PHP,
        (Kind::Member, Language::Ruby) => RUBY,
        _ => return false,
    };
    let object = node.object().and_then(Node::name).unwrap_or_default();
    table.iter().any(|(objects, members)| {
        node.is_named(members) && (*objects == "*" || is_listed(object, objects))
    })
}

/// Whether a web framework fills this parameter with text from the request.
fn is_bound_to_request(parameter: Node) -> bool {
    let declared = parameter.child(Role::Type).map(Node::text);
    if parameter.language() == Language::Rust {
        let holds_text =
            parameter.child(Role::Generic).is_some_and(|it| it.text().contains("String"));
        return parameter
            .child(Role::Type)
            .is_some_and(|it| it.is_named("Query Form Json") || it.is_named("Path") && holds_text);
    }
    let is_text = declared
        .is_none_or(|it| is_listed(it.trim_end_matches(['?', '!']), "str bytes String string"));
    let is_injected =
        parameter.child(Role::Default).is_some_and(|it| it.is_named("Depends Security"))
            || parameter.is_named("self cls request");
    is_text
        && !is_injected
        && (is_marked(parameter, BOUND_PARAMETERS) || route_of(parameter).is_some())
}

/// Whether one of these annotations stands before the parameter's name.
fn is_marked(parameter: Node, annotations: &str) -> bool {
    let bytes = parameter
        .previous_sibling()
        .zip(parameter.target())
        .map(|(before, name)| before.span().end..name.span().start);
    let head =
        bytes.and_then(|bytes| parameter.tree().text().as_str().get(bytes)).unwrap_or_default();
    head.split(|c: char| !c.is_alphanumeric()).any(|word| is_listed(word, annotations))
}

/// The decorator that makes this parameter's function answer requests.
fn route_of(parameter: Node<'_>) -> Option<Node<'_>> {
    let converted = format!(":{}>", parameter.name()?);
    let is_route = |decorator: &Node| {
        let text = decorator.text();
        let has_address =
            text.contains("\"/") || text.contains("'/") || parameter.language() == Language::CSharp;
        let is_number = text.contains(&converted) && !text.contains(&format!("path{converted}"));
        has_address
            && !is_number
            && decorator_name(*decorator).is_some_and(|name| is_listed(name, ROUTES))
    };
    parameter.parent()?.all(Role::Decorator).find(is_route)
}

/// Whether the value is one segment of the request's path, which the router keeps free of slashes.
pub(super) fn is_one_segment(parameter: Node) -> bool {
    let name = parameter.name().unwrap_or_default();
    let holes = [format!("<{name}>"), format!("{{{name}}}")];
    route_of(parameter).is_some_and(|route| holes.iter().any(|hole| route.text().contains(hole)))
        || is_marked(parameter, "PathVariable")
}

/// The `route` of `@app.route("/")`, however the language writes it.
pub(in crate::checks) fn decorator_name(decorator: Node<'_>) -> Option<&str> {
    let head = decorator.text().split('(').next()?;
    head.rsplit(|c: char| !c.is_alphanumeric() && c != '_').find(|word| !word.is_empty())
}
