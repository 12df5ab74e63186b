#[path = "../../tests/manuals/pages.rs"]
mod pages;

#[test]
fn the_man_page_and_completions_are_current() {
    pages::assert_current(
        mirage_audit::command(),
        concat!(env!("CARGO_MANIFEST_DIR"), "/../share"),
    );
}
