//! Plays the part of an editor to `bloss lsp`.

use crate::project::{BLOSS, Project, Running};
use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::io::BufReader;
use std::process::Stdio;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

/// It only turns a hang into a failure.
const DEADLINE: Duration = Duration::from_secs(60);

pub struct Editor {
    server: Running,
    pub project: Project,
    messages: Receiver<Message>,
    texts: HashMap<String, String>,
    /// The latest for each URI.
    published: HashMap<String, Value>,
    count: i32,
}

fn position_of(text: &str, offset: usize) -> Value {
    let lines: Vec<&str> = text[..offset].split('\n').collect();
    json!({"line": lines.len() - 1, "character": lines[lines.len() - 1].encode_utf16().count()})
}

fn offset_of(text: &str, position: &Value) -> usize {
    (0..=text.len()).find(|&at| text.is_char_boundary(at) && position_of(text, at) == *position).unwrap()
}

impl Editor {
    pub fn start(project: Project) -> Self {
        let mut server = project.command(BLOSS, "lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut output, (sender, messages)) = (BufReader::new(server.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            std::iter::from_fn(|| Message::read(&mut output).ok()?).try_for_each(|message| sender.send(message).ok())
        });
        let (texts, published) = Default::default();
        let mut editor = Self { server: Running(server), project, messages, texts, published, count: 0 };
        editor.request("initialize", json!({"capabilities": {}, "rootUri": editor.uri("")})).unwrap();
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn uri(&self, name: &str) -> String {
        let path = self.project.path("").canonicalize().unwrap().join(name).display().to_string();
        format!("file://{}", path.replace(r"\\?\", "/").replace('\\', "/")).replace(' ', "%20")
    }

    fn send(&mut self, message: Message) {
        message.write(self.server.0.stdin.as_mut().unwrap()).unwrap();
    }

    pub fn notify(&mut self, method: &str, parameters: Value) {
        self.send(Notification::new(method.to_owned(), parameters).into());
    }

    /// Waits for one message, and returns it if it is a response.
    fn receive(&mut self) -> Option<Value> {
        let message = self.messages.recv_timeout(DEADLINE).unwrap_or_else(|_| panic!("stuck at {:#?}", self.published));
        let Message::Notification(Notification { params, .. }) = message else { return Some(json!(message)) };
        self.published.insert(params["uri"].as_str().unwrap().to_owned(), params["diagnostics"].clone());
        None
    }

    pub fn request(&mut self, method: &str, parameters: Value) -> Result<Value, String> {
        self.count += 1;
        self.send(Request::new(self.count.into(), method.to_owned(), parameters).into());
        let response = std::iter::repeat_with(|| self.receive()).flatten().next().unwrap();
        response["error"]["message"].as_str().map_or(Ok(response["result"].clone()), |said| Err(said.to_owned()))
    }

    /// Opens a file or replaces its text, without saving. Returns the place of the cursor, which `‸` marks.
    pub fn type_in(&mut self, name: &str, marked: &str) -> Value {
        let (uri, text) = (self.uri(name), marked.replace('‸', ""));
        self.count += 1;
        let document = json!({"uri": uri, "version": self.count, "languageId": "bloss", "text": text});
        match self.texts.insert(uri.clone(), text.clone()) {
            None => self.notify("textDocument/didOpen", json!({"textDocument": document})),
            Some(old) => {
                let same = old.chars().zip(text.chars()).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum();
                let range = json!({"start": position_of(&old, same), "end": position_of(&old, old.len())});
                let changes = json!([{"range": range, "text": text[same..]}]);
                self.notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": changes}));
            }
        }
        let cursor = marked.find('‸');
        let [start, end] = [0, text.len()].map(|end| position_of(&text, cursor.unwrap_or(end)));
        json!({"textDocument": {"uri": uri}, "position": start, "range": {"start": start, "end": end}})
    }

    /// Asks about the cursor in scene.bloss, or if there is none about all of it. `more` adds parameters.
    pub fn try_ask(&mut self, method: &str, marked: &str, more: Value) -> Result<Value, String> {
        let mut parameters = self.type_in("scene.bloss", marked);
        parameters.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
        self.request(&format!("textDocument/{method}"), parameters)
    }

    #[track_caller]
    pub fn ask(&mut self, method: &str, marked: &str) -> Value {
        self.try_ask(method, marked, json!({})).unwrap()
    }

    /// Waits until a file has one diagnostic for each of `parts`, with that in its message.
    pub fn diagnostics(&mut self, name: &str, parts: &[&str]) -> Vec<Value> {
        loop {
            let found = self.published.get(&self.uri(name)).and_then(Value::as_array);
            let says = |(each, part): (&Value, &&str)| each["message"].as_str().unwrap().contains(part);
            match found.filter(|found| found.len() == parts.len() && found.iter().zip(parts).all(says)) {
                Some(found) => return found.clone(),
                None => _ = self.receive(),
            }
        }
    }

    fn text(&self, name: &str) -> String {
        self.texts.get(&self.uri(name)).cloned().unwrap_or_else(|| self.project.text(name))
    }

    pub fn excerpt(&self, name: &str, range: &Value) -> String {
        let text = self.text(name);
        text[offset_of(&text, &range["start"])..offset_of(&text, &range["end"])].to_owned()
    }

    /// What a file would hold after edits, which are in order.
    pub fn edited(&self, name: &str, edits: &Value) -> String {
        let mut text = self.text(name);
        for edit in edits.as_array().unwrap().iter().rev() {
            let [start, end] = ["start", "end"].map(|end| offset_of(&text, &edit["range"][end]));
            text.replace_range(start..end, edit["newText"].as_str().unwrap());
        }
        text
    }

    /// Returns whether the server ended well.
    pub fn quit(mut self) -> bool {
        self.request("shutdown", Value::Null).unwrap();
        self.notify("exit", Value::Null);
        self.server.0.wait().unwrap().success()
    }
}
