import { resolve } from 'node:path'
import { getOwn, portablePath } from '../../base/index.js'
import { baseTypeOf } from '../../define/index.js'
import type { Plan } from '../../pipeline/index.js'
import { agentsOf } from '../../pipeline/index.js'
import type { Project } from '../../project/index.js'
import type { Registry } from '../registry/index.js'

/** A type or an agent of the Slotwise project, seen as a contract. */
export interface ProjectContract {
  /** `type:<id>` or `agent:<id>`. */
  id: string
  kind: 'type' | 'agent'
  name: string
  file: string
  version?: string
  /** The agents that give a type. An agent is its own producer. */
  producers: string[]
  /** The agents and pipelines that take a type, or the pipelines that call an agent. */
  consumers: string[]
  /** The pipelines in which a hand-off of it does not fit, and the agents that are handed such a value. */
  broken: string[]
  /** All of the project's pipelines that have errors. */
  unrunnable: ReadonlySet<string>
}

/** Loading a project runs its modules, as every other command does. */
export async function projectOf({ hasProject, root }: Registry): Promise<Project | undefined> {
  return hasProject ? (await import('../../project/index.js')).loadProject(root) : undefined
}

export function projectContracts(project: Project | undefined, { directory, root }: Registry): ProjectContract[] {
  if (!project) return []
  const { workspace, catalog } = project
  const [givers, takers, callers] = [new Groups(), new Groups(), new Groups()]
  for (const { id, inputs = [], outputs = [] } of project.agents.list()) {
    for (const { type } of outputs) givers.add(baseTypeOf(type), id)
    for (const type of inputs.flatMap(({ types }) => types)) takers.add(baseTypeOf(type), id)
  }
  const [broken, unrunnable] = [new Groups(), new Set<string>()]
  for (const id of catalog.pipelineIds()) {
    const plan = project.plan(id)
    const { data, handOffs } = plan
    if (!plan.ok) unrunnable.add(id)
    for (const [contract, consumer] of breaksIn(plan)) broken.add(contract, consumer)
    for (const agent of Object.values(data.steps).flatMap(agentsOf)) callers.add(agent, id)
    for (const { to, fromType } of handOffs) if (to.startsWith('outputs.')) takers.add(baseTypeOf(fromType), id)
  }
  const fileOf = (file: string): string => portablePath(directory, resolve(root, file))
  const isOwn = ([, origin]: [string, { package?: string }]): boolean => origin.package === undefined
  return [
    ...[...workspace.typeOrigins].filter(isOwn).map(
      ([name, { file }]): ProjectContract => ({
        id: `type:${name}`,
        kind: 'type',
        name,
        file: fileOf(file),
        producers: givers.of(name),
        consumers: takers.of(name),
        broken: broken.of(`type:${name}`),
        unrunnable,
      }),
    ),
    ...[...workspace.agentOrigins].filter(isOwn).map(
      ([name, { file }]): ProjectContract => ({
        id: `agent:${name}`,
        kind: 'agent',
        name,
        file: fileOf(file),
        version: project.agents.get(name)?.version,
        producers: [name],
        consumers: callers.of(name),
        broken: broken.of(`agent:${name}`),
        unrunnable,
      }),
    ),
  ]
}

/** Each contract that a pipeline's errors are about, with a consumer that they break. */
function* breaksIn({ id, data, handOffs, diagnostics }: Plan): Generator<[contract: string, consumer: string]> {
  const typesIn = (text: string): string[] =>
    (text.match(/[\w.-]+(?:\/[\w.-]*\w)+/g) ?? []).map((type) => `type:${type}`)
  const agentAt = (end: string): string | undefined => getOwn(data.steps, end.split('.')[0] ?? '')?.agent
  for (const { from, to, fromType, toType, status, agent = agentAt(to) } of handOffs) {
    if (status !== 'broken') continue
    for (const type of typesIn(`${fromType} ${toType}`))
      for (const name of agent ? [id, agent] : [id]) yield [type, name]
    for (const end of [agentAt(from), agent]) if (end) yield [`agent:${end}`, id]
  }
  // A wire to a field that is gone makes no hand-off, and its error names the type.
  for (const { severity, message } of diagnostics)
    if (severity === 'error') for (const type of typesIn(message)) yield [type, id]
}

class Groups {
  readonly #members = new Map<string, Set<string>>()

  add(key: string, member: string): void {
    this.#members.set(key, (this.#members.get(key) ?? new Set<string>()).add(member))
  }

  of(key: string): string[] {
    return [...(this.#members.get(key) ?? [])]
  }
}
