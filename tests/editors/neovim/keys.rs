//! The keys for what takes several.

use moot_test_support::Terminal;

/// Presses the number in front of `option`, in moot's own window, once `question` is there.
pub fn answer(terminal: &Terminal, question: &str, option: &str) {
    let (title, option) = (format!("moot · {question} "), format!(" {option}"));
    // The terminal may have drawn only the top of the window yet.
    let screen = terminal.wait_until(&format!("{title}with{option}"), |screen| {
        screen
            .split_once(&title)
            .is_some_and(|(_, window)| window.contains(&option))
    });
    terminal.press(&number_before(&screen, &option));
}

/// Takes a code action from Neovim's built-in list.
pub fn take_action(terminal: &Terminal, title: &str) {
    terminal.type_text("gra");
    let screen = terminal.wait_for("Type number and");
    terminal.press(&format!(
        "{} Enter",
        number_before(&screen, &format!(": moot: {title}"))
    ));
}

/// A key that follows Escape too closely would be read as Alt and that key.
pub fn leave_insert_mode(terminal: &Terminal) {
    terminal.wait_for("-- INSERT --");
    terminal.press("Escape");
    terminal.wait_until("Normal mode", |screen| !screen.contains("-- INSERT --"));
}

fn number_before(screen: &str, text: &str) -> String {
    let digit = |(at, _)| {
        screen[..at]
            .chars()
            .next_back()
            .filter(char::is_ascii_digit)
    };
    screen
        .match_indices(text)
        .find_map(digit)
        .unwrap_or_else(|| panic!("no {text:?} in\n{screen}"))
        .into()
}
