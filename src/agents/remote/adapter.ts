import {
  diagnosticsOf,
  errorDiagnostic,
  infoDiagnostic,
  SlotwiseError,
  suggestFrom,
  warningDiagnostic,
} from '../../base/index.js'
import type { AgentConfig, RunContext } from '../../define/index.js'
import { Acceptor, agentsOf, type Catalog } from '../../pipeline/index.js'
import { type Adapter, type ConfigDiagnostic, failure, type Host } from '../common/adapter.js'
import { deliver, outgoingOf } from '../common/exchange.js'
import { Variables } from '../common/variables.js'
import type { AgentDescription } from '../wire/index.js'
import { type Change, changesBetween, slotChanges } from './changes.js'
import { LOCK_FILE } from './lock.js'
import { adopt, type Pinned } from './pinned.js'
import { type Access, type Remote, type RemoteView, UNCHECKED_TAG } from './remote.js'

const VIEW_LIFE_MS = 60_000

/** An agent on another server. Before it is called, what the server offers is compared with what was pinned. */
export class RemoteAdapter implements Adapter {
  #last: { runId: string; at: number; view: RemoteView } | undefined

  constructor(
    private readonly config: AgentConfig,
    readonly remote: Remote,
    private readonly host: Host,
  ) {}

  identity(): string {
    return new Variables(this.host.root).checksumOf([
      this.remote.settings,
      this.remote.verify?.(this.host.root),
      this.host.pin,
    ])
  }

  check(): ConfigDiagnostic[] {
    return [...this.#checkSlots(), ...this.#checkServer()]
  }

  #checkServer(): ConfigDiagnostic[] {
    try {
      this.remote.verify?.(this.host.root)
      return []
    } catch (thrown) {
      return diagnosticsOf(thrown, 'remote/no-server').map((found) => ({
        ...found,
        severity: 'warning',
        at: ['mcp', 'server'],
      }))
    }
  }

  #checkSlots(): ConfigDiagnostic[] {
    const { id, inputs = [], outputs = [] } = this.config
    const { pin: description, catalog } = this.host
    if (!description && inputs.length + outputs.length === 0) {
      const message = `${id} has no slots: it declares none, and is not pinned in ${LOCK_FILE}.`
      return [{ ...errorDiagnostic('remote/unpinned', message, { hint: updateHint(id) }), at: ['kind'] }]
    }
    if (!description) {
      const message = `${id} is not pinned in ${LOCK_FILE}, so only the names of its slots are compared with its server's.`
      return [{ ...warningDiagnostic('remote/unpinned', message, { hint: updateHint(id) }), at: ['kind'] }]
    }
    const slots = adopt(id, description, catalog)
    const findings: ConfigDiagnostic[] = []
    if (description.tags?.includes(UNCHECKED_TAG)) {
      const message = `The card of ${id} gives no schemas, so the data that goes into it and comes out of it is unchecked.`
      findings.push({ ...infoDiagnostic('remote/unchecked', message), at: ['kind'] })
    }
    for (const [side, declared] of [
      ['inputs', inputs],
      ['outputs', outputs],
    ] as const) {
      const names = slots[side].map(({ name }) => name)
      for (const { name } of declared.filter((slot) => !names.includes(slot.name))) {
        const message = `${this.remote.address} has no "${name}" among its ${side}.`
        findings.push({
          ...errorDiagnostic('remote/unknown-slot', message, { hint: suggestFrom(name, names, side) }),
          at: [side],
        })
      }
    }
    return [...findings, ...this.#misfits(slots)]
  }

  async execute(context: RunContext): Promise<void> {
    const { config, remote } = this
    const { catalog, root } = this.host
    const access = { variables: new Variables(root, context), root, signal: context.signal }
    const view = await this.#lookUp(access, context)
    const sent = await outgoingOf(config, context)
    const result = await view.call(sent, access, context)
    const { version } = view.description
    const details = { remote: remote.address, ...(version && { remoteVersion: version }) }
    await deliver(result, context, { config, catalog, sent, details, onUndeclared: 'warn' })
  }

  /** The items of one `each` share a look. */
  async #lookUp(access: Access, context: RunContext): Promise<RemoteView> {
    const { runId, attempt } = context
    const last = this.#last
    if (last?.runId === runId && attempt === 1 && Date.now() - last.at < VIEW_LIFE_MS) return last.view
    const view = await this.remote.look(access).catch((thrown: unknown) => {
      const isGone = thrown instanceof SlotwiseError && thrown.code === 'remote/gone'
      throw isGone
        ? this.#broken([{ breaking: true, message: thrown.message.replace(/\.$/, '') }], thrown.hint)
        : thrown
    })
    const changes = this.#changesTo(view.description)
    if (changes.some(({ breaking }) => breaking)) throw this.#broken(changes)
    if (changes.length > 0) {
      const list = changes.map(({ message }) => message).join('; ')
      context.warn(
        `${this.config.id} has changed since it was pinned, and still fits: ${list}. ${updateHint(this.config.id)}`,
      )
    }
    this.#last = { runId, at: Date.now(), view }
    return view
  }

  #changesTo(present: AgentDescription): Change[] {
    if (this.host.pin) return changesBetween(this.host.pin, present)
    const inputs = present.inputs.filter(({ name }) => !this.remote.fixed?.includes(name))
    // Without a pin, whether a slot is required is the author's word, and is enforced by the run.
    const needed = slotChanges(this.config, { ...present, inputs })
    return needed.filter(({ breaking, message }) => breaking && !message.endsWith('optional'))
  }

  #broken(changes: readonly Change[], hint?: string): Error {
    const { id } = this.config
    const faults = changes.filter(({ breaking }) => breaking)
    const affected = pipelinesUsing(id, this.host.catalog)
    const message = [
      `${id} was not called, because it has changed: ${faults.map((fault) => fault.message).join('; ')}.`,
      ...(affected.length > 0 ? [`Pipelines affected: ${affected.join(', ')}.`] : []),
    ].join(' ')
    return failure('remote/breaking-change', message, {
      retryable: false,
      hint: hint ?? `${updateHint(id)} "slotwise check" then shows each wire to mend.`,
      counterexample: faults[0]?.counterexample,
    })
  }

  /** Inputs that the config gives types of its own, which the remote side would refuse. */
  #misfits(pinned: Pinned): ConfigDiagnostic[] {
    const { catalog } = this.host
    const known = (types: readonly string[]): boolean =>
      types.every((type) => !type.includes('[]') && catalog.types.has(type))
    return (this.config.inputs ?? []).flatMap(({ name, types }) => {
      const theirs = pinned.inputs.find((slot) => slot.name === name)?.types
      if (!theirs || theirs.join() === types.join() || !known(types)) return []
      const acceptor = new Acceptor(
        theirs.map((type) => catalog.resolveType(type)),
        catalog.converter,
      )
      return types.flatMap((type) => {
        const { status, reason, counterexample } = acceptor.fit(catalog.resolveType(type))
        const message = `${type} does not fit the input "${name}" of ${this.remote.address}: ${reason}`
        return status === 'broken'
          ? [{ ...errorDiagnostic('remote/misfit', message, { counterexample }), at: ['inputs'] }]
          : []
      })
    })
  }
}

const updateHint = (id: string): string => `Run "slotwise agent import --update ${id}" to pin it as it is now.`

/** The pipelines that run an agent, themselves or through a pipeline inside them. */
export function pipelinesUsing(agentId: string, catalog: Catalog): string[] {
  const reached = new Set([agentId])
  const users = new Set<string>()
  for (const used of reached) {
    for (const id of catalog.pipelineIds()) {
      if (
        !Object.values(catalog.pipeline(id)?.data.steps ?? {})
          .flatMap(agentsOf)
          .includes(used)
      )
        continue
      users.add(id)
      reached.add(id)
    }
  }
  return [...users].sort()
}
