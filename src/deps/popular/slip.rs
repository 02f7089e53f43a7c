//! Whether one name could be typed or read for another. A letter that neither a finger nor an eye
//! would put there was chosen, as in `tslint` and `preact`.

/// Each row lies half a key further right than the one above.
const KEYBOARD: [&str; 4] = ["1234567890-", "qwertyuiop", "asdfghjkl", "zxcvbnm,."];
/// The characters of a group look or sound alike.
const ALIKE: &[&str] = &["aeiouy", "il1", "o0", "ck", "sz", "uv", "gq", "-_."];
/// They go unnoticed anywhere in a name.
const QUIET: &[u8] = b"aeious-_.";

pub fn is_slip(name: &str, meant: &str) -> bool {
    let (name, meant) = (name.as_bytes(), meant.as_bytes());
    let at = name.iter().zip(meant).take_while(|(a, b)| a == b).count();
    let is_left_out = meant.get(at + 1..) == Some(&name[at..]);
    let is_added = name.get(at + 1..) == Some(&meant[at..]);
    match (&name[at..], &meant[at..]) {
        _ if is_left_out => true,
        ([extra, ..], _) if is_added => {
            let mut beside = meant.iter().take(at + 1).skip(at.saturating_sub(1));
            QUIET.contains(extra) || beside.any(|key| are_confused(*key, *extra))
        }
        ([a, rest @ ..], [b, other @ ..]) if rest == other => are_confused(*a, *b),
        ([a, b, rest @ ..], [c, d, other @ ..]) => (a, b, rest) == (d, c, other),
        _ => false,
    }
}

fn are_confused(a: u8, b: u8) -> bool {
    let (a, b) = (char::from(a), char::from(b));
    // In rows, and in half keys.
    let place = |key| {
        KEYBOARD.iter().enumerate().find_map(|(row, keys)| Some((row, 2 * keys.find(key)? + row)))
    };
    let are_neighbours =
        |(a, b): ((usize, usize), (usize, usize))| a.0.abs_diff(b.0) <= 1 && a.1.abs_diff(b.1) <= 2;
    place(a).zip(place(b)).is_some_and(are_neighbours)
        || ALIKE.iter().any(|group| group.contains(a) && group.contains(b))
}

#[test]
fn only_what_fingers_and_eyes_do_is_a_slip() {
    for name in ["eslnt", "elsint", "esllint", "eslintr", "es-lint", "edlint", "es1int", "eslynt"] {
        assert!(is_slip(name, "eslint"), "{name}");
    }
    for name in ["eslint", "eclint", "tslint", "xeslint", "esli", "", "éslint"] {
        assert!(!is_slip(name, "eslint"), "{name}");
    }
}
