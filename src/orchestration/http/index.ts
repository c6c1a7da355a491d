// What a server needs of the run API. Not a public entry point.

export type { CallOutcome, SingleCall } from '../run/single-call.js'
export { isTracing } from '../run/telemetry.js'
export { type Awaitable, after, eachInTurn } from '../values/awaitable.js'
export type { ValueTable } from '../values/value-table.js'
export * from './api.js'
export { signatureChecksumOf } from './client.js'
export { fromJson, mergeParts } from './parts.js'
export * from './stored-values.js'
