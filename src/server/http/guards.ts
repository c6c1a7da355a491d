import { hash, timingSafeEqual } from 'node:crypto'
import type { IncomingMessage, ServerResponse } from 'node:http'
import { isIP } from 'node:net'
import { hostname } from 'node:os'
import { hostNameOf, isLoopback, SlotwiseError } from '../../base/index.js'
import type { Capacity } from '../runs/capacity.js'
import { HttpProblem } from './problem.js'

export interface Mount {
  basePathOf: (request: IncomingMessage) => string
  /** The application's sign-in, if it has one. */
  userOf?: (request: IncomingMessage) => string | undefined
}

interface GuardOptions {
  /** The address that the server binds. */
  host: string
  token?: string
  allowedHosts: readonly string[]
  allowedOrigins: readonly string[]
  rateLimit?: number
  /** Set where an application has mounted the API. */
  mount?: Mount
  /** Paths that need no token. */
  isPublic(path: string): boolean
}

const PROBES = new Set(['/healthz', '/readyz', '/livez'])
const WINDOW_MS = 60_000
const EXPOSED_HEADERS =
  'location, link, retry-after, traceparent, www-authenticate, x-ratelimit-limit, x-ratelimit-remaining, x-ratelimit-reset'

/** What every request passes before any route sees it. */
export class Guards {
  readonly #options: GuardOptions
  readonly #tokenHash: Buffer | undefined
  readonly #names: Set<string>
  readonly #requests = new Map<string, number>()
  #windowEnd = 0
  /** Nearly every request has the Host of the one before. */
  #lastGoodHost: string | undefined

  constructor(
    options: GuardOptions,
    private readonly capacity: Capacity,
  ) {
    const { host, token, allowedHosts } = options
    if (!token && !isLoopback(host)) {
      throw new SlotwiseError(
        'usage/token-required',
        `Serving on ${host} lets other machines run agents, so it needs a token.`,
        {
          hint: 'Set SLOTWISE_TOKEN to a long random string, or serve on 127.0.0.1.',
        },
      )
    }
    this.#options = options
    this.#tokenHash = token ? hash('sha256', token, 'buffer') : undefined
    const own = isLoopback(host) ? [] : [host, hostname()]
    this.#names = new Set([...own, ...allowedHosts].map((name) => hostNameOf(name) ?? name))
  }

  /** Throws the refusal. False where it has answered the request itself. */
  admit(request: IncomingMessage, response: ServerResponse): boolean {
    const { host, origin } = request.headers
    const { url = '' } = request
    // Which names reach an application that asks for a sign-in is its own affair.
    const { mount } = this.#options
    if (!mount || !(mount.userOf || this.#tokenHash)) this.#checkHost(host)
    if (!url.startsWith('/')) throw new SlotwiseError('http/bad-request', 'The request must name a path.')
    if (origin !== undefined && !this.#checkOrigin(origin, request, response)) return false
    const path = url.includes('?') ? url.slice(0, url.indexOf('?')) : url
    if (PROBES.has(path)) return true
    this.#count(request, response)
    // A path that routing would rewrite, such as /assets/../v1/runs, is not the public one that it starts as.
    if (this.isAuthorized(request) || (!/%|\\|\.\.|#/.test(path) && this.#options.isPublic(path))) return true
    if (mount?.userOf) throw new SlotwiseError('http/unauthorized', 'Sign in first.')
    throw new SlotwiseError('http/unauthorized', 'This server needs its bearer token.', {
      hint: 'Send "Authorization: Bearer <token>". Slotwise clients read it from SLOTWISE_TOKEN.',
    })
  }

  get needsToken(): boolean {
    return this.#tokenHash !== undefined
  }

  isAuthorized(request: IncomingMessage): boolean {
    const { headers } = request
    const userOf = this.#options.mount?.userOf
    if (userOf?.(request)) return true
    if (!this.#tokenHash) return !userOf
    const [, given = ''] = /^bearer +(\S+)$/i.exec(headers.authorization ?? '') ?? []
    return timingSafeEqual(hash('sha256', given, 'buffer'), this.#tokenHash)
  }

  /** A web page can point its own name at this machine, but cannot change the name that the browser sends. */
  #checkHost(header = ''): void {
    if (header === this.#lastGoodHost) return
    const name = hostNameOf(header)
    const isAddress = name !== undefined && isIP(name) !== 0 && !isLoopback(this.#options.host)
    if (name === undefined || !(isLoopback(name) || isAddress || this.#names.has(name))) {
      throw new SlotwiseError('http/forbidden-host', 'This server does not answer to that Host.', {
        hint: this.#options.mount
          ? 'Give createHandler an authenticate function, or a token.'
          : 'Name it with --allow-host.',
      })
    }
    this.#lastGoodHost = header
  }

  #checkOrigin(origin: string, { method, headers }: IncomingMessage, response: ServerResponse): boolean {
    if (origin.replace(/^https?:\/\//, '') === headers.host?.toLowerCase()) return true
    if (!this.#options.allowedOrigins.includes(origin)) {
      throw new SlotwiseError('http/forbidden-origin', 'Pages from that origin may not call this server.', {
        hint: 'Name it with --allow-origin.',
      })
    }
    response.setHeader('access-control-allow-origin', origin)
    response.setHeader('access-control-expose-headers', EXPOSED_HEADERS)
    response.setHeader('vary', 'origin')
    if (method !== 'OPTIONS') return true
    response.setHeader('access-control-allow-methods', 'GET, POST, DELETE')
    response.setHeader('access-control-allow-headers', headers['access-control-request-headers'] ?? '')
    response.writeHead(204, { 'access-control-max-age': '600' }).end()
    return false
  }

  /** Without a limit on requests, the headers tell of the limit on runs. */
  #count({ socket }: IncomingMessage, response: ServerResponse): void {
    const { rateLimit } = this.#options
    const now = Date.now()
    if (now >= this.#windowEnd) {
      this.#windowEnd = now + (rateLimit ? WINDOW_MS : 1000)
      this.#requests.clear()
    }
    const client = rateLimit ? (socket.remoteAddress ?? '') : undefined
    const used = client === undefined ? this.capacity.used : (this.#requests.get(client) ?? 0) + 1
    const limit = rateLimit ?? this.capacity.limit
    response.setHeader('x-ratelimit-limit', limit)
    response.setHeader('x-ratelimit-remaining', Math.max(0, limit - used))
    response.setHeader('x-ratelimit-reset', Math.ceil(this.#windowEnd / 1000))
    if (client === undefined) return
    this.#requests.set(client, used)
    if (used <= limit) return
    const error = new SlotwiseError('http/rate-limited', `Each client may send ${limit} requests a minute.`)
    throw new HttpProblem(error, { retryAfterMs: this.#windowEnd - now })
  }
}
