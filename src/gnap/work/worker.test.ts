import { existsSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { scratch, writeFiles } from '../../../test/support/scratch.js'
import { loadProject } from '../../project/index.js'
import { openBoard, validateBoard } from '../index.js'
import { BOARD, commit, git, json, message, repository, run, task, team, textOf } from '../team.fixture.js'
import { job, PROJECT } from './project.fixture.js'

const PATIENT = { timeout: 60_000, interval: 20 }
const verdicts = ({ attempts }) => attempts.map(({ task, verdict }) => `${task} ${verdict}`)

function setClock(now) {
  vi.setSystemTime(now)
  onTestFinished(() => void vi.useRealTimers())
}

async function solo(files) {
  const directory = repository({ ...PROJECT, ...files })
  const notices = []
  const board = await openBoard(directory, { as: 'ann', onNotice: (notice) => notices.push(notice.message) })
  const file = (path) => JSON.parse(textOf(directory, `.gnap/${path}`))
  const drain = (options) => board.work({ mode: 'drain', intervalMs: 10, ...options })
  return { directory, board, notices, file, drain }
}

/** A worker in a clone, held in the middle of its task until `release`. */
async function midTask(options = {}) {
  const barrier = join(scratch({ barrier: '' }), 'barrier')
  const hub = team({ ...PROJECT, ...job('T-1', `wait ${barrier}`, { assigned_to: ['ann', 'bob'] }) })
  const ann = await hub.member('ann')
  const onEvent = vi.fn()
  const report = ann.board.work({ mode: 'once', onEvent, ...options })
  await Promise.race([report, vi.waitUntil(() => onEvent.mock.calls.length > 0, PATIENT)])
  return { hub, ann, report, release: () => rmSync(barrier) }
}

describe('a heartbeat', () => {
  it('runs the most urgent task, and commits its outputs, provenance and cost', async () => {
    const { directory, board, file } = await solo({
      ...job('T-1', 'later'),
      ...job('T-2', 'now', { priority: 0 }),
      ...message('1'),
    })
    const events = []
    await board.work({ mode: 'once', markRead: true, onEvent: ({ type }) => events.push(type) })
    expect(events).toEqual(['message', 'claimed', 'ended'])
    expect([file('tasks/T-1.json').state, file('tasks/T-2.json').state]).toEqual(['ready', 'done'])
    const { artifacts, ...record } = file('runs/T-2-1.json')
    expect(record).toMatchObject({ state: 'completed', agent: 'ann', tokens: { input: 7, output: 3 }, cost_usd: 0.25 })
    expect(textOf(directory, artifacts[0])).toBe('NOW')
    expect(JSON.parse(textOf(directory, artifacts[1])).provenance.producer.agentId).toBe('shout')
    expect(file('messages/1.json').read_by).toEqual(['ann'])
    expect(git(directory, 'status', '--porcelain')).toBe('')
  })

  it("leaves alone what is not the worker's to do", async () => {
    const { board, drain, notices } = await solo({
      ...task('plain'),
      ...job('others', 'x', { assigned_to: ['bob'] }),
      ...job('flagged', 'x', { blocked: true }),
      ...job('by-hand', 'x', { state: 'in_progress' }),
      ...job('unsound', 'x', { reviewer: ['boss'] }),
      ...job('elsewhere', 'x', { assigned_to: ['ann', 'bob'], slotwise: { run: 'whisper' } }),
    })
    expect(verdicts(await drain())).toEqual([])
    expect(notices).toContain('elsewhere is passed over: this project has no pipeline or agent "whisper".')
    await board.assignTask('others', ['ann'])
    await board.setAgentStatus('ann', 'paused')
    expect(await drain()).toMatchObject({ status: 'paused', attempts: [] })
  })

  it('sends a task to its reviewer, and does it again when it is sent back', async () => {
    const { board, drain, file } = await solo(job('T-1', 'x', { reviewer: 'boss' }))
    await drain()
    expect(file('tasks/T-1.json').state).toBe('review')
    await board.moveTask('T-1', 'in_progress', 'Once more')
    expect((await drain()).attempts).toMatchObject([{ run: 'T-1-2', verdict: 'completed' }])
  })

  it('sends to review what a gate holds, and takes up a run that was approved since', async () => {
    const kinds = ['fail', 'review', 'skip']
    const jobs = kinds.map((kind) => job(kind, 'doubt', { slotwise: { run: `gate-${kind}` } }))
    const { directory, board, drain, file } = await solo(Object.assign({}, ...jobs))
    await drain()
    for (const kind of kinds)
      expect(file(`tasks/${kind}.json`)).toMatchObject({
        state: 'review',
        comments: [{ text: expect.stringContaining('0.2') }],
      })
    expect(file('artifacts/review-1/for-review.held.json')[0].content).toEqual({ loud: 'DOUBT' })

    const runId = file('runs/review-1.json').slotwise.run_id
    await (await loadProject(directory)).approve(runId, 'shout', { values: { loud: 'SURE' } })
    await board.moveTask('review', 'in_progress')
    await drain()
    expect(file('tasks/review.json').state).toBe('done')
    expect(textOf(directory, '.gnap/artifacts/review-2/loud.txt')).toBe('SURE')
  })

  it('tries a failing task again, then blocks it, and starts afresh once it is unblocked', async () => {
    const { directory, board, drain, file } = await solo(job('T-1', 'fail'))
    expect(verdicts(await drain({ maxAttempts: 2 }))).toEqual(['T-1 failed', 'T-1 failed'])
    expect(file('tasks/T-1.json')).toMatchObject({
      state: 'blocked',
      blocked_reason: expect.stringContaining('It broke.'),
    })
    expect(file('runs/T-1-2.json')).toMatchObject({ state: 'failed', cost_usd: 0.25 })
    await board.moveTask('T-1', 'ready')
    expect((await drain({ maxAttempts: 2 })).attempts).toHaveLength(2)
    expect((await validateBoard(directory, { history: true })).diagnostics).toEqual([])
  })

  it('outlasts a broken team file, and finds a pipeline that came with its task', async () => {
    const { directory, board, notices, file } = await solo(job('T-1', 'x'))
    const stop = new AbortController()
    const ended = []
    const onEvent = (event) => event.type === 'ended' && ended.push(`${event.task} ${event.verdict}`)
    const report = board.work({ intervalMs: 50, signal: stop.signal, onEvent })
    await vi.waitUntil(() => ended.length === 1, PATIENT)
    const pipeline = { id: 'late', inputs: { text: 'document/text' }, steps: {}, outputs: { same: 'inputs.text' } }
    commit(directory, { '.gnap/agents.json': '{' })
    await vi.waitUntil(() => notices.some((notice) => notice.includes('Not valid JSON')), PATIENT)
    commit(directory, {
      ...BOARD,
      'pipelines/late.yaml': json(pipeline),
      ...job('T-2', 'y', { slotwise: { run: 'late' } }),
    })
    await vi.waitUntil(() => ended.length === 2, PATIENT)
    stop.abort()
    await report
    expect([ended[1], file('tasks/T-2.json').state]).toEqual(['T-2 completed', 'done'])
  })

  it('reads only committed files, and runs only what the project offers', async () => {
    const outside = join(scratch({ 'secret.txt': 'hush' }), 'secret.txt')
    const paths = {
      up: '../secret.txt',
      absolute: outside,
      git: '.git/config',
      link: 'link.txt',
      ignored: 'secret.txt',
      glob: 'in/*',
    }
    const jobs = Object.entries(paths).map(([id, text]) => job(id, '', { slotwise: { inputs: { text } } }))
    const { directory, drain, file } = await solo(
      Object.assign(job('module', '', { slotwise: { run: './agents/shout.mjs' } }), ...jobs),
    )
    symlinkSync(outside, join(directory, 'link.txt'))
    commit(directory, { '.gitignore': 'secret.txt', 'secret.txt': 'hush' })
    await drain()
    const reasons = [...Object.keys(paths), 'module'].map((id) => file(`tasks/${id}.json`).blocked_reason)
    const expected = [
      'outside',
      'outside',
      'outside',
      'is a link',
      'not committed',
      'not committed',
      './agents/shout.mjs',
    ]
    expect(reasons).toEqual(expected.map((text) => expect.stringContaining(text)))
    expect(existsSync(join(directory, '.gnap/artifacts'))).toBe(false)
  })
})

describe('a deliverable', () => {
  const deliverable = 'data/word-count'
  const counts = { totalWords: 1, uniqueWords: 1, frequencies: { a: 1 } }

  it('from a worker must have the promised type', async () => {
    const counting = { run: 'word-counter', inputs: { document: 'in/right.txt' }, deliverable }
    const { directory, drain, file } = await solo({
      ...job('right', 'a', { slotwise: counting }),
      ...job('wrong', 'a', { slotwise: { deliverable } }),
    })
    expect(verdicts(await drain())).toEqual(['right completed', 'wrong rejected'])
    expect(file('artifacts/right-1/wordCount.json')).toEqual(counts)
    expect(file('tasks/wrong.json').blocked_reason).toContain('shout gives loud (document/text)')
    commit(directory, { '.gnap/artifacts/right-1/wordCount.json': '{}' })
    expect((await validateBoard(directory)).diagnostics).toMatchObject([
      { code: 'gnap/deliverable', file: '.gnap/tasks/right.json' },
    ])
  })

  it('from a person is held to the same', async () => {
    const { directory, board, file } = await solo(task('T-1', { reviewer: 'boss', slotwise: { deliverable } }))
    const desk = scratch({ 'good.json': json(counts), 'bad.json': json({ ...counts, totalWords: 'one' }) })
    await expect(board.moveTask('T-1', 'done')).rejects.toThrow('none was delivered')
    await expect(board.deliver('T-1', join(desk, 'bad.json'))).rejects.toThrow('totalWords')
    await board.deliver('T-1', join(desk, 'good.json'))
    expect(file('tasks/T-1.json').state).toBe('review')
    expect(file('artifacts/T-1-1/good.json')).toEqual(counts)
    await board.moveTask('T-1', 'done')
    expect((await validateBoard(directory, { history: true })).diagnostics).toEqual([])
  })

  it('that was committed by hand is checked by validation', async () => {
    const directory = repository({
      ...task('T-1', { state: 'done', slotwise: { deliverable } }),
      ...run('T-1-1', { state: 'completed', finished_at: '2026-03-13', artifacts: ['counts.json'] }),
      'counts.json': json(counts),
    })
    expect((await validateBoard(directory)).diagnostics).toEqual([])
    writeFiles(directory, { 'counts.json': json({ totalWords: 1 }) })
    expect((await validateBoard(directory)).diagnostics).toMatchObject([
      { severity: 'error', message: expect.stringContaining('uniqueWords') },
    ])
  })
})

describe('a claim', () => {
  it('is renewed for as long as the work runs', async () => {
    // The clock is moved by hand, so that no machine is too slow for the lease.
    const start = Date.now()
    setClock(start)
    const { hub, report, release } = await midTask({ leaseMs: 1000 })
    setClock(start + 900)
    const leaseEnd = () => Date.parse(hub.file('runs/T-1-1.json').slotwise.lease_until)
    await vi.waitUntil(() => leaseEnd() === start + 1900, { ...PATIENT, interval: 150 })
    setClock(start + 1100)
    expect(verdicts(await (await hub.member('bob')).board.work({ mode: 'once' }))).toEqual([])
    release()
    expect(verdicts(await report)).toEqual(['T-1 completed'])
  })

  it('is over for a worker that wakes after it has lapsed, which commits nothing', async () => {
    const { hub, report, release } = await midTask()
    setClock(Date.parse(hub.file('runs/T-1-1.json').slotwise.lease_until) + 1)
    release()
    expect((await report).attempts).toMatchObject([{ verdict: 'lost', note: expect.stringContaining('lapsed at') }])
    expect(hub.subjects()).toEqual(['ann: checkout T-1'])
  })

  it('ends when a person cancels the task, and its result is not committed', async () => {
    const { hub, report, release } = await midTask()
    await (await hub.member('boss')).board.moveTask('T-1', 'cancelled')
    release()
    expect(verdicts(await report)).toEqual(['T-1 lost'])
    expect(hub.subjects().at(-1)).toBe('boss: move T-1 → cancelled')
  })

  it('is given back by a worker that is stopped', async () => {
    const stop = new AbortController()
    const { hub, report } = await midTask({ signal: stop.signal })
    stop.abort()
    await report
    expect([hub.file('tasks/T-1.json').state, hub.file('runs/T-1-1.json').state]).toEqual(['ready', 'cancelled'])
  })

  it('keeps its result while the remote is away', async () => {
    const { hub, ann, report, release } = await midTask()
    hub.cutOff()
    release()
    expect((await report).attempts).toMatchObject([{ verdict: 'completed', receipt: { status: 'queued' } }])
    hub.reconnect()
    await ann.board.work({ mode: 'once' })
    expect(hub.subjects()).toEqual(['ann: checkout T-1', 'ann: done T-1'])
  })

  it("cannot commit once another has taken over, whatever its own worker's clock says", async () => {
    const { hub, report, release } = await midTask()
    const bob = await hub.member('bob')
    const held = hub.file('runs/T-1-1.json')
    commit(bob.directory, {
      ...run('T-1-1', { ...held, slotwise: { ...held.slotwise, lease_until: '2020-01-01' } }),
      'in/T-1.txt': 'x',
    })
    git(bob.directory, 'push', '-q')
    await bob.board.work({ mode: 'once' })
    release()
    expect(verdicts(await report)).toEqual(['T-1 lost'])
    expect(hub.names('artifacts')).toEqual(['T-1-2'])
  })

  it('that keeps lapsing blocks its task', async () => {
    const lapsed = {
      state: 'running',
      attempt: 3,
      slotwise: { formatVersion: 1, claim: 'x', lease_until: '2020-01-01' },
    }
    const { drain, file } = await solo({
      ...job('T-1', 'x', { state: 'in_progress' }),
      ...run('T-1-1'),
      ...run('T-1-2'),
      ...run('T-1-3', lapsed),
    })
    expect(verdicts(await drain())).toEqual([])
    expect([file('tasks/T-1.json').state, file('runs/T-1-3.json').state]).toEqual(['blocked', 'failed'])
  })
})
