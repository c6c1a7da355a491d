import { readdirSync, readFileSync } from 'node:fs'
import { extname, join } from 'node:path'
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response'
import { isDirectory, SlotwiseError } from '../../base/index.js'
import { ownRoot } from '../../project/index.js'
import type { Exchange } from '../http/exchange.js'

const VIEW_PATH = /^\/((pipelines|start|review|evals|runs|catalogue|contracts|board)(\/.*)?)?$/
const ASSETS = '/assets/'

/** Nothing but our own files may run or load, and no string may become markup. */
const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "font-src 'self'",
  "img-src 'self' blob:",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join('; ')

const MEDIA_TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
  '.woff2': 'font/woff2',
}

/** The built page. It holds nothing of the project, so it is served without the token. */
export class Page {
  readonly #files = new Map<string, Buffer>()

  constructor() {
    const root = ownRoot()
    const folder = root && join(root, 'dist', 'ui')
    if (!folder || !isDirectory(folder)) {
      throw new SlotwiseError('ui/not-built', 'This copy of Slotwise does not hold the page.', {
        hint: 'In a clone, run "npm run build". A bundled application cannot serve it.',
      })
    }
    for (const name of readdirSync(folder)) this.#files.set(name, readFileSync(join(folder, name)))
  }

  has(path: string): boolean {
    return this.#files.has(nameAt(path))
  }

  send({ req, env: { outgoing } }: Exchange): Response {
    const name = this.has(req.path) ? nameAt(req.path) : 'index.html'
    if (!this.has(req.path)) outgoing.statusCode = 404
    // An asset's name holds its hash.
    if (name !== 'index.html') outgoing.setHeader('cache-control', 'max-age=31536000, immutable')
    outgoing
      .setHeader('content-type', MEDIA_TYPES[extname(name)] ?? 'application/octet-stream')
      .setHeader('content-security-policy', POLICY)
      .setHeader('referrer-policy', 'same-origin')
      .setHeader('cross-origin-opener-policy', 'same-origin')
      .end(this.#files.get(name))
    return RESPONSE_ALREADY_SENT
  }
}

function nameAt(path: string): string {
  return VIEW_PATH.test(path) ? 'index.html' : path.startsWith(ASSETS) ? path.slice(ASSETS.length) : ''
}
