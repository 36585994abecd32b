//! `bloss lsp`. One thread answers requests from the text alone, and another checks the assets.

mod actions;
mod analysis;
mod choices;
mod colors;
mod completion;
mod cursor;
mod diagnostics;
mod document;
mod hover;
mod inherited;
mod outline;
mod rename;
mod symbols;
mod uri;
mod workspace;

use crate::Failure;
use crossbeam_channel::select;
use diagnostics::Publisher;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{self as notified, Notification as _};
use lsp_types::request::{self as asked, Request as _};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::panic::{AssertUnwindSafe, catch_unwind};
use workspace::Workspace;

fn capabilities() -> Value {
    json!({
        "positionEncoding": "utf-16",
        "textDocumentSync": {"openClose": true, "change": lsp_types::TextDocumentSyncKind::INCREMENTAL, "save": true},
        "completionProvider": {"triggerCharacters": ["$", ":", "=", "/", "\"", "<", ",", "@"]},
        "hoverProvider": true,
        "inlayHintProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "renameProvider": {"prepareProvider": true},
        "documentSymbolProvider": true,
        "documentFormattingProvider": true,
        "colorProvider": true,
        "codeActionProvider": {"codeActionKinds": ["quickfix", "refactor.rewrite"]},
    })
}

pub fn run() -> Result<(), Failure> {
    let (connection, threads) = Connection::stdio();
    let broken = |error: &dyn std::fmt::Display| {
        Failure::Message(format!("cannot talk to the editor: {error}; `bloss lsp` is for an editor to start"))
    };
    let (id, parameters) = connection.initialize_start().map_err(|error| broken(&error))?;
    let server = json!({"name": "bloss", "version": env!("CARGO_PKG_VERSION")});
    connection
        .initialize_finish(id, json!({"capabilities": capabilities(), "serverInfo": server}))
        .map_err(|error| broken(&error))?;
    let root = [&parameters["workspaceFolders"][0]["uri"], &parameters["rootUri"]].into_iter().find_map(Value::as_str);
    let root = root.and_then(uri::to_path);
    // Outside a project, paths start from the working directory, as they would in the editor's terminal.
    _ = root.as_ref().map(std::env::set_current_dir);

    let is_shut_down = serve(&connection, Workspace::new(root));
    drop(connection);
    threads.join().map_err(|error| broken(&error))?;
    if is_shut_down { Ok(()) } else { Err(Failure::Message("the editor left without asking for a shutdown".into())) }
}

/// Returns whether the editor asked for a shutdown before it left.
fn serve(connection: &Connection, mut workspace: Workspace) -> bool {
    let (mut publisher, mut is_shut_down) = (Publisher::start(), false);
    loop {
        let replies: Vec<Message> = select! {
            recv(connection.receiver) -> message => match message {
                Ok(Message::Request(request)) if is_shut_down => {
                    vec![Response::new_err(request.id, ErrorCode::InvalidRequest as i32, "the server is shut down".into()).into()]
                }
                Ok(Message::Request(request)) => {
                    is_shut_down = request.method == asked::Shutdown::METHOD;
                    vec![answer(request, &mut workspace, &publisher).into()]
                }
                Ok(Message::Notification(notification)) if notification.method != notified::Exit::METHOD => {
                    if take_note(notification, &mut workspace).is_some() {
                        publisher.mark_stale();
                    }
                    Vec::new()
                }
                Ok(Message::Response(_)) => Vec::new(),
                _ => return is_shut_down,
            },
            recv(publisher.results()) -> checked => checked.map(|checked| publisher.take(checked, &workspace)).unwrap_or_default(),
            default(publisher.patience()) => {
                catch_unwind(AssertUnwindSafe(|| publisher.on_quiet(&mut workspace))).unwrap_or_default()
            }
        };
        replies.into_iter().for_each(|reply| _ = connection.sender.send(reply));
    }
}

/// `None` if it changes nothing.
fn take_note(Notification { method, params }: Notification, workspace: &mut Workspace) -> Option<()> {
    match method.as_str() {
        notified::DidOpenTextDocument::METHOD => workspace.open(serde_json::from_value(params).ok()?),
        notified::DidChangeTextDocument::METHOD => workspace.change(serde_json::from_value(params).ok()?)?,
        notified::DidCloseTextDocument::METHOD => workspace.close(serde_json::from_value(params).ok()?),
        notified::DidSaveTextDocument::METHOD | notified::DidChangeWatchedFiles::METHOD => workspace.forget(),
        _ => return None,
    }
    Some(())
}

type Answer = Result<Value, (ErrorCode, String)>;

fn with<P: DeserializeOwned, R: Serialize>(parameters: Value, handle: impl FnOnce(P) -> Result<R, String>) -> Answer {
    let parameters =
        serde_json::from_value(parameters).map_err(|error| (ErrorCode::InvalidParams, error.to_string()))?;
    handle(parameters).map(|result| json!(result)).map_err(|refusal| (ErrorCode::RequestFailed, refusal))
}

fn answer(Request { id, method, params }: Request, workspace: &mut Workspace, publisher: &Publisher) -> Response {
    let handle = || match method.as_str() {
        asked::Shutdown::METHOD => Ok(Value::Null),
        asked::Completion::METHOD => with(params, |asked| Ok(completion::complete(workspace, asked))),
        asked::HoverRequest::METHOD => with(params, |asked| Ok(hover::hover(workspace, asked))),
        asked::InlayHintRequest::METHOD => with(params, |asked| Ok(hover::inlay_hints(workspace, asked))),
        asked::GotoDefinition::METHOD => with(params, |asked| Ok(symbols::definitions(workspace, asked))),
        asked::References::METHOD => with(params, |asked| Ok(symbols::references(workspace, asked))),
        asked::PrepareRenameRequest::METHOD => with(params, |asked| Ok(rename::prepare(workspace, asked))),
        asked::Rename::METHOD => with(params, |asked| rename::rename(workspace, asked)),
        asked::DocumentSymbolRequest::METHOD => with(params, |asked| Ok(outline::symbols(workspace, asked))),
        asked::Formatting::METHOD => with(params, |asked| Ok(actions::format(workspace, asked))),
        asked::CodeActionRequest::METHOD => with(params, |asked| Ok(actions::list(workspace, publisher, asked))),
        asked::DocumentColor::METHOD => with(params, |asked| Ok(colors::swatches(workspace, asked))),
        asked::ColorPresentationRequest::METHOD => with(params, |asked| Ok(colors::spellings(workspace, asked))),
        _ => Err((ErrorCode::MethodNotFound, format!("bloss does not offer {method}"))),
    };
    let crashed =
        |_| Err((ErrorCode::InternalError, "this is a bug in bloss; the cause is in the server's log".into()));
    match catch_unwind(AssertUnwindSafe(handle)).unwrap_or_else(crashed) {
        Ok(result) => Response::new_ok(id, result),
        Err((code, message)) => Response::new_err(id, code as i32, message),
    }
}
