// With its transports and `oauth.ts`, the only file that uses the MCP SDK. It is loaded by the first call.

import { resolve } from 'node:path'
import {
  type CallToolResult,
  Client,
  InsufficientScopeError,
  ProtocolError,
  SdkError,
  SdkErrorCode,
} from '@modelcontextprotocol/client'
import { z } from 'zod'
import {
  type JsonObject,
  LIMITS,
  MAX_TIMER_MS,
  messageOf,
  refuseServerToken,
  SlotwiseError,
  shorten,
  tailOf,
  VERSION,
  valueAt,
} from '../../../base/index.js'
import type { RunContext } from '../../../define/index.js'
import { failure } from '../../common/adapter.js'
import { type Access, LOOK_TIMEOUT_MS, refused, unreachable, urlOf } from '../remote.js'
import type { McpServer } from '../settings.js'
import { HttpTransport } from './http-transport.js'
import { authProviderFor } from './oauth.js'
import { addressOf, resolveServer } from './servers.js'
import { StdioTransport } from './stdio-transport.js'
import type { Tool } from './tool.js'

const MOST_PAGES = 1000
const STDERR_KEPT = 1000
/** The SDK would end a call after a minute; here the step's `timeout` decides. */
const NO_TIMEOUT = MAX_TIMER_MS
const INTERNAL_ERROR = -32603
const UNREADABLE = [SdkErrorCode.InvalidResult, SdkErrorCode.UnsupportedResultType]

/** Tools are read one by one later, so that one bad tool does not hide the rest. */
const PageSchema = z.object({ tools: z.array(z.unknown()), nextCursor: z.string().nullish() })

type Target =
  | { command: string[]; env: Record<string, string>; cwd: string }
  | { url: string; headers: Record<string, string>; oauth?: McpServer['oauth'] }

const open = new Map<string, Connection>()

/** One server, shared by all of its tools, and closed once it has been idle for a while. */
export class Connection {
  readonly #key: string
  readonly #client: Promise<Client>
  #transport: StdioTransport | HttpTransport | undefined
  #stderr = ''
  #users = 0
  #idle: NodeJS.Timeout | undefined

  private constructor(
    target: Target,
    private readonly address: string,
  ) {
    this.#key = JSON.stringify(target)
    open.set(this.#key, this)
    // On stdio, asking for the newest protocol costs a second start of the server, so that comes second.
    this.#client =
      'url' in target
        ? this.#connect(target, 'auto')
        : this.#connect(target, 'legacy').catch((thrown: unknown) =>
            thrown instanceof ProtocolError ? this.#connect(target, 'auto') : Promise.reject(thrown),
          )
    this.#client.catch(() => this.#close())
  }

  /** `isRepeatable` work is done again on a new connection where an old one turns out to be dead. */
  static async use<T>(
    server: McpServer,
    access: Access,
    options: { keepAliveMs: number; isRepeatable?: boolean },
    work: (connection: Connection) => Promise<T>,
  ): Promise<T> {
    const target = targetOf(resolveServer(server, access.root), access)
    const known = open.get(JSON.stringify(target))
    const connection = known ?? new Connection(target, addressOf(server))
    clearTimeout(connection.#idle)
    connection.#users++
    try {
      return await work(connection)
    } catch (thrown) {
      access.signal.throwIfAborted()
      const answer = connection.#answerIn(thrown)
      if (answer) throw answer
      connection.#forget()
      // A 404 says that the session has ended, and so that nothing was done.
      if (known && (options.isRepeatable || statusOf(thrown) === 404))
        return await Connection.use(server, access, options, work)
      throw connection.#explain(thrown)
    } finally {
      await connection.#release(options.keepAliveMs)
    }
  }

  async serverName(): Promise<string | undefined> {
    return (await this.#client).getServerVersion()?.name
  }

  async listTools(signal: AbortSignal): Promise<unknown[]> {
    const client = await this.#client
    if (!client.getServerCapabilities()?.tools) return []
    // Some servers end with an empty cursor, which is a valid one, and answer it with their first page again.
    const tools = new Map<string, unknown>()
    const cursors = new Set<string | undefined>()
    for (let cursor: string | undefined; cursors.size < MOST_PAGES; ) {
      cursors.add(cursor)
      const page = await client.request(
        { method: 'tools/list', params: cursor === undefined ? {} : { cursor } },
        PageSchema,
        { signal, timeout: LOOK_TIMEOUT_MS },
      )
      for (const tool of page.tools) tools.set(JSON.stringify(tool), tool)
      if (typeof page.nextCursor !== 'string' || cursors.has(page.nextCursor)) return [...tools.values()]
      cursor = page.nextCursor
    }
    throw failure('remote/protocol', `${this.address} lists over ${MOST_PAGES} pages of tools.`, { retryable: false })
  }

  async callTool({ name, inputSchema }: Tool, args: JsonObject, context: RunContext): Promise<CallToolResult> {
    const client = await this.#client
    return client.callTool(
      { name, arguments: args },
      {
        signal: context.signal,
        timeout: NO_TIMEOUT,
        // Without its output schema: the run validates the result, and names the field at fault.
        toolDefinition: { name, inputSchema: { ...inputSchema, type: 'object' } },
        onprogress: ({ progress, total, message }) =>
          context.progress(message ?? name, total ? Math.min(1, progress / total) : undefined),
      },
    )
  }

  async #connect(target: Target, mode: 'auto' | 'legacy'): Promise<Client> {
    const client = new Client({ name: 'slotwise', version: VERSION }, { versionNegotiation: { mode } })
    if ('url' in target) this.#transport = new HttpTransport(target.url, target.headers, authProviderFor(target))
    else {
      const [command = '', ...args] = target.command
      this.#transport = new StdioTransport({
        command,
        args,
        env: target.env,
        cwd: target.cwd,
        stderr: 'pipe',
        maxBufferSize: LIMITS.jsonBytes,
      })
      this.#transport.stderr?.on('data', (chunk) => {
        this.#stderr = tailOf(this.#stderr + chunk, STDERR_KEPT)
      })
    }
    await client.connect(this.#transport, { timeout: LOOK_TIMEOUT_MS })
    client.onclose = () => this.#forget()
    return client
  }

  async #release(keepAliveMs: number): Promise<void> {
    if (--this.#users > 0) return
    if (keepAliveMs === 0 || open.get(this.#key) !== this) return this.#close()
    this.#idle = setTimeout(() => this.#close(), keepAliveMs).unref()
  }

  #forget(): void {
    if (open.get(this.#key) === this) open.delete(this.#key)
  }

  async #close(): Promise<void> {
    this.#forget()
    const transport = this.#transport
    // The server is gone, or going: there is nobody to report a failure to.
    if (transport instanceof HttpTransport) await transport.terminateSession().catch(() => {})
    await transport?.close().catch(() => {})
  }

  /** The failure of a request that left the connection sound. */
  #answerIn(thrown: unknown): Error | undefined {
    const fail = (code: string, what: string, retryable = false): Error =>
      failure(code, `${this.address} ${what}`, { retryable, cause: thrown })
    if (thrown instanceof SlotwiseError) return thrown
    if (thrown instanceof ProtocolError)
      return fail('remote/failed', `answered: ${messageOf(thrown)}`, thrown.code === INTERNAL_ERROR)
    if (!(thrown instanceof SdkError)) return undefined
    if (thrown.code === SdkErrorCode.CapabilityNotSupported)
      return fail('remote/needs-input', 'asks back, which a tool in a pipeline cannot do.')
    return UNREADABLE.includes(thrown.code)
      ? fail('remote/protocol', `gave an answer that is not valid MCP: ${shorten(messageOf(thrown), 500)}`)
      : undefined
  }

  #explain(thrown: unknown): Error {
    const status = statusOf(thrown)
    const retryAfterMs = this.#transport instanceof HttpTransport ? this.#transport.retryAfterMs : undefined
    if (status === 401) {
      const hint = `Sign in with "slotwise agent login ${this.address}", or give it a token in its headers, as Authorization: Bearer \${NAME}.`
      const message = `${this.address} answered 401: ${shorten(messageOf(thrown), 500)}`
      return failure('remote/unauthorized', message, { retryable: false, hint })
    }
    if (status !== undefined) return refused(this.address, status, shorten(messageOf(thrown), 500), { retryAfterMs })
    const error = unreachable(this.address, thrown)
    return this.#stderr.trim()
      ? failure('remote/unreachable', `${error.message} It printed:\n${this.#stderr.trim()}`, {
          retryable: true,
          cause: thrown,
        })
      : error
  }
}

function statusOf(thrown: unknown): number | undefined {
  if (thrown instanceof InsufficientScopeError) return 403
  if (thrown instanceof Error && /unauthorized|^OAuthError/i.test(thrown.name)) return 401
  const status = valueAt(thrown, ['data', 'status'])
  return typeof status === 'number' ? status : undefined
}

function targetOf({ command = [], cwd = '.', env, url, headers, oauth }: McpServer, access: Access): Target {
  const { variables, root } = access
  const client = oauth && {
    ...oauth,
    clientId: variables.expand(oauth.clientId),
    clientSecret: variables.expand(oauth.clientSecret, true),
  }
  if (url !== undefined) return { url: urlOf(url, access).href, headers: variables.expandAll(headers), oauth: client }
  const target = {
    command: command.map((word) => variables.expand(word)),
    env: variables.expandAll(env),
    cwd: resolve(root, variables.expand(cwd)),
  }
  refuseServerToken([...target.command, ...Object.values(target.env)])
  return target
}
