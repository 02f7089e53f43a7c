use super::flow::origins;
use super::library::{JVM, SCRIPT, Sink, sunk};
use super::sources::is_one_segment;
use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "path-traversal",
    severity: Severity::Error,
    summary: "A file's path comes from a request and is not checked",
    reason: "With `../` or an absolute path, the sender reads, overwrites or deletes any file that \
        the process can. Not reported when the value went through a call such as `basename`, when \
        it or a path made from it was tested first, or when the router limits it to one segment.",
    languages: &[
        Language::Python,
        Language::JavaScript,
        Language::TypeScript,
        Language::Go,
        Language::Rust,
        Language::Php,
        Language::Ruby,
        Language::Java,
        Language::Kotlin,
        Language::CSharp,
    ],
    is_security: true,
    aliases: "G304 G703 detect-non-literal-fs-filename",
    bad: &[
        Example::new(
            "files.py",
            "def download():\n    name = request.args[\"name\"]\n    return open(os.path.join(UPLOADS, name)).read()\n",
        ),
        Example::new(
            "a.py",
            "def f():\n    upload = request.files['f']\n    upload.save(os.path.join(D, upload.filename))\n",
        ),
        Example::new(
            "a.py",
            "@app.get('/file')\ndef f(name: str):\n    return (ROOT / name).read_text()\n",
        ),
        Example::new(
            "a.js",
            "app.get('/', (req, res) => { const p = path.join(D, req.query.f); if (fs.existsSync(p)) res.sendFile(p); });",
        ),
        Example::new(
            "a.go",
            "package a\nfunc f(r *http.Request) { n := r.URL.Query().Get(\"n\"); if n == \"\" { return }; os.ReadFile(filepath.Join(d, n)) }",
        ),
        Example::new(
            "A.java",
            "class A { void f(R request) { Files.readAllBytes(Paths.get(D, request.getParameter(\"n\"))); } }",
        ),
        Example::new("a.kt", "fun f(@RequestParam name: String) = File(dir, name).readText()\n"),
        Example::new(
            "A.cs",
            "class A { [HttpGet] string F(string n) { return File.ReadAllText(Path.Combine(D, n)); } }",
        ),
        Example::new("a.php", "<?php readfile('docs/' . $_GET['n']);"),
        Example::new("a.rb", "def f\n  send_file \"docs/#{params[:n]}\"\nend\n"),
        Example::new(
            "a.rs",
            "async fn f(Query(q): Query<Wanted>) { fs::read(root.join(&q.name)); }",
        ),
    ],
    good: &[
        Example::new(
            "files.py",
            "def download():\n    name = os.path.basename(request.args[\"name\"])\n    return open(os.path.join(UPLOADS, name)).read()\n",
        ),
        Example::new(
            "a.py",
            "def f():\n    p = os.path.join(D, request.args['n'])\n    real = os.path.realpath(p)\n    if not real.startswith(D):\n        abort(404)\n    return open(p)\n",
        ),
        Example::new(
            "a.py",
            "@app.route('/<name>/<int:n>')\ndef f(name, n):\n    return open(f'{name}/{n}')\n",
        ),
        Example::new(
            "a.js",
            "function f(req, res) { res.sendFile(req.query.f, { root: D }); fs.unlink(req.file.path); }",
        ),
        Example::new(
            "a.js",
            "function f(req) { if (req.query.f.includes('..')) return; fs.readFile(req.query.f); }",
        ),
        Example::new("a.php", "<?php file_get_contents($_FILES['f']['tmp_name']);"),
    ],
    check: Check::Node(&[Kind::Call], check),
    ..Rule::DEFAULT
};

#[rustfmt::skip]
const SINKS: &[Sink] = &[
    Sink(&[Language::Python], "open io.open aiofiles.open os.remove os.unlink os.listdir shutil.rmtree send_file flask.send_file \
                               FileResponse responses.FileResponse", 0..1),
    Sink(&[Language::Python], "shutil.copy shutil.copyfile shutil.move os.rename", 0..2),
    Sink(SCRIPT, "fs.readFile fs.readFileSync fs.writeFile fs.writeFileSync fs.appendFile fs.createReadStream fs.createWriteStream \
                  fs.unlink fs.unlinkSync fs.rm fs.rmSync fs.readdir fs.readdirSync promises.readFile promises.writeFile \
                  promises.unlink res.sendFile res.download", 0..1),
    Sink(&[Language::Go], "os.Open os.OpenFile os.Create os.ReadFile os.WriteFile os.Remove os.RemoveAll os.ReadDir \
                           ioutil.ReadFile ioutil.WriteFile c.File c.FileAttachment", 0..1),
    Sink(&[Language::Go], "http.ServeFile", 2..3),
    Sink(&[Language::Rust], "fs.read fs.read_to_string fs.write fs.remove_file fs.remove_dir_all File.open File.create NamedFile.open", 0..1),
    Sink(JVM, "FileInputStream FileOutputStream FileReader FileWriter FileSystemResource Files.readAllBytes Files.readString \
               Files.readAllLines Files.newInputStream Files.newOutputStream Files.write Files.writeString Files.delete \
               Files.deleteIfExists", 0..1),
    Sink(&[Language::CSharp], "File.ReadAllText File.ReadAllBytes File.ReadAllTextAsync File.ReadAllBytesAsync File.WriteAllText \
                               File.WriteAllBytes File.OpenRead File.Create File.Delete FileStream PhysicalFile", 0..1),
    Sink(&[Language::Php], "file_get_contents file_put_contents fopen readfile unlink file scandir", 0..1),
    Sink(&[Language::Php], "move_uploaded_file", 1..2),
    Sink(&[Language::Ruby], "File.read File.binread File.readlines File.open File.write File.delete IO.read send_file \
                             FileUtils.rm FileUtils.rm_rf", 0..1),
];
const PATH_METHODS: &str =
    "read_text read_bytes write_text write_bytes readText readBytes writeText writeBytes";

fn check<'t>(code: &Analysis<'t>, call: Node<'t>) -> Option<Report<'t>> {
    let is_joined = |it: &Node<'t>| {
        code.resolve(*it).has_path("path.join") || code.resolve(*it).op() == Op::Divide
    };
    let paths = match call.name()? {
        name if is_listed(name, PATH_METHODS) => Vec::from_iter(call.receiver()),
        "save" => Vec::from_iter(call.argument(0).filter(is_joined)),
        _ => sunk(code, call, SINKS),
    };
    let mut origins = paths.into_iter().flat_map(|path| origins(code, path));
    let origin = origins
        .find(|it| it.is_remote && !is_one_segment(it.node) && !is_chosen_by_server(it.node))?;
    let is_confined = call.arguments().any(|it| it.is(Kind::Map) && it.text().contains("root"));
    (!is_confined).then(|| origin.report(call))
}

/// An upload's temporary place, as opposed to the name that its sender gave it.
fn is_chosen_by_server(value: Node) -> bool {
    let is_upload = value.descendants().any(|it| it.is(Kind::Word) && it.is_named("file files"));
    is_upload && value.language().is_script() && !value.is_named("originalname name")
}
