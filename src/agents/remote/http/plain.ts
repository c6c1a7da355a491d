import { errorDiagnostic, isRecord, suggestFrom } from '../../../base/index.js'
import type { AgentConfig, RunContext } from '../../../define/index.js'
import { type Adapter, type ConfigDiagnostic, failure, type Host } from '../../common/adapter.js'
import { deliver, outgoingOf } from '../../common/exchange.js'
import { Variables } from '../../common/variables.js'
import type { HttpSettings } from '../settings.js'
import { type Answer, jsonIn, request, textIn } from './request.js'

/** An endpoint that knows nothing of Slotwise. It cannot be pinned, so the declared slots are its contract. */
export class PlainHttpAdapter implements Adapter {
  /** The slots that are a whole body, where the body is not an object keyed by slot name. */
  readonly #whole: { request?: string; response?: string }

  constructor(
    private readonly config: AgentConfig,
    private readonly settings: HttpSettings,
    private readonly host: Host,
  ) {
    this.#whole = typeof settings.plain === 'object' ? settings.plain : {}
  }

  identity(): string {
    return new Variables(this.host.root).checksumOf(this.settings)
  }

  check(): ConfigDiagnostic[] {
    return (['request', 'response'] as const).flatMap((key) => {
      const side = key === 'request' ? 'inputs' : 'outputs'
      const [named, names] = [this.#whole[key], (this.config[side] ?? []).map(({ name }) => name)]
      if (named === undefined || names.join() === named) return []
      const message = `"${named}" is the whole ${key} of ${this.config.id}, so it must be the only one of its ${side}.`
      const hint = names.includes(named) ? undefined : suggestFrom(named, names, side)
      return [{ ...errorDiagnostic('remote/unknown-slot', message, { hint }), at: ['http', 'plain', key] }]
    })
  }

  async execute(context: RunContext): Promise<void> {
    const { config, settings } = this
    const { catalog, root } = this.host
    const { signal, idempotencyKey } = context
    const [fault] = this.check()
    if (fault) throw failure(fault.code, fault.message, { retryable: false, hint: fault.hint })
    const sent = await outgoingOf(config, context)
    const value = this.#whole.request === undefined ? sent.inputs : (sent.inputs[this.#whole.request] ?? null)
    const params = isRecord(sent.params) ? sent.params : {}
    if (!isRecord(value) && Object.keys(params).length > 0)
      context.warn('The request is no object, so it has no params.')
    const body = isRecord(value) ? { ...params, ...value } : value
    const answer = await request(
      settings,
      { variables: new Variables(root, context), root, signal },
      { body, idempotencyKey },
    )
    const details = { remote: settings.url }
    await deliver({ outputs: this.#outputsIn(answer) }, context, {
      config,
      catalog,
      sent,
      details,
      onUndeclared: 'warn',
    })
  }

  #outputsIn(answer: Answer): Record<string, unknown> {
    const { url } = this.settings
    const [slot] = this.config.outputs ?? []
    if (!slot) return {}
    if (this.#whole.response === undefined) {
      const outputs = jsonIn(answer, url)
      if (isRecord(outputs)) return outputs
      throw failure('remote/protocol', `${url} did not answer with an object that is keyed by output name.`, {
        retryable: false,
        hint: `If the whole answer is one output, set "plain: { response: ${slot.name} }".`,
      })
    }
    const { kind } = this.host.catalog.resolveType(slot.type)
    if (kind === 'binary') return { [slot.name]: answer.bytes.toString('base64') }
    const isJson = kind === 'structured' || /[/+]json\b/.test(String(answer.response.headers['content-type']))
    return { [slot.name]: isJson ? jsonIn(answer, url) : textIn(answer, url) }
  }
}
