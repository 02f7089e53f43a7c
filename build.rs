fn main() {
    // The templates are embedded, and Cargo would not notice a change to them.
    println!("cargo::rerun-if-changed=templates");
}
