// Generated inputs for the features that need no agents.
import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { updateAgentfile } from '../../dist/agentfile.js'
import { seeded } from '../discovery/measure.mjs'
import { put, range } from './projects.mjs'

const AT = '2026-03-12T09:00:00Z'
const LEAVES = [{ type: 'string', maxLength: 60 }, { type: 'integer', minimum: 0 }, { enum: ['air', 'sea', 'road'] }]

function commitAll(root) {
  const settings = ['user.name=bench', 'user.email=bench@example.com', 'gc.auto=0'].flatMap((each) => ['-c', each])
  for (const words of ['init -q', 'add -A', 'commit -qm All'])
    execFileSync('git', [...settings, ...words.split(' ')], { cwd: root })
}

/** In the newer version every operation takes a further field, and just the first one requires it. */
export function apiOf(operations, isNew, seed = 26) {
  const random = seeded(seed)
  const record = (depth) => {
    const member = () => (depth < 2 && random(4) === 0 ? record(depth + 1) : LEAVES[random(LEAVES.length)])
    return { type: 'object', properties: Object.fromEntries(range(2 + random(6)).map((n) => [`f${n}`, member()])) }
  }
  const content = (schema) => ({ 'application/json': { schema } })
  const paths = range(operations).map((n) => {
    const body = record(0)
    if (isNew) Object.assign(body, n === 0 && { required: ['added'] }).properties.added = LEAVES[0]
    const responses = { 200: { description: 'Done', content: content(record(0)) } }
    return [`/things${n}`, { post: { operationId: `make${n}`, requestBody: { content: content(body) }, responses } }]
  })
  return { openapi: '3.1.0', info: { title: 'Port', version: '1.0.0' }, paths: Object.fromEntries(paths) }
}

/** Contracts of ten operations, each with a consumer. Every tenth has a breaking change since the last commit. */
export function writeRegistry(root, count) {
  const contracts = range(count).map((n) => ({
    id: `api${n}`,
    spec: `specs/api${n}.json`,
    producer: `team${n}`,
    consumers: [{ name: `team${n + 1}`, uses: ['make0', 'make1'] }],
    status: 'shipped',
  }))
  put(root, 'contracts.yaml', { contracts })
  for (const n of range(count)) put(root, `specs/api${n}.json`, apiOf(10, false, n))
  commitAll(root)
  for (const n of range(count)) if (n % 10 === 0) put(root, `specs/api${n}.json`, apiOf(10, true, n))
}

export function writeBoard(root, count) {
  const random = seeded(26)
  const names = range(6).map((n) => `worker${n}`)
  put(root, '.gnap/version', '4\n')
  const agents = names.map((id) => ({ id, name: id, role: 'worker', type: 'ai', status: 'active' }))
  put(root, '.gnap/agents.json', { agents })
  for (const n of range(count)) {
    const [id, agent, state] = [`P-${n + 1}`, names[random(6)], ['backlog', 'ready', 'done'][random(3)]]
    const task = { id, title: `Load berth ${n}`, state, assigned_to: [agent], created_by: names[0], created_at: AT }
    put(root, `.gnap/tasks/${id}.json`, task)
    const run = { id: `${id}-1`, task: id, agent, state: 'completed', started_at: AT, cost_usd: 0.01 }
    if (state === 'done') put(root, `.gnap/runs/${id}-1.json`, run)
  }
  commitAll(root)
}

/** Scopes that each add one of eight fragments to the root's. Gives the options of a call. */
export async function writeScopes(folder, count) {
  const random = seeded(26)
  const [root, library] = [join(folder, 'project'), join(folder, 'library')]
  put(library, 'rulebook.md', '')
  for (const id of range(9).map((n) => `f${n}`)) {
    const capabilities = [{ type: 'project_memory', source: 'text.md', region: id }]
    put(library, `fragments/${id}/fragment.yaml`, { id, version: 1, capabilities })
    put(library, `fragments/${id}/text.md`, 'Weigh each pallet before it is loaded.\n'.repeat(5 + random(60)))
  }
  const scopes = range(count - 1).map((n) => {
    put(root, `services/s${n}/package.json`, {})
    const overrides = { fragments_add: [{ id: `f${1 + random(8)}`, version: 1 }] }
    return { path: `services/s${n}`, extends: '.', overrides }
  })
  const project = { name: 'port', scopes: [{ path: '.' }, ...scopes] }
  put(root, 'Agentfile', {
    version: 1,
    project,
    tools: ['claude-code', 'codex'],
    fragments: [{ id: 'f0', version: 1 }],
  })
  await updateAgentfile({ root, library, apply: true })
  return { root, library }
}
