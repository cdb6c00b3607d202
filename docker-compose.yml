# One process that runs every zone of a world. docs/deployment.md lists the variables.
services:
  marchland:
    build:
      context: .
      args: [BUILD_IMAGE, RUNTIME_IMAGE, PREBUILT]
    command: [serve, /world]
    environment:
      - MARCHLAND_DATA=/data/${WORLD:-demo}
      - MARCHLAND_THREADS
      - MARCHLAND_LOG
      - MARCHLAND_TRUSTED_PROXY
      - MARCHLAND_PROXY_PROTOCOL
      # - MARCHLAND_L2UNITY=0.0.0.0:11000
      # - MARCHLAND_ZELANDS=0.0.0.0:19820
      # - MARCHLAND_TLS_CERT=/tls/fullchain.pem
      # - MARCHLAND_TLS_KEY=/tls/privkey.pem
    ports:
      - "${BIND:-127.0.0.1}:${HTTP_PORT:-8080}:8080"
      - "${BIND:-127.0.0.1}:${TCP_PORT:-7777}:7777"
      - "127.0.0.1:${ADMIN_PORT:-8081}:8081"
      # - "${BIND:-127.0.0.1}:11000:11000"
      # - "${BIND:-127.0.0.1}:19820:19820"
    volumes:
      - data:/data
      - "./zones/${WORLD:-demo}:/world:ro"
      # - ./tls:/tls:ro
    restart: unless-stopped
    # The server saves everyone within 10 s.
    stop_grace_period: 15s
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    logging:
      driver: json-file
      options: { max-size: 20m, max-file: "5" }

volumes:
  data:
