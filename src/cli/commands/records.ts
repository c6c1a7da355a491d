import { type Command, Option } from 'commander'
import { counted, formatBytes, parseDuration, SlotwiseError } from '../../base/index.js'
import { count } from '../flags.js'
import { openRecords } from '../load.js'
import { printable, renderTable } from '../render.js'
import type { Terminal } from '../terminal.js'

interface PruneFlags {
  olderThan?: string
  keep?: string
  unfinished?: boolean
  dryRun?: boolean
}

export function registerRecords(program: Command, terminal: Terminal): void {
  program
    .command('runs')
    .description('list the stored runs, newest first, or show one')
    .argument('[run]', 'its id, or "last"')
    .option('--limit <count>', 'list only this many', count)
    .action(async (run: string | undefined, { limit }: { limit?: number }) => {
      const records = await openRecords()
      if (run !== undefined) {
        const { archive, runId } = await records.find(run)
        const details = await archive.inspect(runId)
        const { showRun } = await import('../run-view.js')
        return terminal.result(details, () => showRun(details))
      }
      const runs = await records.list(limit)
      const rows = runs.map(({ runId, pipeline, status, startedAt }) => [runId, pipeline, status, startedAt])
      terminal.result({ runs }, () =>
        runs.length > 0 ? renderTable([['RUN', 'PIPELINE', 'STATUS', 'STARTED'], ...rows]) : 'No runs yet.',
      )
    })

  program
    .command('lineage')
    .summary('show where a result, or one of its fields, came from')
    .description('show where a result, or one of its fields, came from, and where it lost confidence')
    .argument('<run>', 'its id, or "last"')
    .argument('[output]', "an output's name, or the id of any value; add a pointer for one field, as in table/3/total")
    .addOption(
      new Option('--format <format>', 'prov is W3C PROV-JSON')
        .choices(['tree', 'json', 'mermaid', 'prov'])
        .default('tree'),
    )
    .action(async (run: string, output: string | undefined, { format }: { format: string }) => {
      const { lineageToMermaid, lineageToProv, lineageToTree } = await import('../../engine/index.js')
      const { archive, runId } = await (await openRecords()).find(run)
      const lineage = await archive.lineage(runId, output)
      if (format === 'tree') return terminal.result(lineage, () => printable(lineageToTree(lineage)))
      const mermaid = format === 'mermaid' ? lineageToMermaid(lineage) : undefined
      const data = format === 'prov' ? lineageToProv(lineage) : { ...lineage, mermaid }
      terminal.result(data, () => mermaid ?? JSON.stringify(data, null, 2))
    })

  program
    .command('verify')
    .summary('check that a stored run has not been altered')
    .description('check a stored run against its checksums, and name anything that was altered')
    .argument('<run>', 'its id, or "last"')
    .action(async (run: string) => {
      const { archive, runId } = await (await openRecords()).find(run)
      const result = await archive.verify(runId)
      terminal.verdict(
        result,
        () =>
          `${result.runId} ${result.ok ? 'is as it was recorded' : 'was altered'}: ${counted(result.values, 'value')} hashed.`,
      )
    })

  program
    .command('prune')
    .summary('remove old runs and cached results')
    .description('remove old runs and cached results, and the content that only they used')
    .option('--older-than <duration>', 'only what has been idle this long, such as 30d')
    .option('--keep <count>', 'spare this many of the newest runs')
    .option('--unfinished', 'also remove runs that are waiting or were interrupted')
    .option('--dry-run', 'remove nothing')
    .action(async ({ olderThan, keep, unfinished, dryRun }: PruneFlags) => {
      if ((olderThan ?? keep) === undefined || !/^\d+$/.test(keep ?? '0')) {
        throw new SlotwiseError(
          'usage/arguments',
          'Say what to prune: --older-than <duration>, --keep <count>, or both.',
        )
      }
      const olderThanMs = olderThan === undefined ? undefined : parseDuration(olderThan)
      const result = await (await openRecords()).own.prune({ olderThanMs, keep: Number(keep ?? 0), unfinished, dryRun })
      const what = `${counted(result.runs.length, 'run')} and ${counted(result.cacheEntries, 'cached result')}`
      terminal.result(
        result,
        () => `${dryRun ? 'Would remove' : 'Removed'} ${what}: ${formatBytes(result.freedBytes)}.`,
      )
    })
}
