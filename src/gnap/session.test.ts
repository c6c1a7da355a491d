import { appendFileSync, chmodSync, existsSync, readdirSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it, vi } from 'vitest'
import { scratch, writeFiles } from '../../test/support/scratch.js'
import { initBoard, openBoard, validateBoard } from './index.js'
import { commit, git, message, repository, task, team, textOf } from './team.fixture.js'

const codes = (notices) => notices.map(({ code }) => code)

function hook(gitDir, name, script) {
  writeFiles(gitDir, { [`hooks/${name}`]: `#!/bin/sh\n${script}\n` })
  chmodSync(join(gitDir, 'hooks', name), 0o755)
}

describe('changes', () => {
  it("start from an empty folder, and follow the protocol's commit subjects", async () => {
    const directory = scratch()
    await initBoard(directory)
    await (await openBoard(directory)).addAgent({ id: 'ann', role: 'CTO' })
    const board = await openBoard(directory, { as: 'ann' })
    const { id } = await board.createTask({ title: 'Two\nlines', prefix: 'FA' })
    await board.assignTask(id, ['ann'])
    await board.blockTask(id, 'no key')
    await board.moveTask(id, 'ready')
    await board.claimTask(id)
    await board.moveTask(id, 'done', 'shipped')
    expect(git(directory, 'log', '--reverse', '--format=%s').split('\n')).toEqual([
      'system: init the board',
      'system: invite ann as CTO',
      'ann: create FA-1 Two lines',
      'ann: assign FA-1 to ann',
      'ann: block FA-1 — no key',
      'ann: move FA-1 → ready',
      'ann: checkout FA-1',
      'ann: done FA-1 — shipped',
    ])
    expect((await validateBoard(directory, { history: true })).diagnostics).toEqual([])
    expect(git(directory, 'status', '--porcelain')).toBe('')
    expect(await initBoard(directory)).toEqual({ status: 'unchanged' })
  })

  it('are refused, with the cause, where they would spoil the board', async () => {
    const directory = repository({ ...task('T-1', { state: 'done' }), ...task('T-2', { comments: 'none yet' }) })
    const board = await openBoard(directory, { as: 'ann' })
    const head = git(directory, 'rev-parse', 'HEAD')
    for (const [attempt, cause] of [
      [() => board.moveTask('T-1', 'ready'), 'cannot go from done to ready'],
      [() => board.assignTask('T-1', ['anne']), 'no agent "anne"'],
      [() => board.comment('T-2', 'Hello'), 'nothing was added'],
      [() => board.createTask({ title: 'x', id: 't-1' }), 'already has the task "T-1"'],
      [() => board.createTask({ title: 'x', id: '../x' }), 'task.id'],
      [() => board.createTask({ title: 'x', due: 'Friday' }), 'ISO 8601'],
      [() => board.createTask({ title: 'x', slotwise: { run: 'a', inputs: { b: '/b' } } }), 'outside'],
      [() => board.send({ text: 'Hello' }), 'needs a recipient'],
    ])
      await expect(attempt()).rejects.toThrow(cause)
    expect(git(directory, 'rev-parse', 'HEAD')).toBe(head)
  })

  it('warn of an input that no worker could read', async () => {
    const directory = repository({ 'in/a.txt': 'a' })
    writeFiles(directory, { 'b.txt': 'b' })
    const notices = []
    const board = await openBoard(directory, { onNotice: ({ message }) => notices.push(message) })
    await board.createTask({ title: 'x', slotwise: { run: 'a', inputs: { some: ['./in/', 'b.txt', '.'] } } })
    expect(notices).toEqual(["b.txt is not on the board's branch."])
  })

  it('name a broken team file, and not the agent who seems to be missing', async () => {
    const board = await openBoard(repository({ '.gnap/agents.json': '{ "agents": [\n{' }), { as: 'ann' })
    await expect(board.createTask({ title: 'x' })).rejects.toThrow('.gnap/agents.json:2')
  })

  it('make no run for a task whose id is a path', async () => {
    const directory = repository({ ...task('a', { id: 'feature/a' }), ...task('b', { id: '../b' }) })
    const board = await openBoard(directory, { as: 'ann' })
    const file = join(scratch({ 'x.txt': 'x' }), 'x.txt')
    for (const id of ['feature/a', '../b']) await expect(board.deliver(id, file)).rejects.toThrow('file of that name')
  })

  it("give git's reason where it will not open the repository, which can still be read", async () => {
    const directory = repository(task('T-1'))
    appendFileSync(join(directory, '.git/config'), '[broken')
    const notices = []
    const board = await openBoard(directory, { onNotice: (notice) => notices.push(notice.message) })
    expect([(await board.read()).tasks.list().length, notices]).toEqual([1, [expect.stringContaining('bad config')]])
    await expect(board.comment('T-1', 'Hello')).rejects.toThrow('bad config')
  })

  it("go to the board's own repository from a hook of another", async () => {
    const [directory, other] = [repository(task('T-1')), repository()]
    const board = await openBoard(directory, { as: 'ann' })
    vi.stubEnv('GIT_DIR', join(other, '.git'))
    vi.stubEnv('GIT_INDEX_FILE', join(other, '.git/index'))
    await board.comment('T-1', 'Hello')
    vi.unstubAllEnvs()
    expect(textOf(directory, '.gnap/tasks/T-1.json')).toContain('Hello')
    expect([directory, other].map((each) => git(each, 'status', '--porcelain'))).toEqual(['', ''])
  })

  it('deliver a folder whole, or not at all', async () => {
    const directory = repository(task('T-1'))
    const board = await openBoard(directory, { as: 'ann' })
    const site = join(scratch({ 'site/.htaccess': 'a', 'site/pages/index.html': 'b' }), 'site')
    symlinkSync('pages', join(site, 'latest'))
    await expect(board.deliver('T-1', site)).rejects.toThrow('site/latest is a link')
    rmSync(join(site, 'latest'))
    await board.deliver('T-1', site)
    expect((await board.read()).runs.get('T-1-1').artifacts).toEqual([
      '.gnap/artifacts/T-1-1/site/.htaccess',
      '.gnap/artifacts/T-1-1/site/pages/index.html',
    ])
  })

  it('keep unknown keys and layout, in a board below the root too', async () => {
    const text =
      '{"id":"T-1", "x":1.50, "title":"\\u00e9", "assigned_to":[], "status":"todo", "created_by":"system", "created_at":"2026-03-12"}'
    const directory = join(repository({ 'sub/.gnap/tasks/T-1.json': text }), 'sub')
    await (await openBoard(directory)).moveTask('T-1', 'done')
    const after = textOf(directory, '.gnap/tasks/T-1.json').replace(/, "updated_at": "[^"]+"/, '')
    expect(after).toBe(text.replace('"status":"todo"', '"state":"done"'))
  })
})

describe("the user's other work", () => {
  it('is neither committed nor disturbed', async () => {
    const hub = team({ 'a.txt': 'a', 'b.txt': 'b' })
    const { directory, board } = await hub.member('ann')
    writeFiles(directory, { 'a.txt': 'staged', 'b.txt': 'edited', 'c.txt': 'new' })
    git(directory, 'add', 'a.txt')
    const before = git(directory, 'status', '--porcelain')
    await board.createTask({ title: 'One' })
    expect(git(directory, 'status', '--porcelain')).toBe(before)
    expect(git(hub.remote, 'show', '--name-only', '--format=', 'main')).toBe('.gnap/tasks/T-1.json')
    expect(existsSync(join(directory, '.gnap/tasks/T-1.json'))).toBe(true)
  })

  it('is not pushed, and its commits stay as they are', async () => {
    const hub = team()
    const { directory, board, notices } = await hub.member('ann')
    commit(directory, { 'draft.txt': 'private' })
    const head = git(directory, 'rev-parse', 'HEAD')
    await board.createTask({ title: 'One' })
    expect(hub.subjects()).toEqual(['ann: create T-1 One'])
    expect(git(directory, 'rev-parse', 'HEAD')).toBe(head)
    expect(codes(notices)).toEqual(['gnap/checkout-behind'])
    expect((await board.read()).tasks.get('T-1').title).toBe('One')
  })

  it('is kept where it is an edit of the same task', async () => {
    const directory = repository(task('T-1'))
    writeFiles(directory, task('T-1', { title: 'Half done' }))
    await expect((await openBoard(directory)).comment('T-1', 'Hello')).rejects.toThrow('.gnap/tasks/T-1.json')
    expect(textOf(directory, '.gnap/tasks/T-1.json')).toContain('Half done')
  })
})

describe('races', () => {
  it('keep both new tasks under different ids, and let one claim of a shared task win', async () => {
    const hub = team(task('T-1', { assigned_to: ['ann', 'bob'] }))
    const members = [await hub.member('ann'), await hub.member('bob')]
    const created = await Promise.all(members.map(({ board }) => board.createTask({ title: `By ${board.actor}` })))
    const claims = await Promise.allSettled(members.map(({ board }) => board.claimTask('T-1')))

    expect(hub.names('tasks')).toEqual(['T-1.json', 'T-2.json', 'T-3.json'])
    expect(created.map(({ id }) => hub.file(`tasks/${id}.json`).title)).toEqual(['By ann', 'By bob'])
    const [winner] = hub.file('tasks/T-1.json').assigned_to
    expect(hub.subjects().filter((subject) => subject.includes('checkout'))).toEqual([`${winner}: checkout T-1`])
    expect(claims.flatMap(({ reason }) => reason?.message ?? [])).toEqual([
      `T-1 is already in progress, with ${winner}.`,
    ])
    expect((await validateBoard(hub.clone(), { history: true })).diagnostics).toEqual([])
  })

  it('keep the tasks of two branches apart, so that both survive a merge', async () => {
    const hub = team(task('T-1'))
    const [ann, side] = [await hub.member('ann'), hub.clone()]
    git(side, 'switch', '-qc', 'feature')
    const notices = []
    const bob = await openBoard(side, { as: 'bob', onNotice: (notice) => notices.push(notice) })
    const ids = [(await ann.board.createTask({ title: 'Main' })).id, (await bob.createTask({ title: 'Side' })).id]
    expect(ids).toEqual(['T-2', expect.stringMatching(/^T-x[0-9a-f]{10}$/)])
    expect([codes(ann.notices), codes(notices)]).toEqual([[], ['gnap/side-branch']])
    git(side, 'pull', '-q', '--no-rebase', '--no-edit', 'origin', 'main')
    expect(await validateBoard(side, { history: true })).toMatchObject({ diagnostics: [], counts: { tasks: 3 } })
  })

  it('let one of two identical claims win', async () => {
    const hub = team(task('T-1'))
    const twins = [await hub.member('ann'), await hub.member('ann')]
    const claims = await Promise.allSettled(twins.map(({ board }) => board.claimTask('T-1')))
    expect(claims.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected'])
  })

  it('merge comments, read marks and messages', async () => {
    const hub = team({ ...task('T-1'), ...message('1') })
    const names = ['ann', 'bob', 'cy']
    const members = await Promise.all(names.map((name) => hub.member(name)))
    await Promise.all(
      members.map(async ({ board }) => {
        await board.comment('T-1', `From ${board.actor}`)
        await board.markRead(['1'])
        await board.send({ text: 'Seen', thread: '1' })
      }),
    )
    expect(
      hub
        .file('tasks/T-1.json')
        .comments.map(({ by }) => by)
        .sort(),
    ).toEqual(names)
    expect(hub.file('messages/1.json').read_by.sort()).toEqual(names)
    expect(['2', '3', '4'].map((id) => hub.file(`messages/${id}.json`).from).sort()).toEqual(names)
  })

  it('are settled within one checkout that has no remote', async () => {
    const directory = repository()
    const board = await openBoard(directory, { as: 'ann' })
    const made = await Promise.all([1, 2, 3].map((n) => board.createTask({ title: `Task ${n}` })))
    expect(made.map(({ id }) => id).sort()).toEqual(['T-1', 'T-2', 'T-3'])
    expect(git(directory, 'status', '--porcelain')).toBe('')
  })
})

describe('a remote that is away', () => {
  it('loses nothing: changes wait, keep their ids, and arrive in order', async () => {
    const hub = team()
    const [ann, bob] = [await hub.member('ann'), await hub.member('bob')]
    hub.cutOff()
    const mine = await ann.board.createTask({ title: 'Mine' })
    await ann.board.comment(mine.id, 'Still here')
    const theirs = await bob.board.createTask({ title: 'Theirs' })
    expect(mine.status).toBe('queued')
    expect((await ann.board.read()).tasks.get(mine.id).comments).toHaveLength(1)
    await expect(ann.board.claimTask(mine.id)).rejects.toMatchObject({ code: 'gnap/unreachable' })

    hub.reconnect()
    await Promise.all([ann.board.sync(), ann.board.sync(), bob.board.sync()])
    expect(hub.file(`tasks/${mine.id}.json`).comments).toMatchObject([{ text: 'Still here' }])
    expect(hub.file(`tasks/${theirs.id}.json`).title).toBe('Theirs')
    expect(hub.subjects()).toHaveLength(3)
    expect(codes(ann.notices)).not.toContain('gnap/set-aside')
  })

  it('sets aside a change that the board no longer allows', async () => {
    const hub = team(task('T-1'))
    const [ann, boss] = [await hub.member('ann'), await hub.member('boss')]
    hub.cutOff()
    await ann.board.moveTask('T-1', 'done', 'A long report')
    hub.reconnect()
    await boss.board.moveTask('T-1', 'cancelled')
    await ann.board.sync()
    expect(hub.file('tasks/T-1.json').state).toBe('cancelled')
    const [, kept] = /kept in (.*)\.$/.exec(ann.notices.find(({ code }) => code === 'gnap/set-aside').hint)
    expect(textOf('/', kept)).toContain('A long report')
  })

  it('does not get a change twice, when its push arrived and was not answered', async () => {
    const hub = team(task('T-1'))
    const { directory, board } = await hub.member('ann')
    const deliverThenFail = `read _ commit _; git push -q --no-verify origin $commit:main; mv "$2" "$2.away"; exit 1`
    hook(join(directory, '.git'), 'pre-push', deliverThenFail)
    expect((await board.comment('T-1', 'Once')).status).toBe('queued')
    rmSync(join(directory, '.git/hooks/pre-push'))
    hub.reconnect()
    await board.sync()
    expect(hub.file('tasks/T-1.json').comments).toHaveLength(1)
  })

  it('is told from one that refuses', async () => {
    const hub = team()
    hook(hub.remote, 'pre-receive', 'echo "main is protected"; exit 1')
    const { directory, board } = await hub.member('ann')
    await expect(board.createTask({ title: 'One' })).rejects.toThrow('main is protected')
    expect(readdirSync(join(directory, '.gnap'))).not.toContain('tasks')
  })
})
