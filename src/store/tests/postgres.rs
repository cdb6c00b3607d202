//! A PostgreSQL server for the suite, and what only that backend does.

mod connecting;

use super::TestStorage;
use super::services::Service;
use crate::endpoint::Endpoint;
use crate::model::NodeId;
use crate::store::postgres::{Database, Postgres};
use crate::store::{Backend, RecordSource, StoreError};

pub struct PostgresServer(Service, Database);

impl PostgresServer {
    pub fn start() -> Self {
        let service = Service::postgres(None);
        let database = Database::new(&Endpoint::new(&service.url)).unwrap();
        database.ensure_schema().unwrap();
        service.sql("UPDATE marchland_cluster SET steward = 1");
        Self(service, database)
    }
}

impl TestStorage for PostgresServer {
    type Backend = Postgres;

    fn open(&self) -> Postgres {
        Postgres::begin_term(self.1.default_connection(), NodeId(1)).unwrap()
    }
}

#[test]
#[ignore = "needs PostgreSQL: see docs/testing.md"]
fn a_writer_of_an_earlier_term_or_one_that_is_no_longer_the_leader_changes_nothing() {
    let server = PostgresServer::start();
    let write = |value: u8| [(vec![b'a'], None), (vec![b'b'], Some(vec![value]))].into();
    let mut old = server.open();
    old.commit([(vec![b'a'], Some(vec![1]))].into()).unwrap();
    let mut new = server.open();
    assert!(matches!(old.commit(write(2)), Err(StoreError::Fenced)));

    server.0.sql("UPDATE marchland_cluster SET steward = 2");
    assert!(matches!(new.commit(write(3)), Err(StoreError::Fenced)));
    assert!(matches!(
        Postgres::begin_term(server.1.default_connection(), NodeId(1)),
        Err(StoreError::Fenced)
    ));
    assert_eq!((server.1.copy().unwrap(), new.get(b"b").unwrap()), ([(vec![b'a'], vec![1])].into(), None));
}
