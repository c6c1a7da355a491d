import { diagnosticsOf, fromPointer, type Json, type JsonObject, SlotwiseError, valueAt } from '../../base/index.js'
import type { AgentConfig, Evidence, RunContext, TypeSchema } from '../../define/index.js'
import type { Learned } from '../../evidence/index.js'
import { type Adapter, type ConfigDiagnostic, failure, type Host } from '../common/adapter.js'
import { Variables } from '../common/variables.js'
import type { SdkModel } from '../llm/settings.js'
import { type ReadDocument, readDocument } from './documents.js'
import { checksumOfExamples, type Example, examplesOf } from './examples.js'
import type { ExtractSettings } from './settings.js'

/** What was made of one document. */
export interface Extraction {
  record: Json
  evidence: Evidence
  confidence: number
  /** The share of the document that was read, where that is not all. */
  completeness?: number
  details: JsonObject
}

/** An agent that fills its one output from a document, and cites it. */
export class ExtractAdapter implements Adapter {
  #examples: Example[] | undefined
  #lessons: Promise<{ learned: Learned; skipped: string[] }> | undefined

  constructor(
    private readonly config: AgentConfig,
    private readonly settings: ExtractSettings,
    private readonly host: Host,
  ) {}

  /** The same agent, asking another model. */
  withModel(model: SdkModel): ExtractAdapter {
    return new ExtractAdapter(this.config, { ...this.settings, model, recordings: { mode: 'live' } }, this.host)
  }

  identity(): string {
    const { model, examples: _, recordings: _recordings, limits: _limits, ...settings } = this.settings
    const variables = new Variables(this.host.root)
    const name = typeof model === 'object' ? [model.provider, model.modelId] : model
    const servers = model
      ? ['OPENAI_BASE_URL', 'ANTHROPIC_BASE_URL', 'AZURE_RESOURCE_NAME'].map((each) => variables.get(each))
      : []
    return variables.checksumOf([name, settings, servers, checksumOfExamples(this.#readExamples())])
  }

  check(): ConfigDiagnostic[] {
    const attempt = (at: string[], work: () => unknown): ConfigDiagnostic[] => {
      try {
        work()
        return []
      } catch (thrown) {
        if (!(thrown instanceof SlotwiseError)) throw thrown
        // A missing type has a check of its own.
        return /^(type|schema)\//.test(thrown.code)
          ? []
          : diagnosticsOf(thrown, thrown.code).map((each) => ({ ...each, at }))
      }
    }
    const faults = attempt(['outputs'], () => this.#output())
    return faults.length > 0 ? faults : attempt(['extract', 'examples'], () => this.#readExamples())
  }

  async execute(context: RunContext): Promise<void> {
    const { name, schema } = this.#output()
    const document = await readDocument(context, 'document')
    const { model } = this.settings
    const { record, evidence, confidence, completeness, details } = model
      ? await (await import('./with-model.js')).extractWithModel({
          document,
          schema,
          context,
          host: this.host,
          description: this.config.description,
          settings: { ...this.settings, model },
          examples: this.#readExamples(),
        })
      : await this.#find(document, schema, context)
    await context.writeOutput(name, record, {
      evidence: keptBy(schema, record, evidence),
      quality: { confidence, completeness },
      metadata: { file: document.file },
      provenance: { details },
    })
  }

  async #find({ layout, file }: ReadDocument, { accepts }: TypeSchema, context: RunContext): Promise<Extraction> {
    const { find, Source } = await import('../../evidence/index.js')
    const { learnFrom } = await import('./learning.js')
    const examples = this.#readExamples()
    this.#lessons ??= learnFrom(examples, accepts, this.host, context).catch((thrown: unknown) => {
      this.#lessons = undefined
      throw thrown
    })
    const { learned, skipped } = await this.#lessons
    for (const reason of skipped.splice(0)) context.warn(`An example was left out: ${reason}`)
    const { record, lacking, ...finding } = find(new Source(layout, file), accepts, learned)
    if (record !== undefined && lacking.length === 0)
      return { record, ...finding, details: { examples: examples.length } }
    throw notFound(file, lacking)
  }

  #output(): { name: string; schema: TypeSchema } {
    const [output, another] = this.config.outputs ?? []
    const type = output && !another ? this.host.catalog.resolveType(output.type) : undefined
    if (output && type?.schema && type.kind === 'structured') return { name: output.name, schema: type.schema }
    throw new SlotwiseError('agent/invalid', `${this.config.id} must have one output, of a type with a schema.`)
  }

  /** What it learns from, and so must not be certified on. */
  exampleDocuments(): Example['document'][] {
    return this.#readExamples().map(({ document }) => document)
  }

  #readExamples(): Example[] {
    this.#examples ??= examplesOf(this.settings, this.host.directory, this.config.outputs?.[0]?.name ?? '')
    return this.#examples
  }
}

function notFound(file: string, pointers: readonly string[]): SlotwiseError {
  return failure(
    'extract/not-found',
    `Nothing in ${file} could be ${pointers.join(', ') || 'the value'}, which the type requires.`,
    {
      retryable: false,
      hint: 'Make such a field optional or nullable, or let the step escalate to another agent.',
    },
  )
}

/** A type's transforms may rename its fields, and evidence must not outlive the field that it is about. */
function keptBy(schema: TypeSchema, record: Json, evidence: Evidence): Evidence {
  const admission = schema.admit(record)
  if (!admission.ok) return evidence
  const isLeaf = (value: unknown): boolean => value !== undefined && typeof value !== 'object'
  return Object.fromEntries(
    Object.entries(evidence).filter(([pointer]) => isLeaf(valueAt(admission.value, fromPointer(pointer)))),
  )
}
