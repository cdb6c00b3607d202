//! A client of a server's admin API.

use std::fs;
use std::net::SocketAddr;
use std::path::Path;

use serde_json::Value;
use ureq::Agent;

use super::TIMEOUT;

#[derive(Clone)]
pub struct AdminApi {
    agent: Agent,
    address: SocketAddr,
    pub token: String,
}

impl AdminApi {
    /// Uses the first token of the server whose data directory is `data`.
    pub fn new(address: SocketAddr, data: &Path) -> Self {
        let config =
            Agent::config_builder().proxy(None).http_status_as_error(false).timeout_global(Some(TIMEOUT));
        let token = fs::read_to_string(data.join(marchland::TOKEN_FILE)).unwrap().trim().into();
        Self { agent: config.build().into(), address, token }
    }

    /// The status and the body of a `GET`.
    pub fn get(&self, route: &str) -> (u16, Value) {
        let request =
            self.agent.get(self.url(route)).header("Authorization", format!("Bearer {}", self.token));
        read(request.call()).unwrap()
    }

    /// The status and the body of a `POST`; `None` if the server did not answer.
    pub fn post(&self, route: &str, idempotency_key: Option<&str>, body: &str) -> Option<(u16, Value)> {
        let mut request =
            self.agent.post(self.url(route)).header("Authorization", format!("Bearer {}", self.token));
        if let Some(key) = idempotency_key {
            request = request.header("Idempotency-Key", key);
        }
        read(request.content_type("application/json").send(body))
    }

    /// The result of a call that must succeed.
    #[track_caller]
    pub fn call(&self, name: &str, idempotency_key: &str, value: Value) -> Value {
        let (status, mut body) =
            self.post(&format!("calls/{name}"), Some(idempotency_key), &value.to_string()).unwrap();
        assert_eq!(status, 200, "{body}");
        body["result"].take()
    }

    fn url(&self, route: &str) -> String {
        format!("http://{}/api/{route}", self.address)
    }
}

fn read(response: Result<ureq::http::Response<ureq::Body>, ureq::Error>) -> Option<(u16, Value)> {
    let mut response = response.ok()?;
    let body = response.body_mut().read_to_vec().ok()?;
    Some((response.status().as_u16(), serde_json::from_slice(&body).unwrap()))
}
