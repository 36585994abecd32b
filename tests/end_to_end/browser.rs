//! Headless Chromium, driven through WebDriver.

use crate::project::{Project, Running};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Lines};
use std::path::Path;
use std::process::{ChildStdout, Stdio};

pub struct Browser {
    agent: ureq::Agent,
    session: String,
    _log: Lines<BufReader<ChildStdout>>,
    _driver: Running,
}

impl Browser {
    pub fn open(project: &Project, page: &Path) -> Self {
        let driver = project.command("chromedriver", "--port=0").stdout(Stdio::piped()).spawn();
        let mut driver = Running(driver.expect("chromedriver is needed; `./x test` installs it"));
        let mut log = BufReader::new(driver.0.stdout.take().unwrap()).lines();
        let port = log.find_map(|line| {
            Some(line.unwrap().split_once("successfully on port ")?.1.trim_end_matches('.').to_owned())
        });
        let agent = ureq::Agent::config_builder().proxy(None).http_status_as_error(false).build().into();
        let session = format!("http://127.0.0.1:{}/session", port.unwrap());
        let mut browser = Self { agent, session, _log: log, _driver: driver };

        let flags = "--headless --disable-gpu --disable-quic --disable-background-networking \
            --disable-component-update --disable-dev-shm-usage --window-size=1200,1600";
        // Chromium's sandbox refuses to start as root.
        let is_root = project.expect_status("id", "-u", 0).stdout == b"0\n";
        let flags: Vec<&str> = flags.split_whitespace().chain(is_root.then_some("--no-sandbox")).collect();
        let started =
            browser.send("", Some(json!({"capabilities": {"alwaysMatch": {"goog:chromeOptions": {"args": flags}}}})));
        browser.session += &format!("/{}", started["sessionId"].as_str().unwrap());
        browser.send("/url", Some(json!({"url": format!("file://{}", page.display())})));
        browser
    }

    fn send(&self, path: &str, body: Option<Value>) -> Value {
        let url = format!("{}{path}", self.session);
        let reply = match body {
            Some(body) => self.agent.post(url).content_type("application/json").send(body.to_string()),
            None => self.agent.get(url).call(),
        };
        let mut reply: Value = serde_json::from_str(&reply.unwrap().body_mut().read_to_string().unwrap()).unwrap();
        assert!(reply["value"].get("error").is_none(), "{path}: {reply}");
        reply["value"].take()
    }

    fn send_to(&self, selector: &str, command: &str, body: Option<Value>) -> Value {
        let found = self.send("/element", Some(json!({"using": "css selector", "value": selector})));
        let id = found.as_object().unwrap().values().next().unwrap().as_str().unwrap();
        self.send(&format!("/element/{id}/{command}"), body)
    }

    pub fn evaluate(&self, expression: &str) -> Value {
        self.send("/execute/sync", Some(json!({"script": format!("return {expression}"), "args": []})))
    }

    pub fn type_into(&self, selector: &str, keys: &str) {
        self.send_to(selector, "value", Some(json!({"text": keys})));
    }

    /// Clicks the middle of an element.
    pub fn click(&self, selector: &str) {
        self.send_to(selector, "click", Some(json!({})));
    }

    pub fn screenshot(&self, selector: &str) -> image::RgbImage {
        let png = BASE64_STANDARD.decode(self.send_to(selector, "screenshot", None).as_str().unwrap()).unwrap();
        image::load_from_memory(&png).unwrap().into_rgb8()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        _ = self.agent.delete(&self.session).call();
    }
}
