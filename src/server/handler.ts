import { createServer, IncomingMessage, type ServerResponse, request as send } from 'node:http'
import { duplexPair, Readable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import { getRequestListener } from '@hono/node-server'
import type { Diagnostic } from '../base/index.js'
import { Secrets, SlotwiseError } from '../base/index.js'
import type { Project } from '../project/index.js'
import type { Mount } from './http/guards.js'
import { HttpProblem, sendProblem } from './http/problem.js'
import { openApi, type ServeOptions } from './serve.js'
import type { Definitions } from './source.js'

type User = string | undefined | null

export interface HandlerOptions extends Omit<ServeOptions, 'port' | 'host' | 'rateLimit'> {
  /** The path that it is mounted at, such as `/api/slotwise`. Express tells this itself. */
  basePath?: string
  /**
   * The application's own sign-in. It gives the caller's name, which goes on record with their approvals, or nothing
   * to refuse the request. It is not asked for the probes. Under `listener`, it also gets Node's own request, with
   * whatever earlier middleware has put there.
   */
  authenticate?(request: Request, incoming?: IncomingMessage): User | Promise<User>
}

export interface Handler {
  (request: Request): Promise<Response>
  /** The same for `node:http` and Express. Mount it before any middleware that reads the body. */
  readonly listener: (request: IncomingMessage, response: ServerResponse) => void
  /** Takes no more runs, and lets those in progress finish. What is left goes on in another process. */
  close(options?: { drainMs?: number }): Promise<void>
}

const BODY_READ =
  "The request's body was read before it reached Slotwise. Mount the handler before express.json() and other body parsers."
const PROBE = /^\/(healthz|readyz|livez)$/
/** These describe one connection, and so are not passed on. */
const HOP_HEADERS = ['connection', 'keep-alive', 'transfer-encoding', 'upgrade', 'expect']

/**
 * The API of `serve`, to mount in an application. With neither `authenticate` nor a `token`, it answers only requests
 * for a loopback name or one of `allowedHosts`.
 *
 * @example
 * const handler = createHandler(await loadProject(), { basePath: '/api/slotwise', authenticate: userOf })
 * export { handler as GET, handler as POST }
 */
export function createHandler(source: Project | Definitions, options: HandlerOptions = {}): Handler {
  const { basePath: given, authenticate, onDiagnostic = logFault, ...rest } = options
  const fixedPath = given?.replace(/\/+$/, '')
  if (fixedPath && !fixedPath.startsWith('/')) throw new SlotwiseError('usage/option', 'A basePath begins with "/".')
  const callers = new WeakMap<object, { user?: string; basePath: string }>()
  const mount: Mount = {
    basePathOf: ({ socket }) => callers.get(socket)?.basePath ?? '',
    userOf: authenticate && (({ socket }) => callers.get(socket)?.user),
  }
  const { service, listener, drainMs: usualDrainMs } = openApi(source, { ...rest, onDiagnostic }, mount)
  // The routes write to Node's own responses, so each request gets a connection, which never leaves the process.
  const server = createServer(listener)
  const started = service.runs.takeOver()

  async function respond(request: Request, incoming?: IncomingMessage): Promise<Response> {
    const url = new URL(request.url)
    const mountedAt = incoming && 'baseUrl' in incoming && typeof incoming.baseUrl === 'string' ? incoming.baseUrl : ''
    const basePath = fixedPath ?? mountedAt
    // Some frameworks take the mount's path off, as Express does, and others leave it on.
    const isBelow = mountedAt !== basePath && `${url.pathname}/`.startsWith(`${basePath}/`)
    const path = (isBelow ? url.pathname.slice(basePath.length) : url.pathname) || '/'
    const user = (PROBE.test(path) ? undefined : await authenticate?.(request, incoming)) || undefined
    if (user !== undefined && typeof user !== 'string')
      throw new TypeError(
        `"authenticate" must give the caller's name as a string, and gave a value of type ${typeof user}.`,
      )
    await started

    const [near, far] = duplexPair()
    near.once('close', () => far.destroy())
    far.once('close', () => near.readableEnded || near.push(null))
    callers.set(far, { user, basePath })
    server.emit('connection', far)
    const own = [...request.headers].filter(([name]) => !HOP_HEADERS.includes(name))
    const headers = { host: url.host, 'x-forwarded-proto': url.protocol.slice(0, -1), ...Object.fromEntries(own) }
    const { method, body, signal } = request
    const answer = await new Promise<IncomingMessage>((resolve, reject) => {
      const sent = send({ method, path: path + url.search, headers, signal, createConnection: () => near }, resolve)
      sent.on('error', reject)
      if (body) pipeline(body, sent).catch(reject)
      else sent.end()
    })
    return responseOf(answer, method, basePath)
  }

  async function handle(request: Request): Promise<Response> {
    if (request instanceof IncomingMessage)
      throw new SlotwiseError('usage/call', 'In Express or node:http, mount handler.listener in place of the handler.')
    return await respond(request)
  }

  function toNode(incoming: IncomingMessage, outgoing: ServerResponse): void {
    const fail = (thrown: unknown): void => {
      // A caller that has left is no fault.
      if (!outgoing.destroyed) sendProblem(outgoing, thrown, service)
    }
    // Such a request would wait for its body for ever. Some hosts keep a copy of it as `rawBody`.
    if (incoming.readableEnded && !('rawBody' in incoming && Buffer.isBuffer(incoming.rawBody)))
      fail(new HttpProblem(new SlotwiseError('usage/call', BODY_READ), { status: 500 }))
    else {
      const settings = { overrideGlobalObjects: false, errorHandler: fail }
      void getRequestListener((request) => respond(request, incoming), settings)(incoming, outgoing)
    }
  }

  return Object.assign(handle, {
    listener: toNode,
    close: ({ drainMs = usualDrainMs } = {}) => service.close(drainMs),
  })
}

/** A caller is told that the log has the cause of a fault, so with no `onDiagnostic` it has to get there. */
function logFault({ severity, code, message }: Diagnostic): void {
  if (severity === 'error') console.error(`slotwise: ${code}: ${Secrets.ofProcess().redactText(message)}`)
}

function responseOf(answer: IncomingMessage, method: string, basePath: string): Response {
  const headers = new Headers()
  for (const [name, value] of Object.entries(answer.headers))
    if (!HOP_HEADERS.includes(name))
      headers.set(
        name,
        ['location', 'link'].includes(name)
          ? String(value).replace(/^<?(?=\/)/, (start) => start + basePath)
          : String(value),
      )
  const { statusCode: status = 500 } = answer
  if (method !== 'HEAD' && status !== 204 && status !== 304)
    return new Response(Readable.toWeb(answer), { status, headers })
  answer.resume()
  return new Response(null, { status, headers })
}
