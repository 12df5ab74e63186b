mod pages;

#[test]
fn the_man_page_and_completions_are_current() {
    pages::assert_current(mirage_mcp::command(), concat!(env!("CARGO_MANIFEST_DIR"), "/share"));
}
