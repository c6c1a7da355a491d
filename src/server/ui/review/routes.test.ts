import { appendFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { served, servedAt } from '../served.fixture.js'
import { DESK, letter, note, SALES } from './desk.fixture.mjs'

const letters = (length) => Array.from({ length }, (_, n) => note(`${n}.txt`, letter(n)))
const send = (server, path, body, headers = {}) =>
  fetch(server.url + path, {
    method: 'POST',
    body: JSON.stringify(body),
    headers: { 'content-type': 'application/json', ...headers },
  })
const itemPath = ({ runId, step }) => `/ui/reviews/item?${new URLSearchParams({ runId, step })}`

test('of two answers at once, one counts and the other is refused', async () => {
  const { server, project, get } = await served(DESK)
  const { runId } = await project.run('strict', { documents: letters(3) })
  const key = { runId, step: 'read[1]' }
  const { version } = await get(itemPath(key))
  const answer = (by, more) =>
    send(server, '/ui/reviews/answer', { ...key, version, tab: by, by, approved: true, ...more })
  expect((await answer('Late', { version: 'of other values' })).status).toBe(409)
  const replies = await Promise.all([answer('A'), answer('B')])
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 409])
  const winner = replies[0].ok ? 'A' : 'B'
  const standing = await (await send(server, '/ui/reviews/visit', { ...key, tab: 'C' })).json()
  // The winner has been given read[2].
  expect(standing).toMatchObject({ verdict: { approved: true, by: winner }, total: 2, next: [{ step: 'read[0]' }] })

  await send(server, '/ui/reviews/leave', { runId, step: 'read[2]', tab: winner })
  expect((await get('/ui/reviews')).entries.map(({ takenBy }) => takenBy)).toEqual([undefined, undefined])
})

test('the queue follows other processes, and passes over a run that cannot be read', async () => {
  const { root, project, get } = await served(DESK, { onDiagnostic() {} })
  const titles = async () => (await get('/ui/reviews')).entries.map(({ title }) => title)
  const poll = () => expect.poll(titles, { timeout: 30_000 })
  const [first, second] = [
    await project.run('strict', { documents: letters(2) }),
    await project.run('pay', { document: letters(1)[0] }),
  ]
  await poll().toEqual(['0.txt', '1.txt', 'pay'])
  await project.approve(first.runId, 'read[0]')
  appendFileSync(join(root, '.slotwise/runs', second.runId, 'journal.jsonl'), '{"sum":"cut sh')
  await poll().toEqual(['1.txt', 'pay'])
  await project.cancel(first.runId)
  await poll().toEqual(['pay'])
})

test('after the first, an answer over HTTP reads only what was added to the journal', async () => {
  const { server, project, get } = await served(DESK)
  const { runId } = await project.run('strict', { documents: letters(6) })
  const answer = (index, more, headers) =>
    send(server, `/v1/runs/${runId}/approvals`, { step: `read[${index}]`, approved: true, ...more }, headers)
  await answer(0)
  const reads = vi.spyOn(project.archive.store, 'get')
  expect(await (await answer(1, {}, { prefer: 'return=minimal' })).json()).toEqual({
    runId,
    pipeline: 'strict',
    status: 'waiting',
    startedAt: expect.any(String),
    stoppedAt: expect.any(String),
  })
  expect((await answer(2, { values: { invoice: { total: 'many' } } })).status).toBe(422)
  expect((await (await answer(2)).json()).waiting.map(({ step }) => step)).toEqual(['read[3]', 'read[4]', 'read[5]'])
  expect((await get('/ui/reviews')).total).toBe(3)
  const journalReads = reads.mock.calls.filter(([key]) => key.endsWith('journal.jsonl'))
  expect(journalReads.length).toBeGreaterThan(0)
  expect(journalReads.filter(([, bytes]) => bytes === undefined)).toEqual([])

  await project.approve(runId, 'read[3]')
  await answer(4)
  expect(await (await answer(5)).json()).toMatchObject({
    status: 'completed',
    steps: { read: { items: { completed: 6 } } },
  })
  expect((await project.archive.verify(runId)).ok).toBe(true)
})

test('a long run is replayed ahead of its first answer, with nothing recorded', async () => {
  const { server, project, get } = await served(SALES)
  const { runId } = await project.run('takings', { texts: Array.from({ length: 100 }, (_, n) => `Kiosk\ntotal ${n}`) })
  const key = { runId, step: 'read[7]' }
  const { version } = await get(itemPath(key))
  const journal = () => project.archive.store.stat(`runs/${runId}/journal.jsonl`)
  const before = await journal()
  await send(server, '/ui/reviews/prepare', { runId })
  expect(await journal()).toEqual(before)
  const reads = vi.spyOn(project.archive.store, 'get')
  expect(
    await (await send(server, '/ui/reviews/answer', { ...key, version, tab: 'A', approved: true })).json(),
  ).toMatchObject({ total: 99 })
  expect(reads.mock.calls.filter(([name, bytes]) => name.endsWith('journal.jsonl') && bytes === undefined)).toEqual([])
  await expect.poll(async () => (await project.archive.inspect(runId)).status).toBe('waiting')
  expect((await project.archive.inspect(runId)).waiting).toHaveLength(99)
})

test('nothing of a hidden pipeline is shown, and nothing at all without the token', async () => {
  const { root, project, get } = await served({ ...DESK, ...SALES })
  const { runId } = await project.run('strict', { documents: letters(1) })
  await project.run('pay', { document: letters(1)[0] })
  const { evalRunId, worst } = await project.evaluate('sales')
  const key = { runId, step: 'read[0]' }
  const { version, documents } = await get(itemPath(key))
  const paths = [
    itemPath(key),
    `/ui/reviews?run=${runId}`,
    `/ui/reviews/outcomes/${runId}`,
    `/ui/evidence?run=${runId}&value=read[0].invoice`,
    `/ui/evals/runs/${evalRunId}`,
    ...[documents[0].query, `evalRun=${evalRunId}&case=${worst[0].id}`].flatMap((query) =>
      ['', '/page', '/readings'].map((route) => `/ui/documents${route}?${query}&page=0&words=1&as=number`),
    ),
  ]
  const posts = ['visit', 'prepare', 'answer'].map((name) => `/ui/reviews/${name}`)
  const statusesAt = async (server, headers, more = []) => [
    ...new Set([
      ...(await Promise.all(
        [...paths, ...more].map(async (path) => (await fetch(server.url + path, { headers })).status),
      )),
      ...(await Promise.all(
        posts.map(
          async (path) => (await send(server, path, { ...key, version, tab: 'A', approved: true }, headers)).status,
        ),
      )),
    ]),
  ]
  const picture = `/ui/documents/picture?${documents[0].query}&page=0`

  const narrowed = await servedAt(root, { expose: ['pay'] })
  expect(await statusesAt(narrowed.server, {}, [picture])).toEqual([404])
  expect(await narrowed.get('/ui/reviews')).toMatchObject({ total: 1, pipelines: [{ id: 'pay' }] })
  expect([await narrowed.get('/ui/evals'), await narrowed.get('/ui/evals/gates')]).toEqual([[], []])

  const token = 'a-token-that-is-long-enough'
  const { server } = await servedAt(root, { token })
  expect(await statusesAt(server, {}, [picture, '/ui/reviews', '/ui/evals', '/ui/evals/gates'])).toEqual([401])
  expect(await statusesAt(server, { authorization: `Bearer ${token}` })).toEqual([200])
})
