FROM rust:1.100-bookworm AS build
WORKDIR /src
COPY . .
RUN cargo install --locked --path crates/askql --root /usr/local

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates tzdata \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --create-home --home-dir /data askql
COPY --from=build /usr/local/bin/askql /usr/local/bin/askql
USER askql
WORKDIR /data
ENV ASKQL_HOME=/data
VOLUME /data
ENTRYPOINT ["askql"]
CMD ["serve"]
