import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import { getRequestListener } from '@hono/node-server'
import type { Hono } from 'hono'
import { z } from 'zod'
import {
  LIMITS,
  listen,
  MAX_TIMER_MS,
  parseShape,
  protectServerToken,
  SlotwiseError,
  shutDown,
  suggestFrom,
} from '../base/index.js'
import type { Catalog } from '../pipeline/index.js'
import type { Project } from '../project/index.js'
import { CARD_PATH, createApp } from './app.js'
import type { ServerEnv } from './http/exchange.js'
import { Guards, type Mount } from './http/guards.js'
import { sendProblem } from './http/problem.js'
import { signedIn } from './runs/signed-in.js'
import { Service, type ServiceOptions } from './service.js'
import type { Definitions } from './source.js'
import { nextTraceparent, readTraceparent } from './trace.js'

export interface ServeOptions extends ServiceOptions {
  /** 7410 unless set; 0 takes a free one. */
  port?: number
  /** 127.0.0.1 unless set. Any address beyond loopback needs a `token`. */
  host?: string
  /** The bearer token that every request needs, other than the probes. */
  token?: string
  /** Further names that the server is reached by. */
  allowedHosts?: readonly string[]
  /** Other origins whose pages may call it, such as `https://app.example.com`. */
  allowedOrigins?: readonly string[]
  /** 32 MB unless set. */
  maxBodyBytes?: number
  /** Requests a minute from one address. No limit unless set. */
  rateLimit?: number
  /** How long `close` lets runs go on. 10 seconds unless set. */
  drainMs?: number
  /** Adds routes, which stand behind the same guards. */
  extend?: (app: Hono<ServerEnv>) => void
  /** Which of the added paths need no token. */
  isPublic?: (path: string) => boolean
}

export interface RunningServer {
  readonly url: string
  readonly port: number
  /** What it serves. An agent that is added here can be called at once. */
  readonly catalog: Catalog
  /** Serves a newer load of the project. Runs in progress finish with the code that they started with. */
  reload(source: Project | Definitions): void
  /** Takes no more runs, and lets those in progress finish. What is left goes on at the next start. */
  close(options?: { drainMs?: number }): Promise<void>
}

const SettingsSchema = z.object({
  port: z.int().min(0).max(65_535).default(7410),
  host: z.string().min(1).default('127.0.0.1'),
  allowedHosts: z.array(z.string()).default([]),
  allowedOrigins: z.array(z.url({ protocol: /^https?$/ }).transform((url) => new URL(url).origin)).default([]),
  maxBodyBytes: z
    .int()
    .min(1)
    .max(LIMITS.jsonBytes)
    .default(32 * 1024 * 1024),
  maxRuns: z.int().min(1).optional(),
  rateLimit: z.int().min(1).optional(),
  drainMs: z.int().min(0).max(MAX_TIMER_MS).default(10_000),
})

const OPTION_NAMES = [...Object.keys(SettingsSchema.shape), 'token', 'expose', 'onDiagnostic', 'extend', 'isPublic']

/** Longer than the minute for which load balancers keep an idle connection. */
const KEEP_ALIVE_MS = 65_000

/**
 * Serves a project's agents and pipelines over HTTP, MCP and A2A, and goes on with the runs that it left unfinished.
 *
 * @example
 * const server = await serve(await loadProject(), { port: 8080 })
 * process.once('SIGTERM', () => server.close())
 */
export async function serve(source: Project | Definitions, options: ServeOptions = {}): Promise<RunningServer> {
  const { service, listener, ...settings } = openApi(source, options)
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, listener)
  const port = await listen(server, settings.host, settings.port).catch(async (thrown: unknown) => {
    await service.close(0)
    throw thrown
  })
  await service.runs.takeOver()

  let closing: Promise<void> | undefined
  const host = { '0.0.0.0': '127.0.0.1', '::': '::1' }[settings.host] ?? settings.host
  return {
    url: `http://${host.includes(':') ? `[${host}]` : host}:${port}`,
    port,
    get catalog() {
      return service.exposure.catalog
    },
    reload: (newer) => service.reload(newer),
    close({ drainMs = settings.drainMs } = {}) {
      if (closing && drainMs === 0) service.capacity.stopAll()
      closing ??= service.close(drainMs).then(() => shutDown(server))
      return closing
    },
  }
}

type Listener = (request: IncomingMessage, response: ServerResponse) => void

/** All of a server but its socket. */
export function openApi(
  source: Project | Definitions,
  options: ServeOptions,
  mount?: Mount,
): z.infer<typeof SettingsSchema> & { service: Service; listener: Listener } {
  const settings = parseShape(SettingsSchema, { value: options }, 'usage/option', "The server's configuration")
  const { token, extend, isPublic } = options
  const stray = Object.keys(options).find((name) => !OPTION_NAMES.includes(name))
  if (stray !== undefined)
    throw new SlotwiseError('usage/option', `A server has no option "${stray}".`, {
      hint:
        stray === 'store'
          ? "Give it with what is served: loadProject('.', { store }), or { pipelines, store }."
          : suggestFrom(stray, OPTION_NAMES, 'options'),
    })
  if (token) protectServerToken(token)
  if (token && !/^[\x21-\x7e]+$/.test(token))
    throw new SlotwiseError('usage/option', 'A token is made of ASCII letters, digits and marks, with no spaces.')

  const service = new Service(source, options, true)
  try {
    const isOpen = (path: string): boolean => path === CARD_PATH || isPublic?.(path) === true
    const guards = new Guards({ ...settings, token, mount, isPublic: isOpen }, service.capacity)
    return {
      ...settings,
      service,
      listener: listenerOf(createApp(guards, extend), guards, service, settings.maxBodyBytes, mount),
    }
  } catch (thrown) {
    void service.close(0)
    throw thrown
  }
}

/** The guards come before Hono, so that no route, and no way of spelling a path, can be outside them. */
function listenerOf(
  app: Hono<ServerEnv>,
  guards: Guards,
  service: Service,
  maxBodyBytes: number,
  mount: Mount | undefined,
): Listener {
  let env: ServerEnv['Bindings'] | undefined
  // Called before `route` returns, so `env` is still that of its request.
  const route = getRequestListener((request) => app.fetch(request, env), {
    overrideGlobalObjects: !mount,
    errorHandler: () => {
      if (!env) return new Response(null, { status: 500 })
      return sendProblem(env.outgoing, new SlotwiseError('http/bad-request', 'The URL is not valid.'), service)
    },
  })
  return (incoming, outgoing) => {
    const caller = readTraceparent(incoming.headers.traceparent)
    const own = nextTraceparent(caller)
    outgoing.setHeader('traceparent', own)
    outgoing.setHeader('cache-control', 'no-store')
    outgoing.setHeader('x-content-type-options', 'nosniff')
    if (service.capacity.isDraining) outgoing.setHeader('connection', 'close')
    try {
      if (!guards.admit(incoming, outgoing)) return
      const basePath = mount?.basePathOf(incoming) ?? ''
      env = { incoming, outgoing, service, traceparent: caller ?? own, maxBodyBytes, basePath }
      if (mount?.userOf) signedIn.run(mount.userOf(incoming), route, incoming, outgoing)
      else route(incoming, outgoing)
    } catch (thrown) {
      sendProblem(outgoing, thrown, service)
    } finally {
      env = undefined
    }
  }
}
