use super::flow::report_remote;
use super::library::{JVM, SCRIPT, Sink, calls, sunk};
use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "unsafe-deserialization",
    severity: Severity::Error,
    summary: "Data is loaded in a format that can run code",
    reason: "Pickle, Java's object streams, PHP's `unserialize`, Ruby's `Marshal` and .NET's \
        `BinaryFormatter` build whatever objects the data names, which lets its author run code. \
        They are reported for data from the network. PyYAML's `load` is reported whenever it has no \
        safe loader, since `safe_load` reads the same plain data.",
    languages: &[
        Language::Python,
        Language::JavaScript,
        Language::TypeScript,
        Language::Php,
        Language::Ruby,
        Language::Java,
        Language::Kotlin,
        Language::CSharp,
    ],
    is_security: true,
    aliases: "S301 S302 S506 B301 B302 B506 MarshalLoad YAMLLoad",
    bad: &[
        Example::new(
            "cart.py",
            "def load_cart():\n    return pickle.loads(base64.b64decode(request.cookies[\"cart\"]))\n",
        ),
        Example::new("a.py", "import yaml\nsettings = yaml.load(text)\n")
            .fixed("settings = yaml.safe_load(text)"),
        Example::new("a.py", "import yaml\nsettings = yaml.load(text, Loader=yaml.Loader)\n")
            .fixed("settings = yaml.load(text, Loader=yaml.SafeLoader)"),
        Example::new("a.php", "<?php $cart = unserialize($_COOKIE['cart']);"),
        Example::new("a.rb", "def f\n  Marshal.load(Base64.decode64(params[:cart]))\nend\n"),
        Example::new(
            "A.java",
            "class A { Object f(R request) { return new ObjectInputStream(request.getInputStream()).readObject(); } }",
        ),
        Example::new(
            "A.cs",
            "class A { object F() { var f = new BinaryFormatter(); return f.Deserialize(Request.Body); } }",
        ),
        Example::new(
            "a.js",
            "const s = require('node-serialize');\nconst f = (req) => s.unserialize(req.cookies.cart);",
        ),
    ],
    good: &[
        Example::new(
            "cart.py",
            "def load_cart():\n    return json.loads(request.cookies[\"cart\"])\n",
        ),
        Example::new(
            "a.py",
            "import yaml\nyaml.load(a, Loader=yaml.SafeLoader)\nyaml.load(a, Mine)\npickle.load(open('cache'))\n",
        ),
        Example::new("a.py", "from ruamel.yaml import YAML\nyaml = YAML()\nyaml.load(text)\n"),
        Example::new("a.php", "<?php unserialize($_COOKIE['cart'], ['allowed_classes' => false]);"),
        Example::new(
            "A.cs",
            "class A { object F() { return JsonSerializer.Deserialize(Request.Body); } }",
        ),
    ],
    check: Check::Node(&[Kind::Call], check),
    ..Rule::DEFAULT
};

#[rustfmt::skip]
const SINKS: &[Sink] = &[
    Sink(&[Language::Python], "pickle.loads pickle.load pickle.Unpickler cPickle.loads dill.loads marshal.loads jsonpickle.decode \
                               joblib.load pandas.read_pickle yaml.unsafe_load", 0..1),
    Sink(SCRIPT, "node-serialize.unserialize", 0..1),
    Sink(&[Language::Php], "unserialize", 0..1),
    Sink(&[Language::Ruby], "Marshal.load Marshal.restore YAML.unsafe_load Psych.unsafe_load", 0..1),
    Sink(JVM, "ObjectInputStream XMLDecoder SerializationUtils.deserialize", 0..1),
];
const FORMATTERS: &str = "BinaryFormatter SoapFormatter NetDataContractSerializer LosFormatter";

fn check<'t>(code: &Analysis<'t>, call: Node<'t>) -> Option<Report<'t>> {
    if call.language() == Language::Python && calls(code, call, "yaml.load yaml.load_all") {
        return yaml_load(call);
    }
    let is_formatter = |it: Node<'t>| code.resolve(it).is_named(FORMATTERS);
    let data = match call.is_named("Deserialize") && call.receiver().is_some_and(is_formatter) {
        true => Vec::from_iter(call.argument(0)),
        false => sunk(code, call, SINKS),
    };
    let report =
        report_remote(code, call, data).filter(|_| !call.text().contains("allowed_classes"))?;
    Some(report.quote("call", call.callee()?))
}

fn yaml_load(call: Node<'_>) -> Option<Report<'_>> {
    let report = Report::at(call).variant("yaml");
    let Some(loader) = call.entry_named("Loader").or(call.argument(1)) else {
        let name = call.callee()?.child(Role::Name).filter(|_| call.arguments().count() == 1);
        return Some(report.fix_if(name.map(|it| (it.span(), format!("safe_{}", it.text())))));
    };
    let name = loader
        .child(Role::Name)
        .filter(|it| it.is_named("Loader CLoader UnsafeLoader CUnsafeLoader"))?;
    Some(
        report.fix(
            name.span(),
            if name.text().starts_with('C') { "CSafeLoader" } else { "SafeLoader" },
        ),
    )
}
