// The slips of somebody's first hour, each of which must be answered with its cause and its mend.
import { expect, test } from 'vitest'
import { scratch, writeFiles } from '../../test/support/scratch.js'
import { DOCUMENT_IDS } from '../define/index.js'
import { AnyDocument, check, definePipeline, grounder, listOf, loadProject } from '../index.js'
import { mockAgents, mockModel } from '../testing/index.js'
import { command } from './command.fixture.js'

const READER = 'kind: extract\noutputs: [{ name: bill, type: shop/bill }]'
const FILES = {
  'schemas/bill.json': '{ "type": "object", "properties": { "total": { "type": "number" } }, "required": ["total"] }',
  // A type's format is JSON unless set.
  'types/bill.type.yaml': 'id: shop/bill\nformat: { schemaUri: schemas/bill.json }',
  'agents/reader/agent.yaml': READER,
  'pipelines/inbox.yaml': `inputs: { documents: document/any[] }
steps: { read: { agent: reader, each: inputs.documents, in: { document: item } } }
outputs: { bills: read.bill }`,
  'inbox/a.txt': 'Total: 5',
  'inbox/b.html': '<p>Total: 6</p>',
  'inbox/c.csv': 'Item,Total\nPeas,7\n',
}

test('document/any stands for every readable type, in a pipeline, in an agent and in code', async () => {
  const dir = scratch({
    ...FILES,
    'agents/own/agent.yaml': 'kind: process\nprocess: { command: [cat] }\ninputs: [{ name: a, types: [document/any] }]',
  })
  const project = await loadProject(dir)
  expect(await project.check({ strict: true })).toMatchObject({ diagnostics: [], summary: { checked: 0, broken: 0 } })
  expect(project.catalog.agent('own').config.inputs[0].types).toEqual(AnyDocument.map(({ id }) => id))
  expect(DOCUMENT_IDS).toEqual(AnyDocument.map(({ id }) => id))
  const totalsOf = async (place) =>
    (await command(dir, ['run', 'inbox', '--input', place, '--json'])).json.outputs.bills.content
  expect(await totalsOf('inbox')).toEqual([{ total: 5 }, { total: 6 }, { total: 7 }])
  expect(await totalsOf('inbox/c.csv')).toEqual([{ total: 7 }])

  const ground = { agent: grounder, each: 'inputs.all', in: { data: { value: {} }, source: 'item' } }
  const pipeline = definePipeline({ id: 'p', inputs: { all: listOf(AnyDocument) }, steps: { ground } })
  expect(await check(pipeline)).toMatchObject({ diagnostics: [] })
})

test.each([
  ['agents/b/agent.yaml', `${READER}\nmodel: ollama/qwen3`, 'It belongs under "extract".'],
  ['agents/b/agent.yaml', 'kind: extract\noutputs: { bill: shop/bill }', 'outputs are a list, such as [{ name'],
  ['agents/b/agent.yaml', READER.replace('shop/bill', 'document/any'), 'is short for many types'],
  ['types/b.type.yaml', 'id: a/b\nschema: schemas/bill.json', 'It belongs under "format".'],
  ['types/b.type.yaml', 'id: a/b\nformat: { schema: schemas/bill.json }', 'is "schemaUri"'],
  ['types/b.type.yaml', 'id: a/b\nformat: { schemaUri: ../schemas/bill.json }', "starts at the project's folder"],
  ['pipelines/b.yaml', 'steps: [{ agent: reader }]', 'each step goes under a name'],
  ['pipelines/b.yaml', 'steps: { a: { agent: reader, when: a > 1 } }', 'a condition is data, such as { ref'],
])('%s with %j', async (name, content, advice) => {
  expect((await command(scratch({ ...FILES, [name]: content }), ['check'])).stdout).toContain(advice)
})

test.each([
  ['run reader', 'needs the input "document" (document/any)'],
  ['run reader --input inbox', 'declare it as document/any[]'],
  ['run reader inbox/a.txt', '--input <name>=<file>'],
  ['run reader --input document=Hello', 'use --set in place of --input'],
  ['run reader --set document=inbox/a.txt', 'use --input in place of --set'],
  ['run loose', 'Move it to <id>/agent.yaml.'],
])('slotwise %s', async (line, advice) => {
  const dir = scratch({ ...FILES, 'agents/loose.yaml': READER })
  expect((await command(dir, line.split(' '))).stderr).toContain(advice)
})

test('a field that is named as a wire would name it is spelt out for lineage', async () => {
  const dir = scratch(FILES)
  await command(dir, ['run', 'reader', '--input', 'inbox/a.txt'])
  expect((await command(dir, ['lineage', 'last', 'bill.total'])).stderr).toContain('write bill/total.')
})

test('a mock of the wrong shape is named', async () => {
  const dir = scratch(FILES)
  writeFiles(dir, { 'agents/asker/agent.yaml': READER.replace('extract', 'llm\nllm: { model: ollama/a, prompt: Hi }') })
  const project = await loadProject(dir)
  await expect(mockAgents(loadProject(dir), {})).rejects.toThrow('was given a promise')
  await expect(mockAgents(project, { reader: { bill: { total: 1 } } })).rejects.toThrow('neither a function nor')
  const { steps } = await (await mockAgents(project, { asker: mockModel({ total: 1 }) })).run('asker', {})
  expect(steps.asker.error.message).toContain('Write it as { json: … }')
})
