import { type Command, InvalidArgumentError } from 'commander'
import { diagnosticsOf, isOwnedFault, parseDuration, readText, SlotwiseError } from '../../base/index.js'
import type { Project } from '../../project/index.js'
import type { RunningServer, ServeOptions } from '../../server/index.js'
import { count, list } from '../flags.js'
import { loadProject } from '../load.js'
import type { Terminal } from '../terminal.js'

interface OfferFlags {
  expose?: string[]
  maxRuns?: number
}

export interface ServeFlags extends OfferFlags {
  port?: number
  host?: string
  tokenFile?: string
  allowHost?: string[]
  allowOrigin?: string[]
  maxBody?: number
  rateLimit?: number
  drain?: number
}

export const STOP_SIGNALS = ['SIGINT', 'SIGTERM']
const BYTES_BY_UNIT: Record<string, number> = { '': 1, k: 1024, m: 1024 ** 2 }

function size(text: string): number {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?) ?([km]?)i?b?$/.exec(text.toLowerCase()) ?? []
  if (amount) return Math.round(Number(amount) * (BYTES_BY_UNIT[unit] ?? 1))
  throw new InvalidArgumentError('Write it as 512KB or 32MB.')
}

function withOfferFlags(command: Command): Command {
  return command
    .option('--expose <ids>', "serve only these ids, or patterns such as 'files-*'; '*' alone is the usual ones", list)
    .option('--max-runs <count>', 'runs in progress at once (default: 256)', count)
}

/** The flags of any command that starts the server. */
export function withServeFlags(command: Command): Command {
  return withOfferFlags(command)
    .option('--port <port>', 'the port; 0 takes a free one (default: 7410)', count)
    .option('--host <address>', 'the address to bind; any beyond loopback needs a token (default: 127.0.0.1)')
    .option('--token-file <file>', 'holds the bearer token, which is otherwise read from SLOTWISE_TOKEN')
    .option('--allow-host <names>', 'further names that the server is reached by', list)
    .option('--allow-origin <origins>', 'other origins whose pages may call it', list)
    .option('--max-body <size>', 'the largest request (default: 32MB)', size)
    .option('--rate-limit <count>', 'requests a minute from one address', count)
    .option('--drain <duration>', 'how long runs may go on after SIGTERM (default: 10s)', parseDuration)
}

export function serveOptionsOf(flags: ServeFlags, terminal: Terminal): ServeOptions {
  const { tokenFile, allowHost, allowOrigin, maxBody, drain, ...same } = flags
  const token = (tokenFile === undefined ? process.env.SLOTWISE_TOKEN : readText(tokenFile))?.trim()
  if (tokenFile !== undefined && !token) throw new SlotwiseError('usage/token-required', `${tokenFile} is empty.`)
  return {
    ...same,
    token,
    allowedHosts: allowHost,
    allowedOrigins: allowOrigin,
    maxBodyBytes: maxBody,
    drainMs: drain,
    onDiagnostic: (diagnostic) => terminal.report([diagnostic]),
  }
}

/** Drains at the first signal, and stops what is left at the second. */
export function untilStopped(server: RunningServer, terminal: Terminal): Promise<void> {
  return new Promise((resolve) => {
    // Such as one of a module's own, which no step can be blamed for.
    process.on(
      'unhandledRejection',
      (reason) => isOwnedFault() || terminal.report(diagnosticsOf(reason, 'agent/unhandled')),
    )
    let isStopping = false
    const stop = (): void => {
      if (!isStopping) terminal.note('Finishing the runs in progress. What is left goes on at the next start.')
      server.close(isStopping ? { drainMs: 0 } : {}).then(resolve)
      isStopping = true
    }
    for (const signal of STOP_SIGNALS) process.on(signal, stop)
  })
}

/** What is broken is said once, and the rest is served. */
export async function loadAndReport(terminal: Terminal): Promise<Project> {
  const project = await loadProject()
  terminal.report((await project.check()).diagnostics.filter(({ severity }) => severity === 'error'))
  return project
}

export function registerServe(program: Command, terminal: Terminal): void {
  withServeFlags(program.command('serve'))
    .description('offer agents and pipelines over HTTP, MCP and A2A')
    .action(async (flags: ServeFlags) => {
      const { serve } = await import('../../server/index.js')
      const server = await serve(await loadAndReport(terminal), serveOptionsOf(flags, terminal))
      const stopped = untilStopped(server, terminal)
      const { url, port } = server
      const links = { openapi: `${url}/openapi.json`, mcp: `${url}/mcp`, a2a: `${url}/.well-known/agent-card.json` }
      terminal.result({ url, port, ...links }, () =>
        [`Serving on ${url}`, `  OpenAPI  ${links.openapi}`, `  MCP      ${links.mcp}`, `  A2A      ${links.a2a}`].join(
          '\n',
        ),
      )
      await stopped
    })

  withOfferFlags(program.command('mcp'))
    .summary('offer them as MCP tools, on stdin and stdout')
    .description('offer agents and pipelines as MCP tools, on stdin and stdout')
    .option('--search', 'offer one search tool and one call tool in place of a tool for each')
    .action(async (flags: OfferFlags & { search?: boolean }) => {
      const { serveMcp } = await import('../../server/index.js')
      const controller = new AbortController()
      for (const signal of STOP_SIGNALS) process.once(signal, () => controller.abort())
      await serveMcp(await loadAndReport(terminal), {
        ...flags,

        signal: controller.signal,
        onDiagnostic: (diagnostic) => terminal.report([diagnostic]),
      })
    })
}
