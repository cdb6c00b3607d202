//! Reaching a running server's admin port.

use std::error::Error;
use std::fs;
use std::io::Read;
use std::net::SocketAddr;
use std::path::Path;
use std::time::Duration;

use marchland::{Action, Addresses, TOKEN_FILE};
use serde_json::Value;
use ureq::{Agent, BodyReader};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const TIMEOUT: Duration = Duration::from_secs(300);

type ResponseResult = Result<Vec<u8>, Box<dyn Error>>;

#[derive(clap::Args)]
pub struct AdminClient {
    /// A running server's admin port
    // The id is `remote` so that clap does not give this the default of the top level's `--admin`.
    #[arg(id = "remote", long = "admin", value_name = "IP:PORT", global = true)]
    pub admin: Option<SocketAddr>,
    /// An admin token [default: the one in the data directory]
    #[arg(long, env = "MARCHLAND_TOKEN", hide_env_values = true, global = true)]
    token: Option<String>,
}

impl AdminClient {
    pub fn get(&self, data: &Path, topic: &str, text: &str) -> ResponseResult {
        self.get_with(data, topic, [("q", text)])
    }

    pub fn get_with<'a>(
        &self,
        data: &Path,
        topic: &str,
        parameters: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> ResponseResult {
        read_all(self.download(data, topic, parameters)?)
    }

    /// An answer that may be too large for memory.
    pub fn download<'a>(
        &self,
        data: &Path,
        topic: &str,
        parameters: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<BodyReader<'static>, Box<dyn Error>> {
        let request = agent()
            .get(self.url(topic))
            .query_pairs(parameters)
            .header("Authorization", self.authorization_header(data)?);
        self.body_of_success(request.call())
    }

    pub fn post(&self, data: &Path, action: &Action) -> ResponseResult {
        let request =
            agent().post(self.url("actions")).header("Authorization", self.authorization_header(data)?);
        read_all(
            self.body_of_success(request.content_type("application/json").send(serde_json::to_vec(action)?))?,
        )
    }

    fn url(&self, route: &str) -> String {
        format!("http://{}/api/{route}", self.admin.unwrap_or(Addresses::default().admin))
    }

    fn authorization_header(&self, data: &Path) -> Result<String, String> {
        let file = data.join(TOKEN_FILE);
        let missing = |error| format!("cannot read {}: {error}; give --data or --token", file.display());
        let token = self.token.clone().map_or_else(|| fs::read_to_string(&file).map_err(missing), Ok)?;
        Ok(format!("Bearer {}", token.trim()))
    }

    fn body_of_success(
        &self,
        response: Result<ureq::http::Response<ureq::Body>, ureq::Error>,
    ) -> Result<BodyReader<'static>, Box<dyn Error>> {
        let mut response = response.map_err(|error| {
            format!("no answer from {}: {error}; give the server's --admin", self.url(""))
        })?;
        if response.status().is_success() {
            return Ok(response.into_body().into_reader());
        }
        let body = response.body_mut().read_to_vec()?;
        let error = serde_json::from_slice::<Value>(&body)
            .ok()
            .and_then(|it| Some(escape_for_terminal(it["error"].as_str()?)));
        Err(error
            .unwrap_or_else(|| {
                format!("{} answered {}; is it an admin port?", self.url(""), response.status())
            })
            .into())
    }
}

fn read_all(mut body: impl Read) -> ResponseResult {
    let mut bytes = Vec::new();
    body.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Escapes the characters in a server's text that a terminal would obey. JSON stays the same JSON.
pub fn escape_for_terminal(text: &str) -> String {
    let is_harmful = |c: char| {
        c.is_control() && c != '\n' || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.chars().map(|c| if is_harmful(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() }).collect()
}

/// An HTTP client that uses no proxy, so that a token never goes to one that the environment happens to name.
fn agent() -> Agent {
    let config = Agent::config_builder().http_status_as_error(false).proxy(None).max_redirects(0);
    config.timeout_connect(Some(CONNECT_TIMEOUT)).timeout_global(Some(TIMEOUT)).build().into()
}
