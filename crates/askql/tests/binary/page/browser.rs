//! Drives headless Chromium over the DevTools protocol, through a pair of pipes.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::{fs, thread};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::{PATIENCE, eventually};

const FLAGS: [&str; 9] = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    // The page must work with no network.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

/// Chromium reads commands from descriptor 3 and writes replies to descriptor 4.
const LAUNCHER: &str = r#"exec "${CHROMIUM:-chromium}" "$@" 3<&0 4>&1 >/dev/null"#;

pub struct Browser {
    process: Child,
    messages: Receiver<Value>,
    last_id: u64,
    session: Option<Value>,
    folder: TempDir,
    /// Uncaught exceptions and breaches of the content security policy.
    faults: Vec<Value>,
}

impl Browser {
    pub fn start() -> Self {
        let folder = TempDir::new().unwrap();
        let is_root = folder.path().metadata().unwrap().uid() == 0;
        let mut process = Command::new("sh")
            .args(["-c", LAUNCHER, "chromium"])
            .args(FLAGS)
            .args(is_root.then_some("--no-sandbox"))
            .arg(format!("--user-data-dir={}", folder.path().join("profile").display()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let (sender, messages) = channel();
        let output = BufReader::new(process.stdout.take().unwrap());
        thread::spawn(move || {
            let mut texts = output.split(0).map_while(Result::ok);
            texts.try_for_each(|text| sender.send(serde_json::from_slice(&text).unwrap()))
        });
        let mut browser =
            Self { process, messages, last_id: 0, session: None, folder, faults: Vec::new() };
        browser.open_tab();
        browser
    }

    fn open_tab(&mut self) {
        let downloads = json!({"behavior": "allow", "downloadPath": self.folder.path()});
        self.call("Browser.setDownloadBehavior", downloads);
        let tab = self.call("Target.createTarget", json!({"url": "about:blank"}));
        let target = json!({"targetId": tab["targetId"], "flatten": true});
        self.session = Some(self.call("Target.attachToTarget", target)["sessionId"].take());
        self.call("Runtime.enable", json!({}));
        self.call("Log.enable", json!({}));
        self.resize(1200, 800);
    }

    /// Sends a command, and returns its result or its error.
    fn try_call(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        self.last_id += 1;
        let mut command = json!({"id": self.last_id, "method": method, "params": params});
        if let Some(session) = &self.session {
            command["sessionId"] = session.clone();
        }
        let gone = || json!("no reply from Chromium: is it on PATH, or named by CHROMIUM?");
        let input = self.process.stdin.as_mut().unwrap();
        input.write_all(format!("{command}\0").as_bytes()).map_err(|_| gone())?;
        loop {
            let mut message = self.messages.recv_timeout(PATIENCE).map_err(|_| gone())?;
            if message["id"] == self.last_id {
                return message.get_mut("result").map(Value::take).ok_or(message);
            }
            let is_breach = message["params"]["entry"]["source"] == "security";
            if is_breach || message["method"] == "Runtime.exceptionThrown" {
                self.faults.push(message);
            }
        }
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        self.try_call(method, params).unwrap()
    }

    fn try_evaluate(&mut self, script: &str) -> Result<Value, Value> {
        let params = json!({"expression": script, "returnByValue": true, "awaitPromise": true});
        let mut reply = self.try_call("Runtime.evaluate", params)?;
        match reply.get_mut("exceptionDetails") {
            Some(exception) => Err(exception.take()),
            None => Ok(reply["result"]["value"].take()),
        }
    }

    #[track_caller]
    pub fn evaluate(&mut self, script: &str) -> Value {
        self.try_evaluate(script).unwrap()
    }

    /// Waits until `script` gives something truthy, and returns that.
    #[track_caller]
    pub fn wait_for(&mut self, script: &str) -> Value {
        let truthy = format!("({script}) || null");
        eventually(script, || self.try_evaluate(&truthy).ok().filter(|value| !value.is_null()))
    }

    pub fn visit(&mut self, url: &str) {
        self.call("Page.navigate", json!({"url": url}));
    }

    pub fn resize(&mut self, width: u32, height: u32) {
        let size =
            json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", size);
    }

    pub fn prefer_color_scheme(&mut self, scheme: &str) {
        let features = json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]});
        self.call("Emulation.setEmulatedMedia", features);
    }

    /// The texts of the visible elements that match, once there is one.
    #[track_caller]
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let all = visible(selector);
        let texts = self.wait_for(&format!("{all}.length && {all}.map((e) => e.textContent)"));
        serde_json::from_value(texts).unwrap()
    }

    /// Clicks the last visible button with this label, once there is one.
    #[track_caller]
    pub fn click(&mut self, label: &str) {
        let button = format!("{}.findLast((b) => b.textContent === {label:?})", visible("button"));
        self.wait_for(&format!("{button} && ({button}.click(), true)"));
    }

    /// Types over what the last visible matching field holds.
    #[track_caller]
    pub fn type_into(&mut self, selector: &str, text: &str) {
        let field = format!("{}.at(-1)", visible(selector));
        self.wait_for(&format!("{field} && ({field}.focus(), {field}.select(), true)"));
        self.call("Input.insertText", json!({"text": text}));
    }

    pub fn press_enter(&mut self, with_control: bool) {
        let modifiers = if with_control { 2 } else { 0 };
        for kind in ["keyDown", "keyUp"] {
            let key = json!({
                "type": kind, "key": "Enter", "text": "\r", "windowsVirtualKeyCode": 13,
                "modifiers": modifiers,
            });
            self.call("Input.dispatchKeyEvent", key);
        }
    }

    /// Ends a test, which must not have caused a fault.
    #[track_caller]
    pub fn finish(mut self) {
        // Events are read while waiting for a reply.
        self.evaluate("0");
        assert!(self.faults.is_empty());
    }

    /// The text of a downloaded file, once it is complete.
    #[track_caller]
    pub fn downloaded(&self, name: &str) -> String {
        let read = || fs::read_to_string(self.folder.path().join(name)).ok();
        eventually(name, || read().filter(|text| !text.is_empty()))
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        if thread::panicking() {
            let text = self.try_evaluate("document.body.innerText");
            eprintln!("the page says: {text:?}\nits faults: {:?}", self.faults);
        }
        // `wait` closes the pipe of commands, at which Chromium quits with all its processes.
        let _ = self.process.wait();
    }
}

fn visible(selector: &str) -> String {
    format!("[...document.querySelectorAll({selector:?})].filter((e) => e.checkVisibility())")
}
