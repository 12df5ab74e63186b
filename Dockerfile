ARG RUNTIME=docker.io/library/debian:bookworm-slim

FROM docker.io/library/rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked -p mirage-mcp

FROM $RUNTIME
# A new named volume takes this folder's owner.
RUN install -d -m 700 -o 10001 -g 10001 /data
COPY --from=build /source/target/release/mirage-mcp /usr/local/bin/
USER 10001:10001
ENV MCP_TRANSPORT=streamable-http MCP_HOST=0.0.0.0 MCP_PORT=8765
EXPOSE 8765
ENTRYPOINT ["/usr/local/bin/mirage-mcp"]
CMD ["serve", "--data", "/data/sessions.jsonl"]
