//! A connection on which a bot uses windows, one request at a time.

use std::time::Duration;

use marchland::client::{Client, News, Request};
use marchland::wire::{Widget, notice, widget};

/// A request that a failed node has lost gets no answer. The bot then connects again, as a player would.
const PATIENCE: Duration = Duration::from_secs(3);

/// The server has failed, and a request may or may not have been carried out.
#[derive(Debug)]
pub struct CutOff;

pub struct Connection {
    pub client: Client,
    /// What the player has been told since the last request.
    pub told: Vec<String>,
}

impl Connection {
    /// Sends a request, and waits until it has been handled.
    pub async fn request(&mut self, request: Request) -> Result<(), CutOff> {
        self.told.clear();
        self.client.send(request).await.map_err(|_| CutOff)?;
        let number = fastrand::u32(..).to_string();
        self.client.send(Request::custom("sync", &number)).await.map_err(|_| CutOff)?;
        let answer = async {
            loop {
                match self.client.next().await.map_err(|_| CutOff)? {
                    News::Notice(notice::Kind::OnScreen(text)) if text.ends_with(&number) => return Ok(()),
                    News::Notice(notice::Kind::OnScreen(text)) => self.told.push(text),
                    _ => {}
                }
            }
        };
        tokio::time::timeout(PATIENCE, answer).await.map_err(|_| CutOff)?
    }

    pub async fn open(&mut self, window: &str) -> Result<(), CutOff> {
        self.request(Request::custom(window, "null")).await
    }

    pub async fn press(&mut self, window: &str, action: &str, values: &[(&str, &str)]) -> Result<(), CutOff> {
        self.request(Request::press(window, action, values)).await
    }

    /// The window's enabled buttons whose actions begin with `prefix`, each with the row that it is in.
    pub fn buttons(&self, window: &str, prefix: &str) -> Vec<(String, Contents)> {
        let rows = self.client.view().window(window).into_iter().flat_map(|window| &window.widgets);
        let with_button =
            |row: Contents| Some((row.actions.iter().find(|it| it.starts_with(prefix))?.clone(), row));
        rows.map(|row| Contents::of(std::slice::from_ref(row))).filter_map(with_button).collect()
    }

    pub fn contents(&self, window: &str) -> Contents {
        Contents::of(self.client.view().window(window).map_or(&[], |window| &window.widgets))
    }
}

/// All that is in some widgets, however they are nested.
#[derive(Default)]
pub struct Contents {
    pub texts: Vec<String>,
    pub items: Vec<(String, u32)>,
    pub actions: Vec<String>,
}

impl Contents {
    fn of(widgets: &[Widget]) -> Self {
        let mut contents = Self::default();
        contents.add(widgets);
        contents
    }

    fn add(&mut self, widgets: &[Widget]) {
        for kind in widgets.iter().filter_map(|widget| widget.kind.as_ref()) {
            match kind {
                widget::Kind::Text(text) => self.texts.push(text.clone()),
                widget::Kind::Item(view) => self.items.push((view.item.clone(), view.count)),
                widget::Kind::Button(button) if button.is_enabled => self.actions.push(button.action.clone()),
                widget::Kind::List(list) => self.add(&list.widgets),
                _ => {}
            }
        }
    }
}
