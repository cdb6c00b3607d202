# Three nodes that run one world on NATS and PostgreSQL. docs/cluster.md lists the variables.
# Give them a password first: (umask 077; echo "CLUSTER_PASSWORD=$(openssl rand -hex 16)" >> .env)
x-logging: &logging
  driver: json-file
  options: { max-size: 20m, max-file: "5" }

x-environment: &environment
  MARCHLAND_NATS: nats://marchland:${CLUSTER_PASSWORD:?choose a password, as the top of docker-compose.cluster.yml shows}@nats:4222
  MARCHLAND_POSTGRES: postgres://marchland:${CLUSTER_PASSWORD}@postgres/marchland
  MARCHLAND_THREADS:
  MARCHLAND_LOG:
  MARCHLAND_TRUSTED_PROXY:
  MARCHLAND_PROXY_PROTOCOL:

x-node: &node
  build:
    context: .
    args: [BUILD_IMAGE, RUNTIME_IMAGE, PREBUILT]
  command: [serve, /world]
  networks: [players, cluster]
  depends_on:
    nats: { condition: service_started }
    postgres: { condition: service_healthy }
  # A node that has lost its lease exits, and joins anew when it is started again.
  restart: unless-stopped
  stop_grace_period: 15s
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: *logging

services:
  a:
    <<: *node
    environment: { <<: *environment, MARCHLAND_NODE: a }
    ports:
      - "${BIND:-127.0.0.1}:${HTTP_PORT_A:-8080}:8080"
      - "${BIND:-127.0.0.1}:${TCP_PORT_A:-7777}:7777"
      - "127.0.0.1:${ADMIN_PORT_A:-8081}:8081"
    volumes: ["a:/data", "./zones/${WORLD:-demo}:/world:ro"]
  b:
    <<: *node
    environment: { <<: *environment, MARCHLAND_NODE: b }
    ports:
      - "${BIND:-127.0.0.1}:${HTTP_PORT_B:-8090}:8080"
      - "${BIND:-127.0.0.1}:${TCP_PORT_B:-7778}:7777"
      - "127.0.0.1:${ADMIN_PORT_B:-8091}:8081"
    volumes: ["b:/data", "./zones/${WORLD:-demo}:/world:ro"]
  c:
    <<: *node
    environment: { <<: *environment, MARCHLAND_NODE: c }
    ports:
      - "${BIND:-127.0.0.1}:${HTTP_PORT_C:-8100}:8080"
      - "${BIND:-127.0.0.1}:${TCP_PORT_C:-7779}:7777"
      - "127.0.0.1:${ADMIN_PORT_C:-8101}:8081"
    volumes: ["c:/data", "./zones/${WORLD:-demo}:/world:ro"]

  nats:
    image: ${NATS_IMAGE:-nats:2}
    # Every user of the machine can read a command line, so the password goes in a variable. NATS takes its quotes off.
    command: [--config, /etc/marchland-nats.conf]
    environment:
      NATS_PASSWORD: '"${CLUSTER_PASSWORD}"'
    volumes: ["./docker-compose.nats.conf:/etc/marchland-nats.conf:ro"]
    networks: [cluster]
    restart: unless-stopped
    logging: *logging
  postgres:
    image: ${POSTGRES_IMAGE:-postgres:17}
    environment:
      POSTGRES_USER: marchland
      POSTGRES_PASSWORD: ${CLUSTER_PASSWORD}
      # From version 18 the image would keep its data elsewhere, outside the volume.
      PGDATA: /var/lib/postgresql/data
    networks: [cluster]
    volumes: ["postgres:/var/lib/postgresql/data"]
    stop_signal: SIGINT
    healthcheck:
      # Over TCP, which it does not listen on while it is first set up.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, marchland]
      interval: 2s
      start_period: 60s
    restart: unless-stopped
    logging: *logging

networks:
  players:
  # NATS and PostgreSQL publish no port, and nothing but the nodes is on their network.
  cluster: { internal: true }

volumes: { a: {}, b: {}, c: {}, postgres: {} }
