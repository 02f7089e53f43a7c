//! Which code is a test, and which is only a test's input.

use crate::syntax::{Language, Node, Role, is_listed};

const TEST_FOLDERS: &str = "test tests __tests__ spec specs e2e cypress __mocks__ mocks androidtest \
    integration_test benches benchmarks";
const FIXTURE_FOLDERS: &str =
    "fixture fixtures __fixtures__ testdata test_data test-data __snapshots__";

pub fn is_test_path(path: &str) -> bool {
    let name = crate::paths::file_name(path);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let endings =
        ["_test", "_tests", "-test", ".test", "_spec", ".spec", ".cy", "Test", "Tests", "TestCase"];
    let is_test_folder = |folder: &str| {
        is_listed(folder, TEST_FOLDERS)
            || folder.ends_with(".tests")
            || folder.ends_with(".test")
            || folder.ends_with(".benchmarks")
            || folder.contains(".tests.")
    };
    stem.starts_with("test_")
        || is_listed(stem, "test tests conftest")
        || endings.iter().any(|ending| stem.ends_with(ending))
        || name.ends_with(".bats")
        || folders(path).any(|folder| is_test_folder(&folder))
        || is_fixture_path(path)
}

/// Fixtures are often wrong on purpose.
pub(super) fn is_fixture_path(path: &str) -> bool {
    path.contains("test/resources/")
        || folders(path).any(|folder| is_listed(&folder, FIXTURE_FOLDERS))
}

/// Part of a manual or its site, whose scripts are mostly a generator's.
pub fn is_published(path: &str) -> bool {
    folders(path).any(|folder| is_listed(&folder, "doc docs apidocs javadoc"))
}

/// Rust keeps its tests beside the code.
pub(super) fn is_test_code(node: Node) -> bool {
    let marks_test = |attribute: Node| {
        attribute.text().ends_with("test]")
            || attribute.text().contains("(test)")
            || attribute.text().contains("::test(")
    };
    let is_test = |outer: Node| {
        outer.children().take_while(|it| it.role() == Role::Decorator).any(marks_test)
    };
    node.language() == Language::Rust && node.ancestors().any(is_test)
}

fn folders(path: &str) -> impl Iterator<Item = String> {
    path.rsplit('/').skip(1).map(str::to_ascii_lowercase)
}
