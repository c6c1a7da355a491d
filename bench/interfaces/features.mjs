// What is timed. A subject is an input at three sizes, with the features that work on it, each by interface.
import { ok } from 'node:assert/strict'
import { join } from 'node:path'
import { agentfileStatus } from '../../dist/agentfile.js'
import { checkRegistry, compareFiles, loadRegistry } from '../../dist/contracts.js'
import { CapabilityIndex, planPipeline } from '../../dist/discovery.js'
import { openBoard, summarize } from '../../dist/gnap.js'
import { loadProject } from '../../dist/index.js'
import { Clients } from './clients.mjs'
import { evals, inbox } from './extraction.mjs'
import { put, range, writeCatalog, writeChain, writeMap, writeRouter } from './projects.mjs'
import { apiOf, writeBoard, writeRegistry, writeScopes } from './repositories.mjs'

const QUERY = 'inspect the cargo on a ferry'
const PLAN = { from: ['port/open0'], to: 'port/done0' }
const RECORD = { count: 0, key0: 'a' }
const PARCEL = { label: 'Seeds', count: 0 }

const isProved = ({ ok, summary }) => ok && summary.proved > 0 && summary.checked === 0
const hasPlan = ({ plans }) => plans.length > 0
const isCompleted = ({ status }) => status === 'completed'
const hasNodes = (lineage) => JSON.stringify(lineage).includes('stamp')
const breaks = ({ diagnostics }) => diagnostics.filter(({ severity }) => severity === 'error').length

const checking = {
  library: async ({ root }) => ok(isProved(await (await loadProject(root)).check())),
  command: (c) => c.command(['check'], isProved),
  http: (c) => c.request('/v1/check', isProved),
}

const catalog = {
  unit: 'agents',
  counts: [10, 200, 2000],
  prepare(root, count) {
    writeCatalog(root, count)
    return new Clients(root, { count })
  },
  features: {
    'load and check': { library: checking.library, command: checking.command },
    'check a loaded project': {
      http: checking.http,
      page: (c) => c.request('/ui/project', ({ pipelines }) => pipelines.length === c.count / 10),
    },
    'run one agent': {
      library: async ({ project }) => ok(isCompleted(await project.run('agent1', { record: RECORD }))),
      command: (c) => c.command(['run', 'agent1', '--set', `record=${JSON.stringify(RECORD)}`], isCompleted),
      http: (c) =>
        c.request('/v1/agents/agent1/invoke', ({ outputs }) => outputs.record.done, { inputs: { record: RECORD } }),
      mcp: (c) => c.tool('agent1', { record: RECORD }, ({ record }) => record.done),
    },
    'list agents': {
      http: (c) => c.request('/v1/agents', (answer) => JSON.stringify(answer).includes('agent1')),
      mcp: (c) => c.mcp('tools/list', {}, ({ tools }) => tools.length >= 10),
      page: (c) => c.request('/ui/agents', ({ total }) => total >= c.count),
    },
    'describe the API': { http: (c) => c.request('/openapi.json', ({ paths }) => Object.keys(paths).length > c.count) },
    'show a type': { page: (c) => c.request('/ui/types/port/open0', ({ consumers }) => consumers.length >= 10) },
    search: {
      async library(c) {
        c.index ??= await CapabilityIndex.build({ project: c.project, cache_ttl_seconds: 0 })
        ok((await c.index.discover({ query: QUERY })).results.length > 0)
      },
      command: (c) => c.command(['agent', 'discover', QUERY], ({ results }) => results.length > 0),
      mcp: (c) =>
        c.tool('search_agents', { query: QUERY }, (found) => /agent\d/.test(JSON.stringify(found)), '/mcp/search'),
      page: (c) => c.request(`/ui/agents?q=${QUERY}`, ({ agents }) => agents.length > 0),
    },
    plan: {
      library: async ({ project }) => ok(hasPlan(await planPipeline(project, PLAN))),
      command: (c) => c.command(['plan', '--from', PLAN.from[0], '--to', PLAN.to], hasPlan),
      page: (c) => c.request(`/ui/plan?${new URLSearchParams(PLAN)}`, hasPlan),
    },
  },
}

const router = {
  unit: 'branches',
  counts: [5, 50, 500],
  prepare(root, count) {
    writeRouter(root, count)
    return new Clients(root)
  },
  features: { 'check a router': { library: checking.library, command: checking.command } },
}

/** The features of one pipeline and of one stored run of it. `isRight` judges its one output, `name`. */
function running(id, name, isRight) {
  const run = (on) => async (c) =>
    ok(isRight((await c.project.run(id, c.inputs, { on })).toJSON().outputs[name].content, c))
  const command = (on) => (c) => c.command(['run', id, '--on', on, '-i', `${name}=input.json`], isCompleted)
  return {
    [`run a ${id} in memory`]: {
      library: run('memory'),
      command: command('memory'),
      mcp: (c) => c.tool(id, c.inputs, (outputs) => isRight(outputs[name], c)),
    },
    [`run a ${id} stored`]: {
      library: run('filesystem'),
      command: command('filesystem'),
      http: (c) => c.request(`/v1/pipelines/${id}/runs`, isCompleted, { inputs: c.inputs }),
    },
    [`show a ${id}'s run`]: {
      library: async (c) => ok(isCompleted(await c.project.archive.inspect(c.runId))),
      command: (c) => c.command(['runs', c.runId], isCompleted),
      http: (c) => c.request(`/v1/runs/${c.runId}`, isCompleted),
      page: (c) => c.request(`/ui/timelines/${c.runId}`, (timeline) => Object.keys(timeline).length > 0),
    },
    [`lineage of a ${id}`]: {
      library: async (c) => ok((await c.project.archive.lineage(c.runId)).nodes.length > 0),
      command: (c) => c.command(['lineage', c.runId], hasNodes),
      http: (c) => c.request(`/v1/runs/${c.runId}/lineage`, hasNodes),
    },
  }
}

async function withRun(root, id, inputs, count) {
  put(root, 'input.json', Object.values(inputs)[0])
  const { runId } = await (await loadProject(root)).run(id, inputs)
  return new Clients(root, { inputs, runId, count })
}

const chain = {
  unit: 'steps',
  counts: [3, 100, 1000],
  prepare(root, count) {
    writeChain(root, count)
    return withRun(root, 'chain', { parcel: PARCEL }, count)
  },
  features: {
    ...running('chain', 'parcel', (parcel, { count }) => parcel.count === count),
    'show a pipeline': { page: (c) => c.request('/ui/pipelines/chain', ({ steps }) => steps === c.count) },
  },
}

const map = {
  unit: 'items',
  counts: [10, 1000, 10_000],
  prepare(root, count) {
    writeMap(root)
    return withRun(root, 'map', { parcels: range(count).map((n) => ({ label: `Parcel ${n}`, count: n })) }, count)
  },
  features: running('map', 'parcels', (parcels, { count }) => parcels.length === count),
}

const runs = {
  unit: 'runs',
  counts: [10, 500, 5000],
  async prepare(root, count) {
    writeChain(root, 2)
    const project = await loadProject(root)
    for (const n of range(count)) await project.run('chain', { parcel: { ...PARCEL, count: n } })
    return new Clients(root, { count })
  },
  features: {
    'list all runs': {
      library: async (c) => ok((await c.project.records.list()).length === c.count),
      command: (c) => c.command(['runs'], ({ runs }) => runs.length > 0),
    },
    'list ten runs': {
      library: async (c) => ok((await c.project.records.list(10)).length === 10),
      command: (c) => c.command(['runs', '--limit', '10'], ({ runs }) => runs.length === 10),
      http: (c) => c.request('/v1/runs?limit=10', (answer) => JSON.stringify(answer).includes('completed')),
    },
  },
}

const compat = {
  unit: 'operations',
  counts: [5, 200, 2000],
  prepare(root, count) {
    for (const name of ['old', 'new']) put(root, `${name}.json`, apiOf(count, name === 'new'))
    return new Clients(root)
  },
  features: {
    compat: {
      library: async ({ root }) => ok(breaks(await compareFiles(join(root, 'old.json'), join(root, 'new.json'))) === 1),
      command: (c) => c.command(['compat', 'old.json', 'new.json'], (found) => breaks(found) === 1),
    },
  },
}

const contracts = {
  unit: 'contracts',
  counts: [2, 20, 200],
  prepare(root, count) {
    writeRegistry(root, count)
    return new Clients(root, { isRight: (found) => breaks(found) === Math.ceil(count / 10) })
  },
  features: {
    'check contracts': {
      library: async (c) => ok(c.isRight(await checkRegistry(loadRegistry(c.root), { against: 'HEAD' }))),
      command: (c) => c.command(['contracts', 'check', '--against', 'HEAD'], c.isRight),
      page: (c) => c.request('/ui/contracts', (view) => JSON.stringify(view).includes('added'), { against: 'HEAD' }),
    },
  },
}

const board = {
  unit: 'tasks',
  counts: [10, 500, 5000],
  prepare(root, count) {
    writeBoard(root, count)
    return new Clients(root, { isRight: (answer) => JSON.stringify(answer).includes(`"P-${count}"`) })
  },
  features: {
    'show the board': {
      library: async (c) => ok(c.isRight(summarize(await (await openBoard(c.root)).read()))),
      command: (c) => c.command(['gnap', 'board'], c.isRight),
      page: (c) => c.request('/ui/board', c.isRight),
    },
  },
}

const agentfile = {
  unit: 'scopes',
  counts: [2, 50, 500],
  async prepare(folder, count) {
    const { root, library } = await writeScopes(folder, count)
    const isRight = ({ entries }) => entries.length >= count && entries.every(({ status }) => status === 'clean')
    return new Clients(root, { library, isRight })
  },
  features: {
    'Agentfile status': {
      library: async ({ root, library, isRight }) => ok(isRight(await agentfileStatus({ root, library }))),
      command: (c) => c.command(['agentfile', 'status', '--library', c.library], c.isRight),
    },
  },
}

export const SUBJECTS = [inbox, evals, catalog, router, chain, map, runs, compat, contracts, board, agentfile]
