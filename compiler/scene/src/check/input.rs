//! Checks the actions and axes of `<input>`.

use crate::{Code, Diagnostic, Help, Record, closest};
use bloss_bundle::configs::{Action, Axis};
use bloss_bundle::input::{self, Bindings};
use bloss_bundle::schema::Declared;

pub(super) fn check(config: &Record, found: &mut Vec<Diagnostic>) {
    let built_in = Bindings::default();
    let statements = config.statements.iter().filter(|each| [Action::NAME, Axis::NAME].contains(&each.name()));
    let statements: Vec<(&Record, Action)> =
        statements.filter(|each| !each.has_errors).map(|each| (each, each.read())).collect();
    for (index, (record, Action { name, sources })) in statements.iter().enumerate() {
        let span = record.span_of("name");
        if let Some((earlier, _)) = statements[..index].iter().find(|(_, earlier)| earlier.name == *name) {
            found.push(super::blocks::replaced(name, span, earlier.span_of("name")));
        }
        let is_slip = |known: &&str| strsim::osa_distance(known, name) == 1 && name.len() > 4;
        if let Some(meant) = built_in.names().find(is_slip) {
            let new = Diagnostic::new(Code::Suspicious, span, format!("`{name}` is a new input, which nothing reads"));
            found.push(new.help(Help::correcting(name, meant, format!("did you mean the built-in `{meant}`?"))));
        }
        for (_, source) in sources.iter().map(|source| input::signed(source)) {
            if input::sources().all(|known| known != source) {
                // Every letter is one edit from every other.
                let likely = input::sources().filter(|known| known.len() > 1 || known.eq_ignore_ascii_case(source));
                let help = match closest(source, likely) {
                    Some(known) => Help::did_you_mean(source, known),
                    None => "they are named like `w`, `space`, `shift_left`, `mouse_left` and `pad_south`".into(),
                };
                let message = format!("there is no key, button or stick `{source}`");
                found.push(Diagnostic::new(Code::WrongType, record.span_of("sources"), message).help(help));
            }
        }
    }
}
