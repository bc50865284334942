# Builds the archives of a release into dist. See docs/operations.md.
version: 2
project_name: fieldscore

builds:
  - main: ./cmd/fieldscore
    env: [CGO_ENABLED=0] # the engine is loaded when the program runs
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.release=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - wrap_in_directory: true
    files: [LICENSE, README.md, CHANGELOG.md, docs]

changelog:
  disable: true

release:
  disable: true
