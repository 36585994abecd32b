//! Quick fixes, and formatting.

use super::analysis::{Analysis, in_file};
use super::diagnostics::{Publisher, converted};
use super::document::Document;
use super::workspace::Workspace;
use bloss_grammar::tree::{Item, ItemKind, Span};
use bloss_scene::index::Edit;
use bloss_scene::line_end;
use bloss_scene::{Code, Correction, Diagnostic};
use lsp_types::{CodeAction, CodeActionKind, CodeActionParams, DocumentFormattingParams, TextEdit, WorkspaceEdit};

/// A text with syntax errors is left alone.
pub fn format(workspace: &Workspace, asked: DocumentFormattingParams) -> Option<Vec<TextEdit>> {
    let document = workspace.scene_text(&asked.text_document.uri)?;
    let (formatted, end) = (bloss_grammar::format(&document.text).ok()?, line_end(&document.original));
    // Whole lines are replaced only from the first that differs to the last, so that the cursor stays.
    let [old, new] = [&document.text, &formatted].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let same_start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let same_end =
        old[same_start..].iter().rev().zip(new[same_start..].iter().rev()).take_while(|(a, b)| a == b).count();
    let length = |lines: &[&str]| lines.iter().map(|line| line.len()).sum::<usize>();
    let (bytes, text) = (
        length(&old[..same_start])..length(&old[..old.len() - same_end]),
        new[same_start..new.len() - same_end].concat(),
    );
    Some((formatted != document.text).then(|| document.edit(&bytes, text.replace('\n', end))).into_iter().collect())
}

fn overlaps(a: &Span, b: &Span) -> bool {
    a.start <= b.end && b.start <= a.end
}

/// The title and the edits.
fn cure(found: &Diagnostic, analysis: &Analysis) -> Option<(String, Vec<Edit>)> {
    if found.code == Code::OlderForm {
        return Some((
            "Write it in today's form".to_owned(),
            analysis.index().namings.get(&found.span.place())?.clone()?,
        ));
    }
    let Correction { wrong, right } = found.correction.as_deref()?;
    if wrong.is_empty() {
        return Some((format!("Add `{right}`"), vec![(found.span.start..found.span.start, format!("{right} "))]));
    }
    // A path may be written with back slashes.
    let written = analysis.text(found.span);
    let start = found.span.start + written.find(wrong).or_else(|| written.replace('\\', "/").find(wrong))?;
    let needs_quotes =
        right.contains(|letter: char| letter.is_whitespace() || ",;():".contains(letter)) && written == wrong;
    let text = if needs_quotes { format!("\"{right}\"") } else { right.clone() };
    Some((format!("Change `{wrong}` to `{right}`"), vec![(start..start + wrong.len(), text)]))
}

/// The names of the statements that overlap some bytes.
fn statements(items: &[Item], bytes: &Span, found: &mut Vec<usize>) {
    for item in items.iter().filter(|item| overlaps(&item.span, bytes)) {
        match &item.kind {
            ItemKind::Statement(statement) => found.push(statement.name.span.start),
            other => statements(other.body(), bytes, found),
        }
    }
}

fn action(title: String, kind: CodeActionKind, edits: &[Edit], document: &Document) -> CodeAction {
    let edits = edits.iter().map(|(bytes, text)| document.edit(bytes, text)).collect();
    CodeAction {
        title,
        kind: Some(kind),
        edit: Some(WorkspaceEdit::new([(document.uri.clone(), edits)].into())),
        ..CodeAction::default()
    }
}

pub fn list(workspace: &mut Workspace, publisher: &Publisher, asked: CodeActionParams) -> Option<Vec<CodeAction>> {
    let subject = workspace.subject(&asked.text_document.uri)?;
    let (document, bytes) = (&subject.document, subject.document.bytes(asked.range));
    let mut actions: Vec<CodeAction> = Vec::new();
    // Editors send a mere cursor, so a cure anywhere on its line is offered.
    let lines = document.text[..bytes.start].rfind('\n').map_or(0, |end| end + 1)
        ..document.text[bytes.end..].find('\n').map_or(document.text.len(), |end| bytes.end + end);
    for analysis in subject.analyses.iter().map(|(analysis, _)| &**analysis).chain(&publisher.checked) {
        let file = analysis.file(&document.path);
        let near = |found: &&Diagnostic| Some(found.span.file) == file && overlaps(&found.span.range(), &lines);
        for found in analysis.compilation.diagnostics.iter().filter(near) {
            let Some((title, edits)) = cure(found, analysis) else { continue };
            let cure = CodeAction {
                diagnostics: converted(found, found.span, analysis, workspace).map(|shown| vec![shown]),
                is_preferred: Some(overlaps(&found.span.range(), &bytes)),
                ..action(title, CodeActionKind::QUICKFIX, &edits, document)
            };
            if actions.iter().all(|known| known.edit != cure.edit) {
                actions.push(cure);
            }
        }
    }
    actions.sort_by_key(|action| action.is_preferred != Some(true));

    let mut chosen = Vec::new();
    statements(&document.tree().items, &bytes, &mut chosen);
    let namings =
        subject.analyses.first().into_iter().flat_map(|(analysis, file)| in_file(&analysis.index().namings, *file));
    let namings = namings.filter(|(span, _)| chosen.binary_search(&span.start).is_ok());
    let edits: Vec<Edit> = namings.filter_map(|(_, edits)| edits.clone()).flatten().collect();
    actions.extend(
        (!edits.is_empty())
            .then(|| action("Name the arguments".into(), CodeActionKind::REFACTOR_REWRITE, &edits, document)),
    );

    let is_wanted = |action: &CodeAction| {
        let kind = action.kind.as_ref().map_or("", CodeActionKind::as_str);
        asked.context.only.as_ref().is_none_or(|kinds| kinds.iter().any(|wanted| kind.starts_with(wanted.as_str())))
    };
    Some(actions.into_iter().filter(is_wanted).collect())
}
