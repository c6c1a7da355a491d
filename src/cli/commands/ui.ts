import type { Command } from 'commander'
import { loadProject } from '../load.js'
import type { Terminal } from '../terminal.js'
import { type ServeFlags, serveOptionsOf, untilStopped, withServeFlags } from './serve.js'

export function registerUi(program: Command, terminal: Terminal): void {
  withServeFlags(program.command('ui'))
    .description('see pipelines, runs and reviews in a browser')
    .action(async (flags: ServeFlags) => {
      const { serveUi } = await import('../../server/index.js')
      const server = await serveUi(await loadProject(), serveOptionsOf(flags, terminal))
      const stopped = untilStopped(server, terminal)
      const { url, port } = server
      terminal.result({ url, port }, () => `Open ${url}\nThe page follows your edits. Ctrl-C stops it.`)
      await stopped
    })
}
