# yaml-language-server: $schema=schemas/ContractRegistry.schema.json
# What other programs and stored files rely on. After a change to a route, build and run: node dist/cli.js contracts sync --run
formatVersion: 1
title: Slotwise's own contracts

# The schemas in scripts/formats/ are those of the installed Slotwise at any revision, so their published files are compared.
project: false

contracts:
  - id: http-api
    title: The routes of slotwise serve
    spec: api/openapi.json
    producer: slotwise serve
    consumers: [HTTP clients, HttpOrchestrator]
    status: shipped
    test: src/server/api.test.ts

  - id: file-formats
    title: The files that Slotwise reads and stores
    spec: schemas/*.schema.json
    # A file that one release accepts must open in every later one.
    mode: backward
    producer: slotwise
    version: 0.2.0
    consumers: [stored files]
    status: shipped
    test: node dist/cli.js build --check

generated:
  - path: api/openapi.json
    command: node scripts/openapi.mjs {out}

rules:
  no-adr: "off"
  unregistered: error

scan:
  exclude: [examples, bench, library]
