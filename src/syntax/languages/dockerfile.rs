//! An instruction is a `Call` of its keyword. Its options, paths and script are `String`s, and
//! what `ARG`, `ENV` and `LABEL` set are `Pair`s.

use super::prelude::*;

pub(super) static SPEC: Spec = Spec {
    language: Language::Dockerfile,
    name: "Dockerfile",
    files: "Dockerfile Containerfile Dockerfile.* Containerfile.* .dockerfile .containerfile",
    grammar: || tree_sitter_containerfile::LANGUAGE.into(),
    rows: &[ROWS],
    prepare: as_written,
    refine,
    traits: Traits::PLAIN,
    table: OnceLock::new(),
};

#[rustfmt::skip]
const ROWS: &[Row] = &[
    node("add_instruction arg_instruction cmd_instruction copy_instruction entrypoint_instruction env_instruction \
          expose_instruction healthcheck_instruction label_instruction onbuild_instruction run_instruction \
          shell_instruction stopsignal_instruction user_instruction volume_instruction workdir_instruction",
          K::Call, &[("*", R::Argument)]),
    node("from_instruction", K::Call, &[("as", R::Name), ("*", R::Argument)]),
    node("arg_pair env_pair label_pair", K::Pair, KEY_VALUE),
    node("json_string_array", K::List, &[]),
    leaf("shell_command heredoc_block path param mount_param image_spec expose_port unquoted_string \
          double_quoted_string single_quoted_string json_string", K::String),
    leaf("image_alias", K::Word),
    skip("line_continuation end_of_options"),
];

fn refine(draft: &mut Draft, _source: &str) {
    match (draft.kind, draft.grammar) {
        (K::String, "double_quoted_string" | "single_quoted_string" | "json_string") => {
            draft.unquote(1)
        }
        (K::String, _) => draft.children = vec![Draft::leaf(K::Text, R::Part, draft.span.clone())],
        (K::Call, _) => {
            if let Some(keyword) = draft.children.first_mut() {
                *keyword = Draft::leaf(K::Word, R::Callee, keyword.span.clone());
            }
        }
        _ => {}
    }
}
