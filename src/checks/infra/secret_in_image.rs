use crate::checks::prelude::*;
use crate::checks::security::names_secret;

pub(super) const RULE: Rule = Rule {
    id: "secret-in-image",
    summary: "A Dockerfile copies a secret build argument into the image's environment",
    reason: "`ENV` is stored in the image, so everyone who can pull it reads the value with \
        `docker inspect`. Use `RUN --mount=type=secret`, or set the variable when the container \
        starts. Only the last stage is judged, since the others are not shipped.",
    languages: &[Language::Dockerfile],
    is_security: true,
    aliases: "SecretsUsedInArgOrEnv",
    bad: &[
        Example::new(
            "Dockerfile",
            "FROM node:24\nARG NPM_TOKEN\nENV NPM_TOKEN=$NPM_TOKEN\nRUN npm ci\n",
        ),
        Example::new(
            "Containerfile",
            "FROM a\nARG DB_PASSWORD\nENV A=1 URL=\"pg://u:${DB_PASSWORD}@db\"\n",
        ),
    ],
    good: &[
        Example::new(
            "Dockerfile",
            "FROM node:24\nRUN --mount=type=secret,id=npm,env=NPM_TOKEN npm ci\n",
        ),
        Example::new(
            "Dockerfile",
            "FROM a AS build\nARG TOKEN\nENV TOKEN=$TOKEN\nFROM b\nARG TOKEN_FILE\nENV A=$TOKEN_FILE\n",
        ),
    ],
    check: Check::Node(&[Kind::Pair], check),
    ..Rule::DEFAULT
};

fn check<'t>(code: &Analysis<'t>, setting: Node<'t>) -> Option<Report<'t>> {
    let instruction = setting.parent().filter(|it| it.is_named("ENV env"))?;
    let variables = setting.value()?.text().split('$').skip(1).map(|rest| {
        rest.trim_start_matches('{')
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .next()
            .unwrap_or_default()
    });
    let secret =
        variables.into_iter().find(|name| names_secret(name) && !name.contains("PUBLIC"))?;
    let stages = code.mentions("FROM").iter().chain(code.mentions("from"));
    let is_shipped = stages.into_iter().all(|stage| stage.index() < instruction.index());
    let declares = |keyword: &Node| keyword.later_siblings().any(|it| it.name() == Some(secret));
    let is_argument = code.mentions("ARG").iter().chain(code.mentions("arg")).any(declares);
    (is_shipped && is_argument).then(|| Report::at(setting).code("name", secret))
}
