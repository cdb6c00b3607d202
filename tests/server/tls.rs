//! TLS on the native and HTTP ports.

use std::fs;
use std::io;
use std::path::Path;
use std::sync::Arc;

use marchland::client::{Client, ClientError, Request};
use marchland::wire::Hello;
use rustls::pki_types::CertificateDer;
use rustls::{ClientConfig, RootCertStore};
use tempfile::tempdir;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;

use crate::support::{ServerProcess, stderr_of_failure, with_timeout, write_market_world_with};

/// Writes a new key, and returns its certificate with the text of that one's file.
fn issue_certificate(directory: &Path) -> (CertificateDer<'static>, String) {
    let issued = rcgen::generate_simple_self_signed(["localhost".into()]).unwrap();
    fs::write(directory.join("key.pem"), issued.signing_key.serialize_pem()).unwrap();
    (issued.cert.der().clone(), issued.cert.pem())
}

async fn connect(
    server: &ServerProcess,
    listener: &str,
    trusted: &CertificateDer<'static>,
) -> io::Result<TlsStream<TcpStream>> {
    let mut roots = RootCertStore::empty();
    roots.add(trusted.clone()).unwrap();
    #[allow(deprecated, reason = "it takes the provider that the server is built with")]
    let config = Arc::new(ClientConfig::builder().with_root_certificates(roots).with_no_client_auth());
    let stream = TcpStream::connect(server.address(listener)).await?;
    TlsConnector::from(config).connect("localhost".try_into().unwrap(), stream).await
}

#[tokio::test]
async fn both_ports_speak_tls_and_a_new_certificate_is_taken_up_with_nobody_disconnected() {
    let directory = tempdir().unwrap();
    let world = write_market_world_with(directory.path(), "");
    let (first, text) = issue_certificate(directory.path());
    let crowd = "spawns = [{ id = 's', npc = 'statue', map = 'square', at = [32, 32], count = 1000 }]";
    fs::write(world.join("spawns.toml"), crowd).unwrap();
    fs::write(
        world.join("npcs.toml"),
        format!("npcs = [{{ id = 'statue', title = '{}' }}]", "x".repeat(200)),
    )
    .unwrap();
    let mut command = ServerProcess::command(world, &directory.path().join("data"));
    command.current_dir(&directory).args(["--tls-cert", "cert.pem", "--tls-key", "key.pem"]);
    assert!(stderr_of_failure(&mut command).contains("cannot read cert.pem"));
    fs::write(directory.path().join("cert.pem"), text).unwrap();
    let mut server = ServerProcess::start(&mut command);

    let stream = connect(&server, "tcp", &first).await.unwrap();
    let mut ada = Client::join_over(stream, Hello::sign_up("Ada", "correct horse")).await.unwrap();
    with_timeout(ada.until(|view| view.entities().count() == 1001)).await.unwrap();
    assert!(server.try_join(Hello::new("Plain")).await.is_err());

    let (second, text) = issue_certificate(directory.path());
    assert!(
        server.wait_for_event(|event| event["message"] == "the old certificate stays")["error"]
            .to_string()
            .contains("key.pem")
    );
    assert!(connect(&server, "tcp", &first).await.is_ok());
    fs::write(directory.path().join("cert.pem"), text).unwrap();
    server.wait_for_event(|event| event["message"] == "certificate reloaded");
    assert!(connect(&server, "tcp", &first).await.is_err());

    let mut page = connect(&server, "http", &second).await.unwrap();
    let mut answer = String::new();
    page.write_all(b"GET /readyz HTTP/1.0\r\n\r\n").await.unwrap();
    page.read_to_string(&mut answer).await.unwrap();
    assert!(answer.ends_with("ready\n"));
    ada.send(Request::Turn(90.0)).await.unwrap();
    with_timeout(ada.until(|view| view.me().unwrap().pose.unwrap().heading == 90)).await.unwrap();
    server.stop();
    assert!(matches!(ada.until(|_| false).await, Err(ClientError::Goodbye(_))));
}
