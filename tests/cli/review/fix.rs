use std::os::unix::fs::PermissionsExt;

use super::*;

#[test]
fn suggestions_are_applied_and_every_other_byte_stays() {
    let forms: [(&[u8], &[u8]); 3] = [
        (b"\xEF\xBB\xBFrm -rf $1/*\r\nls\r\n", b"\xEF\xBB\xBFrm -rf \"$1\"/*\r\nls\r\n"),
        (b"# Gr\xF6\xDFe\nls\r\nrm -rf $1/*", b"# Gr\xF6\xDFe\nls\r\nrm -rf \"$1\"/*"),
        (b"cp $1 $2\nmv $3 old\n", b"cp \"$1\" \"$2\"\nmv \"$3\" old\n"),
    ];
    for (before, after) in forms {
        let checkout = Checkout::with_change(&[], &[]);
        let path = checkout.dir().join("tidy.sh");
        checkout.write("tidy.sh", before);
        std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o750)).unwrap();
        assert_eq!(findings(&checkout.review(&["--no-model", "--fix"])), [""; 0]);
        assert_eq!(std::fs::read(&path).unwrap(), after);
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o750);
    }
}

#[test]
fn what_has_no_suggestion_is_left_and_still_reported() {
    let secret = format!("rm -rf $1/{}\n", token(1));
    let checkout = Checkout::with_change(&[("old.sh", "rm -rf $1\n")], &[("a.sh", &secret)]);
    assert_eq!(findings(&checkout.review(&["--no-model", "--fix"])).len(), 2);
    assert_eq!(checkout.git(&["status", "--short"]), "");
}
