import { setTimeout as sleep } from 'node:timers/promises'
import { type Command, Option } from 'commander'
import { counted, type Diagnostic, hasErrors, SlotwiseError } from '../../base/index.js'
import type { BuildOptions, CapabilityIndex } from '../../discovery/index.js'
import { collect } from '../flags.js'
import { loadProject } from '../load.js'
import { printable } from '../render.js'
import type { Terminal } from '../terminal.js'
import { agentCommand } from './agent.js'
import { progressOn, renderCapabilities, renderMatch } from './discovery/describe.js'
import { toNumber } from './discovery/flags.js'

/** How long a search waits for new passages to be embedded, before it answers with what there is. */
const PATIENCE_MS = 5000

interface SourceFlags {
  source?: string[]
}

interface DiscoverFlags extends SourceFlags {
  domain?: string
  operation?: string
  takes?: string
  gives?: string
  minQuality?: number
  top?: number
}

interface IndexFlags extends SourceFlags {
  force?: boolean
  strict?: boolean
  embeddings?: 'none' | 'local' | 'openai'
  model?: string
  baseUrl?: string
}

const sourceOption = (): Option =>
  new Option('--source <path>', 'read this file or folder in place of the configured sources; may repeat').argParser(
    collect,
  )

export function registerDiscovery(program: Command, terminal: Terminal): void {
  const agent = agentCommand(program)
  const open = async (options: BuildOptions): Promise<CapabilityIndex> => {
    const [project, { CapabilityIndex }] = await Promise.all([loadProject(), import('../../discovery/index.js')])
    const onProgress = progressOn(terminal)
    return CapabilityIndex.build({ project, refresh_strategy: 'on_startup', background: true, onProgress, ...options })
  }
  const openToSearch = async (sources?: string[]): Promise<CapabilityIndex> => {
    const index = await open({ sources })
    await Promise.race([index.ready(), sleep(PATIENCE_MS)])
    index.close()
    const faults = index.diagnostics.filter(({ severity }) => severity !== 'info')
    if (faults.length > 3) terminal.note(`${faults.length} warnings while indexing: "slotwise agent index" lists them.`)
    else terminal.report(faults)
    return index
  }

  agent
    .command('discover')
    .description('find agents by what they do, and by the types that they take and give')
    .argument('[query...]', 'what needs doing, in plain words')
    .option('--domain <domain>', 'only agents of this domain')
    .option('--operation <operation>', 'only agents that do this')
    .option('--takes <type>', 'only agents that this type fits')
    .option('--gives <type>', 'only agents whose output fits this type')
    .option('--min-quality <score>', 'only agents whose quality is at least this, from 0 to 1', toNumber)
    .option('--top <count>', 'how many to list (default: 5)', toNumber)
    .addOption(sourceOption())
    .action(async (words: string[], { source, domain, operation, takes, gives, minQuality, top }: DiscoverFlags) => {
      const index = await openToSearch(source)
      const result = await index.discover({
        query: words.join(' ').trim() || undefined,
        domain,
        operation,
        input_type: takes,
        output_type: gives,
        min_quality: minQuality,
        top_k: top,
      })
      const { results, total_matches, embedding_model, diagnostics } = result
      terminal.report(diagnostics.filter((found) => !index.diagnostics.includes(found)))
      const how = result.query.query ? `, by words${embedding_model ? ` and ${embedding_model}` : ''}` : ''
      const summary = `${results.length} of ${total_matches} that match, among ${counted(index.agents.length, 'agent')}${how}.`
      terminal.result(result, () =>
        results.length === 0
          ? `no match among ${counted(index.agents.length, 'agent')}`
          : [...results.map((match, place) => renderMatch(match, place, terminal)), summary].join('\n\n'),
      )
    })

  agent
    .command('index')
    .description('bring the index of agents up to date, and list what is wrong with their files')
    .option('--force', 'reuse nothing that is stored')
    .option('--strict', 'treat a warning as an error')
    .addOption(
      new Option('--embeddings <kind>', 'search by meaning too, from now on').choices(['local', 'openai', 'none']),
    )
    .option('--model <model>', "with --embeddings: an endpoint's model, or a local one's hub name or folder")
    .option('--base-url <url>', 'with --embeddings openai: any OpenAI-compatible endpoint')
    .addOption(sourceOption())
    .action(async ({ source, force, strict, embeddings, model, baseUrl }: IndexFlags) => {
      if (!embeddings && (model ?? baseUrl))
        throw new SlotwiseError('usage/arguments', '--model and --base-url go with --embeddings.')
      const index = await open({ sources: source, force, embeddings, embedding_model: model, base_url: baseUrl })
      await index.ready()
      const isUnembedded = (index.embedding?.pending ?? 0) > 0
      if (embeddings && !isUnembedded) index.rememberEmbeddings()
      const configured = index.project?.workspace.config.discovery.embeddings
      if (embeddings && configured && configured !== embeddings)
        terminal.note(`slotwise.yaml sets embeddings to ${configured}, and other commands will follow that.`)

      const diagnostics = index.diagnostics.map(
        (found): Diagnostic => (strict && found.severity === 'warning' ? { ...found, severity: 'error' } : found),
      )
      const { changes, embedding, agents, locations } = index
      const ok = !isUnembedded && !hasErrors(diagnostics)
      const result = { ok, agents: agents.length, ...changes, embedding, index_path: locations?.index, diagnostics }
      const counts = Object.entries(changes).map(([what, count]) => `${count} ${what}`)
      const how = embedding && !isUnembedded ? `words and ${embedding.model}` : 'words alone'
      terminal.verdict(result, () => `${counted(agents.length, 'agent')} (${counts.join(', ')}), found by ${how}.`)
    })

  agent
    .command('capabilities')
    .description('show what the index knows of an agent')
    .argument('<name>', 'its name, or its id where names repeat')
    .addOption(sourceOption())
    .action(async (name: string, { source }: SourceFlags) => {
      const index = await open({ sources: source, embeddings: 'none' })
      const [first, ...namesakes] = await index.capabilities(name)
      terminal.result({ ...first, namesakes }, () =>
        [first ?? [], namesakes].flat().map(renderCapabilities).join('\n\n'),
      )
    })

  agent
    .command('feedback')
    .description('record how an agent served a request; one that it served well becomes its example')
    .argument('<name>', 'its name, or its id where names repeat')
    .argument('<request...>', 'what it was asked')
    .option('--failed', 'it did not serve it well')
    .addOption(sourceOption())
    .action(async (name: string, words: string[], { failed, source }: SourceFlags & { failed?: boolean }) => {
      const outcome = { agent: name, request: words.join(' '), success: !failed }
      await (await open({ sources: source, embeddings: 'none' })).recordOutcome(outcome)
      terminal.result(
        { ok: true, ...outcome },
        () => `Recorded a ${failed ? 'failure' : 'success'} for ${printable(name)}.`,
      )
    })
}
