import type { Command } from 'commander'
import { type Diagnostic, hasErrors, SlotwiseError } from '../../base/index.js'
import type { DriveOptions, RunResult } from '../../engine/index.js'
import type { Project } from '../../project/index.js'
import type { DriveFlags } from '../drive.js'
import { collect } from '../flags.js'
import { loadProject } from '../load.js'
import type { Terminal } from '../terminal.js'

interface RunFlags extends DriveFlags {
  input?: string[]
  set?: string[]
  params?: string
  queue?: string
}

interface ApproveFlags extends DriveFlags {
  reject?: boolean
  value?: string[]
  note?: string
  by?: string
}

const drive: typeof import('../drive.js').drive = async (...given) => (await import('../drive.js')).drive(...given)

/** A command that drives a run, with the flags that all of those share. */
function driving(program: Command, name: string): Command {
  return program
    .command(name)
    .option('--out <dir>', 'write each output, with its .meta.json, into this folder')
    .option('--url <url>', 'the server that runs it; its token is read from SLOTWISE_TOKEN')
    .option('--max-cost <usd>', 'start no more paid requests once the run has spent this')
    .option('--max-tokens <count>', 'the same, in tokens')
}

export function registerRun(program: Command, terminal: Terminal): void {
  driving(program, 'run')
    .description('check a pipeline or an agent, and run it')
    .argument('<pipeline|agent>')
    .showHelpAfterError('Usage: slotwise run <pipeline|agent> --input <name>=<file> --set <name>=<value>')
    .option('-i, --input <name=file>', 'a file, a folder, a glob, or - for stdin; may be repeated', collect)
    .option('--set <name=value>', 'an input written out, as text or JSON; may be repeated', collect)
    .option('--on <backend>', 'where to run: memory, filesystem (the default), http or temporal')
    .option('--queue <name>', 'on Temporal: the task queue of the run (default: TEMPORAL_TASK_QUEUE, or slotwise)')
    .option('--params <json>', 'the params of an agent that is run on its own')
    .action(async (id: string, flags: RunFlags) => {
      const project = await loadProject()
      const temporal = flags.queue === undefined ? undefined : { queue: flags.queue }
      const orchestrator = project.orchestrator(flags.on, { url: flags.url, temporal })
      const { HttpOrchestrator } = await import('../../backends/index.js')
      const server = orchestrator instanceof HttpOrchestrator ? orchestrator : undefined
      // A file that was passed over may be why the id is unknown.
      const isUnknown = !server && !project.catalog.pipeline(id) && !project.catalog.agent(id)
      if (isUnknown || hasErrors(project.diagnostics)) terminal.report(besideRun(project, id))
      const { readInputs, readParams } = await import('../inputs.js')
      const params = readParams(flags.params)
      const outline = (await server?.outline(id)) ?? { plan: project.plan(id), catalog: project.catalog }
      const { inputs, notices } = await readInputs(outline, flags, terminal)
      await drive(terminal, project, { ...flags, url: server?.url }, (options) =>
        orchestrator.run(id, inputs, { ...options, params, notices }),
      )
    })

  driving(program, 'resume')
    .description('continue a run that failed, was cancelled or was killed')
    .argument('<run>', 'its id, or "last"')
    .option('--retry-failed', 'also try collected failures again, and redo what was made from their step')
    .action(async (run: string, flags: DriveFlags & { retryFailed?: boolean }) => {
      const project = await loadProject()
      await drive(terminal, project, flags, async (options) =>
        project.resume(await runIdOf(project, run, flags), {
          ...options,
          url: flags.url,
          retryFailed: flags.retryFailed,
        }),
      )
    })

  driving(program, 'rerun')
    .summary('run again from one step, and reuse the rest')
    .description('start a new run that does one step again, and reuses all that does not depend on it')
    .argument('<run>', 'its id, or "last"')
    .requiredOption('--from <step>', 'the step to do again')
    .action(async (run: string, flags: DriveFlags & { from: string }) => {
      const project = await loadProject()
      await drive(terminal, project, flags, async (options) =>
        project.rerun(await runIdOf(project, run, flags), flags.from, { ...options, url: flags.url }),
      )
    })

  program
    .command('cancel')
    .summary('stop a run that is working or waiting')
    .description('stop a run that is working or waiting, in whichever process it is; it can be resumed later')
    .argument('<run>', 'its id, or "last"')
    .option('--url <url>', 'the server that runs it; its token is read from SLOTWISE_TOKEN')
    .action(async (run: string, { url }: DriveFlags) => {
      const project = await loadProject()
      const summary = await project.cancel(await runIdOf(project, run, { url }), { url })
      terminal.result(summary, () => `Cancelled ${summary.runId}.`)
    })

  driving(program, 'approve')
    .summary('approve, correct or reject what waits for a person')
    .description('approve, correct or reject a step that waits for a person, and continue the run')
    .argument('<run>', 'its id, or "last"')
    .argument('[step]', 'the one that waits; without it, those are listed')
    .option('--reject', 'refuse it')
    .option(
      '--value <output=file>',
      'a corrected output in a review, or input in an approval; may be repeated',
      collect,
    )
    .option('--note <text>', 'a reason, for the record')
    .option('--by <name>', 'who decided, for the record')
    .action(async (run: string, step: string | undefined, flags: ApproveFlags) => {
      const project = await loadProject()
      const stored = flags.url === undefined ? await project.records.find(run) : undefined
      const before = await stored?.archive.inspect(stored.runId)
      if (step === undefined) {
        const hint = before && `Waiting: ${before.waiting.map((question) => question.step).join(', ') || 'nothing'}.`
        throw new SlotwiseError('usage/arguments', 'Name the step to answer.', { hint })
      }
      const { readFiles } = await import('../inputs.js')
      const values = await readFiles(flags.value ?? [], '--value', terminal)
      const decision = { approved: !flags.reject, values, note: flags.note, by: flags.by }
      const approve = (options: DriveOptions): Promise<RunResult> =>
        project.approve(stored?.runId ?? run, step, decision, { ...options, url: flags.url })
      await drive(terminal, project, flags, approve, before)
    })
}

async function runIdOf({ records }: Project, name: string, { url }: DriveFlags): Promise<string> {
  return url === undefined ? (await records.find(name)).runId : name
}

/** What is wrong in the project, but for what the run itself will fail with. */
function besideRun(project: Project, id: string): Diagnostic[] {
  const { catalog, diagnostics } = project
  if (catalog.whyBroken(id)) return []
  const own = catalog.pipeline(id) || catalog.agent(id) ? project.plan(id).diagnostics : []
  return diagnostics.filter(
    ({ file, message }) => !own.some((found) => found.file === file && found.message === message),
  )
}
