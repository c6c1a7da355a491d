import type { Command } from 'commander'
import { parseDuration } from '../../base/index.js'
import { count, list } from '../flags.js'
import type { Terminal } from '../terminal.js'
import { loadAndReport, STOP_SIGNALS } from './serve.js'

interface WorkerFlags {
  queue?: string[]
  concurrency?: number
  drain?: number
}

export function registerWorker(program: Command, terminal: Terminal): void {
  program
    .command('worker')
    .summary("run this project's steps for a Temporal server")
    .description("run this project's steps for the Temporal server that TEMPORAL_ADDRESS names")
    .option('--queue <names>', 'the task queues to poll (default: TEMPORAL_TASK_QUEUE, or slotwise)', list)
    .option('--concurrency <count>', 'steps at once, for each queue (default: 100)', count)
    .option('--drain <duration>', 'how long steps may go on after SIGTERM (default: 10s)', parseDuration)
    .action(async ({ queue, concurrency, drain }: WorkerFlags) => {
      const project = await loadAndReport(terminal)
      const worker = await project.startWorker({
        queues: queue,
        concurrency,
        drainMs: drain,
        onDiagnostic: (diagnostic) => terminal.report([diagnostic]),
      })
      const stop = (): void => {
        // A second signal ends the process at once.
        for (const signal of STOP_SIGNALS) process.off(signal, stop)
        terminal.note('Finishing the steps at work. What is left moves to another worker.')
        worker.stop().catch(() => {})
      }
      for (const signal of STOP_SIGNALS) process.on(signal, stop)
      const { address, namespace, queues, store } = worker
      terminal.result(
        { address, namespace, queues, store },
        () => `Working on ${queues.join(', ')} (namespace ${namespace}, at ${address}), with the store ${store}`,
      )
      await worker.stopped
    })
}
