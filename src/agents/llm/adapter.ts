import {
  checksumOf,
  diagnosticsOf,
  errorDiagnostic,
  hasErrors,
  type JsonObject,
  type PathSegment,
  SlotwiseError,
} from '../../base/index.js'
import type { AgentConfig, RunContext } from '../../define/index.js'
import { loadResource } from '../../engine/index.js'
import type { Catalog } from '../../pipeline/index.js'
import { type Adapter, type ConfigDiagnostic, failure, type Host } from '../common/adapter.js'
import { readInputs } from '../common/exchange.js'
import { Variables } from '../common/variables.js'
import { AnswerFormat } from './answer.js'
import { checkFields, checkForm, checkTemplate } from './check.js'
import { converse } from './converse.js'
import type { Field } from './forms/index.js'
import { markFields, rubricOf, writeVerdict } from './judging.js'
import { openingMessages, type Prompt, paragraphs, promptOf } from './prompt.js'
import { chooseModel, type ModelChoice, needsBaseUrl } from './providers/choose.js'
import { ModelSession } from './session.js'
import type { LlmSettings, SdkModel } from './settings.js'
import { Toolbox } from './toolbox.js'
import type { Reply } from './turn.js'

/** What an LLM agent says to its model, for tools that show or export it. */
export interface PromptOutline {
  system: string
  /** The template, not filled in. */
  user: string
  tools: string[]
  /** The URIs of knowledge that is not text. */
  files: string[]
}

/** An agent that is a prompt and a model. */
export class LlmAdapter implements Adapter {
  readonly #formats = new Map<string, AnswerFormat>()
  private readonly toolHost: Host
  #toolbox: Toolbox | undefined

  constructor(
    private readonly config: AgentConfig,
    private readonly settings: LlmSettings,
    private readonly host: Host,
  ) {
    this.toolHost = { ...host, catalog: host.toolCatalog ?? host.catalog }
  }

  /** The same agent, asking another model. Its tools are those of `catalog`, where that has them all. */
  withModel(model: SdkModel, catalog: Catalog): LlmAdapter {
    const hasTools = this.settings.tools.every((id) => catalog.pipeline(id) ?? catalog.agent(id))
    const host = hasTools ? { ...this.host, toolCatalog: catalog } : this.host
    return new LlmAdapter(this.config, { ...this.settings, model, recordings: { mode: 'live' } }, host)
  }

  identity(): string {
    if (this.settings.tools.length > 0)
      throw new SlotwiseError('cache/unknown-code', 'What its tools give cannot be known beforehand.')
    const { model, recordings: _, limits: _limits, ...settings } = this.settings
    const name = typeof model === 'string' ? model : [model.provider, model.modelId]
    const variables = new Variables(this.host.root)
    return variables.checksumOf([
      name,
      settings,
      ['OPENAI_BASE_URL', 'ANTHROPIC_BASE_URL'].map((each) => variables.get(each)),
      // A deployment's name means something only within its resource.
      ...(String(name).startsWith('azure/') ? [variables.get('AZURE_RESOURCE_NAME')] : []),
    ])
  }

  get tools(): Adapter['tools'] {
    return { catalog: this.toolHost.catalog, ids: this.settings.tools }
  }

  outline(): PromptOutline {
    const { system, user, files } = this.#readPrompt()
    return { system, user, tools: this.settings.tools, files: files.map(({ uri }) => uri) }
  }

  check(): ConfigDiagnostic[] {
    return [
      ...this.checkAlone(),
      ...this.settings.tools.flatMap((id, index) =>
        attempt(['llm', 'tools', index], () => new Toolbox([id], this.toolHost) && []),
      ),
      ...attempt(['llm', 'model'], () => this.#checkModel()),
    ]
  }

  checkAlone(): ConfigDiagnostic[] {
    return attempt(['llm', 'prompt'], () => checkTemplate(this.#readPrompt(), this.config, this.host.catalog))
  }

  async execute(context: RunContext): Promise<void> {
    const { config, settings, host } = this
    const { criteria } = settings
    const session = new ModelSession(settings, context, host)
    const prompt = promptOf(config, settings, ({ uri }) => context.resource(uri))
    const [fault] = [...checkFields(this.#fields(), config.id), ...checkTemplate(prompt, config, host.catalog)]
    if (fault) throw failure(fault.code, fault.message, { retryable: false, hint: fault.hint })
    const format = this.#formatFor(session.model)
    const rubric = criteria && rubricOf(criteria)
    const promptChecksum = rubric ? checksumOf(prompt.checksum + rubric) : prompt.checksum
    const inputs = await readInputs(config, context)
    const scoreOf = settings.evidence
      ? await (await import('../extract/ground-outputs.js')).grounderOf(config, host, context)
      : undefined
    const accept = async (values: JsonObject, facts: JsonObject, reply: Reply): Promise<void> => {
      const details = { ...facts, promptChecksum }
      if (criteria) return writeVerdict(values, criteria, config, context, details)
      for (const [slot, value] of Object.entries(values))
        await context.writeOutput(slot, value, { ...scoreOf?.(slot, value, reply), provenance: { details } })
    }
    this.#toolbox ??= new Toolbox(settings.tools, this.toolHost)
    await converse({
      session,
      context,
      settings,
      format,
      accept,
      toolbox: this.#toolbox,
      system: paragraphs([prompt.system || (rubric ? undefined : config.description), rubric, format.instruction]),
      opening: await openingMessages(prompt, { config, inputs, context, model: session.model }),
    })
  }

  #readPrompt(): Prompt {
    return promptOf(this.config, this.settings, (each) => loadResource(each, this.host.directory))
  }

  #checkModel(): ConfigDiagnostic[] {
    const fields = this.#fields()
    const findings = checkFields(fields, this.config.id)
    if (hasErrors(findings)) return findings
    const model = chooseModel(this.settings, new Variables(this.host.root))
    if (model.provider === 'openai-compatible' && typeof this.settings.model === 'string' && !this.settings.baseUrl)
      findings.push({ ...errorDiagnostic('llm/model', needsBaseUrl(model.name)), at: ['llm', 'model'] })
    return [...findings, ...checkForm(this.#formatFor(model), fields, model)]
  }

  #fields(): Field[] {
    if (this.settings.criteria) return markFields(this.settings.criteria)
    return (this.config.outputs ?? []).map(({ name, type, required = true, description }) => ({
      name,
      required,
      description,
      types: [this.host.catalog.resolveType(type)],
    }))
  }

  #formatFor(model: ModelChoice): AnswerFormat {
    const format = this.#formats.get(model.schemaForm) ?? new AnswerFormat(this.#fields(), model)
    this.#formats.set(model.schemaForm, format)
    return format
  }
}

function attempt(at: PathSegment[], work: () => ConfigDiagnostic[]): ConfigDiagnostic[] {
  try {
    return work()
  } catch (thrown) {
    if (!(thrown instanceof SlotwiseError)) throw thrown
    // A missing type or file has a check of its own, and a variable need not be set until the run.
    if (/^(type|schema|input|secret)\//.test(thrown.code)) return []
    return diagnosticsOf(thrown, thrown.code).map((found) => ({ ...found, at }))
  }
}
