// Generated projects. Each function writes one, of a given size, into a folder.
import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { stringify } from 'yaml'
import { seeded } from '../discovery/measure.mjs'

export const range = (count) => Array.from({ length: count }, (_, n) => n)

export function put(root, name, content) {
  mkdirSync(dirname(join(root, name)), { recursive: true })
  const format = name.endsWith('.json') ? JSON.stringify : stringify
  writeFileSync(join(root, name), typeof content === 'string' ? content : format(content))
}

const NOUNS = 'parcel pallet route depot driver tariff customs invoice claim berth crane cargo ferry permit'.split(' ')
const VERBS = 'weighs labels audits prices schedules tracks splits insures inspects reroutes archives'.split(' ')
const FIELDS = [
  'z.string().max(200)',
  'z.int().min(0)',
  'z.boolean()',
  "z.enum(['air', 'sea', 'road'])",
  'z.array(z.object({ code: z.string(), amount: z.number() }))',
]

function putSettings(root) {
  put(root, 'package.json', { type: 'module' })
  put(root, 'tsconfig.json', { compilerOptions: { strict: true, module: 'nodenext' } })
}

/** TypeScript agents in families of ten, with two types and a pipeline for each family. A third have folders. */
export function writeCatalog(root, count) {
  const random = seeded(26)
  const pick = (list) => list[random(list.length)]
  putSettings(root)
  put(root, 'lib/next.ts', 'export const next = (count: number, step: number): number => count + step\n')
  for (const family of range(count / 10)) {
    const fields = range(2 + random(6)).map((n) => `${pick(NOUNS)}${n}: ${pick(FIELDS)}.optional(),`)
    put(
      root,
      `types/family${family}.ts`,
      `import { defineType, z } from 'slotwise'

      const record = z.object({ count: z.number(), key${family}: z.string(), ${fields.join('\n')} })
      export const Open = defineType({ id: 'port/open${family}', schema: record })
      export const Done = defineType({ id: 'port/done${family}', schema: record.extend({ done: z.literal(true) }) })`,
    )
    const steps = {}
    for (const place of range(10)) {
      const id = `agent${family * 10 + place}`
      const [file, up] = random(3) === 0 ? [`agents/${id}/agent.ts`, '../..'] : [`agents/${id}.ts`, '..']
      put(
        root,
        file,
        `import { defineAgent } from 'slotwise'
        import { next } from '${up}/lib/next.js'
        import { Done, Open } from '${up}/types/family${family}.js'

        export default defineAgent({
          id: '${id}',
          description: 'It ${pick(VERBS)} each ${pick(NOUNS)} and ${pick(VERBS)} its ${pick(NOUNS)}',
          inputs: { record: Open },
          outputs: { record: Done },
          run: ({ record }) => ({ record: { ...record, count: next(record.count, 1), done: true as const } }),
        })`,
      )
      steps[`s${place}`] = { agent: id, in: { record: place ? `s${place - 1}.record` : 'inputs.record' } }
    }
    const pipeline = { inputs: { record: `port/open${family}` }, steps, outputs: { record: 's9.record' } }
    put(root, `pipelines/family${family}.yaml`, pipeline)
  }
}

function putStamper(root) {
  putSettings(root)
  put(
    root,
    'agents/stamp.ts',
    `import { defineAgent, defineType, z } from 'slotwise'
    const Parcel = defineType({ id: 'port/parcel', schema: z.object({ label: z.string(), count: z.int() }) })
    export default defineAgent({
      id: 'stamp',
      inputs: { parcel: Parcel },
      outputs: { parcel: Parcel },
      run: ({ parcel }) => ({ parcel: { ...parcel, count: parcel.count + 1 } }),
    })`,
  )
}

export function writeChain(root, length) {
  putStamper(root)
  const wire = (n) => (n ? `s${n - 1}.parcel` : 'inputs.parcel')
  const steps = Object.fromEntries(range(length).map((n) => [`s${n}`, { agent: 'stamp', in: { parcel: wire(n) } }]))
  put(root, 'pipelines/chain.yaml', { inputs: { parcel: 'port/parcel' }, steps, outputs: { parcel: wire(length) } })
}

export function writeMap(root) {
  putStamper(root)
  const steps = { all: { agent: 'stamp', each: 'inputs.parcels', in: { parcel: 'item' } } }
  put(root, 'pipelines/map.yaml', { inputs: { parcels: 'port/parcel[]' }, steps, outputs: { parcels: 'all.parcel' } })
}

/** One step for each member of a tagged union, whose agent takes only that member. */
export function writeRouter(root, count) {
  putSettings(root)
  put(
    root,
    'agents/handlers.ts',
    `import { defineAgent, defineType, PlainText, z } from 'slotwise'
    const members = Array.from({ length: ${count} }, (_, n) => z.object({ kind: z.literal('k' + n), ['field' + n]: z.int() }))
    const Event = defineType({ id: 'port/event', schema: z.discriminatedUnion('kind', members) })
    export const receive = defineAgent({ id: 'receive', inputs: { event: Event }, outputs: { event: Event }, run: (all) => all })
    const handler = (n: number) => defineAgent({
      id: 'handle' + n,
      inputs: { event: defineType({ id: 'port/event' + n, schema: members[n] }) },
      outputs: { reply: PlainText },
      run: () => ({ reply: 'Handled' }),
    })
    ${range(count)
      .map((n) => `export const handle${n} = handler(${n})`)
      .join('\n')}`,
  )
  const branch = (n) => ({
    agent: `handle${n}`,
    when: { ref: 'inputs.event.kind', op: 'eq', value: `k${n}` },
    in: { event: 'inputs.event' },
  })
  put(root, 'pipelines/router.yaml', {
    inputs: { event: 'port/event' },
    steps: Object.fromEntries(range(count).map((n) => [`s${n}`, branch(n)])),
    outputs: { reply: { firstOf: range(count).map((n) => `s${n}.reply`) } },
  })
}
