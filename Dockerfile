# Not the slim one, which has no C++ compiler for Luau.
ARG BUILD_IMAGE=rust:1-bookworm
ARG RUNTIME_IMAGE=debian:bookworm-slim

FROM ${BUILD_IMAGE} AS build
# Set it to anything to take the binary from dist/marchland instead of compiling it.
ARG PREBUILT=
WORKDIR /source
# The dependencies get a layer of their own, built round an empty program, so a change to the code reuses it.
COPY Cargo.toml Cargo.lock ./
RUN if [ -z "$PREBUILT" ]; then \
        mkdir src && echo 'fn main() {}' | tee build.rs > src/main.rs \
        && cargo build --release --locked \
        && cargo clean --release --package marchland; \
    fi
COPY . .
RUN if [ -n "$PREBUILT" ]; then install dist/marchland /marchland; \
    else cargo build --release --locked && install -s target/release/marchland /marchland; fi

FROM ${RUNTIME_IMAGE}
# The slim image has no authorities with which to check the certificates of NATS and PostgreSQL.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /marchland /usr/local/bin/marchland
RUN install -d -o 10001 -g 10001 /data
USER 10001:10001
VOLUME /data
# Inside the container it listens everywhere. What is published decides who can reach it.
ENV MARCHLAND_DATA=/data \
    MARCHLAND_HTTP=0.0.0.0:8080 \
    MARCHLAND_TCP=0.0.0.0:7777 \
    MARCHLAND_ADMIN=0.0.0.0:8081 \
    MARCHLAND_LOG_FORMAT=json
EXPOSE 8080 7777 8081
# The admin port never has TLS, and no crowd of players can fill it.
HEALTHCHECK --interval=5s --timeout=4s --start-period=30s CMD ["marchland", "health", "--http", "127.0.0.1:8081"]
ENTRYPOINT ["marchland"]
CMD ["serve"]
