//! The order of the server's system calls, as strace sees them.

use std::fs;

use marchland::client::Request;
use marchland::wire::Hello;
use tempfile::tempdir;

use crate::support::{ServerProcess, send_item_request, write_market_world};

/// Every sync is held up for many ticks, so a server that did not wait for it would be seen to confirm first.
#[tokio::test]
async fn the_sync_reaches_the_disk_before_the_confirmation_reaches_the_client() {
    let directory = tempdir().unwrap();
    let trace = directory.path().join("trace");
    let strace = [
        "strace",
        "-D",
        "-f",
        "-y",
        "-s",
        "9999",
        "-o",
        trace.to_str().unwrap(),
        "-e",
        "trace=pwrite64,fdatasync,sendto,write,writev",
        "-e",
        "inject=fdatasync:delay_enter=150000",
    ];
    let mut server = ServerProcess::serve_under_wrapper(
        &strace,
        write_market_world(directory.path()),
        &directory.path().join("data"),
    );
    let mut ada = server.join(Hello::new("Ada")).await;
    let mut stacks = Vec::new();
    for count in 1..=4 {
        let coins =
            ada.view().bag().stacks.iter().max_by_key(|stack| stack.count).unwrap().portion(count + 1);
        assert!(send_item_request(&mut ada, Request::Split(coins)).await.unwrap());
        stacks
            .push(ada.view().bag().stacks.iter().find(|stack| stack.count == count + 1).unwrap().id.clone());
    }
    server.stop();

    let trace = fs::read_to_string(trace).unwrap();
    let calls: Vec<_> = trace.lines().collect();
    let after = |from: usize, is_wanted: &dyn Fn(&str) -> bool| {
        from + calls[from..].iter().position(|it| is_wanted(it)).unwrap()
    };
    for (number, stack) in (1..).zip(&stacks) {
        // The ledger's line names the command, and the new bag names the stack.
        let cause = format!("command {number}");
        let written = after(0, &|call| {
            call.contains("pwrite64(") && call.contains("/sled/db>") && call.contains(&cause)
        });
        let syncing = after(written, &|call| call.contains("fdatasync(") && call.contains("/sled/db>"));
        let synced = after(syncing, &|call| call.contains("fdatasync") && call.contains("= 0"));
        let confirmed = after(0, &|call| call.contains("<socket:") && call.contains(stack));
        assert!(synced < confirmed, "confirmed in call {confirmed}, and synced in {synced}");
    }
}
