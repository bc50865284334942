FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /fieldscore ./cmd/fieldscore

# npm fetches the playground's files at first start, and the embedded engine if no --clickhouse is given.
FROM node:22-bookworm-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates \
 && rm -rf /var/lib/apt/lists/* \
 && install -d -o node -g node -m 700 /data
COPY --from=build /fieldscore /usr/local/bin/fieldscore
USER node
ENV FIELDSCORE_DATA=/data FIELDSCORE_CACHE=/data/cache FIELDSCORE_LISTEN=0.0.0.0:8080
VOLUME /data
EXPOSE 8080
HEALTHCHECK CMD ["node", "-e", "fetch('http://127.0.0.1:8080/readyz').then(r => process.exit(r.ok ? 0 : 1))"]
ENTRYPOINT ["fieldscore"]
CMD ["serve"]
