use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "null-task",
    summary: "A method that promises a task returns null",
    reason: "Without `async`, the null is the task itself and not its result, so awaiting it throws. Not \
        reported when the type is marked as nullable.",
    languages: &[Language::CSharp],
    bad: &[Example::new(
        "Users.cs",
        "class Users {\n    Task<User> Find(string id) {\n        if (id == \"\") return null;\n        return store.Load(id);\n    }\n}\n",
    )],
    good: &[
        Example::new(
            "Users.cs",
            "class Users {\n    async Task<User> Find(string id) {\n        if (id == \"\") return null;\n        return await store.Load(id);\n    }\n}\n",
        ),
        Example::new(
            "A.cs",
            "class A { Task? F() { return null; } Task<B> G() { return Task.Run(() => { return null; }); } }",
        ),
    ],
    check: Check::Node(&[Kind::Return], check),
    ..Rule::DEFAULT
};

fn check<'t>(_: &Analysis<'t>, exit: Node<'t>) -> Option<Report<'t>> {
    exit.value()?.of(Kind::Null)?;
    let method = exit.enclosing(Kind::Function).filter(|it| !it.has(Flag::Async))?;
    // A project may have a plain `Task` of its own.
    let is_task = method.child(Role::Type)?.text() == "Task"
        && (method.child(Role::Generic).is_some() || method.name()?.ends_with("Async"));
    is_task.then(|| Report::at(exit))
}
