-- The tables of a cluster. Nodes that start together take turns at making them.
DO $$ BEGIN
  PERFORM pg_advisory_xact_lock(hashtext('marchland'));
  IF to_regclass('marchland_cluster') IS NOT NULL THEN RETURN; END IF;

  -- The keys and records of proto/store.proto. The room in each page lets a record change without its index.
  CREATE TABLE marchland_records (key bytea PRIMARY KEY, value bytea NOT NULL) WITH (fillfactor = 80);

  -- One row. Every version of Marchland must be able to read all of it but `chart`.
  CREATE TABLE marchland_cluster (
    -- Names this cluster in NATS subjects. A node that finds no other running picks a new one, so a copy has its own.
    id text PRIMARY KEY DEFAULT replace(gen_random_uuid()::text, '-', ''),
    -- Of the records; NULL until one is written.
    format integer,
    -- The id of the leader node, and the fence: records are written only by this node, and only in the term that it last began.
    steward bigint NOT NULL DEFAULT 0,
    term bigint NOT NULL DEFAULT 0,
    version bigint NOT NULL DEFAULT 0,
    -- Those of the node that wrote the cluster map.
    protocol integer NOT NULL DEFAULT 0,
    release text NOT NULL DEFAULT '',
    -- The cluster map.
    chart bytea NOT NULL DEFAULT ''
  );
  INSERT INTO marchland_cluster DEFAULT VALUES;

  -- A renewal waits for no disk. A crash empties the table, and every node gets a whole lease to write its row again.
  -- Nodes watch whether a row is rewritten. `expires` is for people, and decides nothing.
  CREATE UNLOGGED TABLE marchland_leases (node bigint PRIMARY KEY, expires timestamptz NOT NULL);
  CREATE SEQUENCE marchland_nodes AS integer;
END $$
