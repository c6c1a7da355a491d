import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it, vi } from 'vitest'
import { scratch } from '../../../test/support/scratch.js'
import { validateBoard } from '../index.js'
import { commit, git, run, start, team, textOf } from '../team.fixture.js'
import { job, PROJECT } from './project.fixture.js'

it('three workers finish every task exactly once, that of a killed fourth too', async () => {
  const ids = Array.from({ length: 4 }, (_, index) => `T-${index + 1}`)
  const hub = team(Object.assign({ ...PROJECT }, ...ids.map((id) => job(id, id, { assigned_to: ['ann', 'bob'] }))))
  const desk = scratch({ barrier: '' })
  const stuck = { BARRIER: join(desk, 'barrier'), CALLS: join(desk, 'calls') }
  const victim = start(hub.clone(), ['work', '--as', 'ann', '--once'], stuck)
  await vi.waitUntil(() => existsSync(stuck.CALLS), { timeout: 60_000, interval: 20 })
  victim.child.kill('SIGKILL')
  await victim.ended

  // The lease is cut short by hand, since a short one could run out on a busy machine before the task had begun.
  const [held, clone] = [hub.file('runs/T-1-1.json'), hub.clone()]
  commit(clone, run('T-1-1', { ...held, slotwise: { ...held.slotwise, lease_until: held.started_at } }))
  git(clone, 'push', '-q')

  vi.stubEnv('CALLS', join(hub.root, 'calls'))
  const members = await Promise.all(['ann', 'ann', 'bob'].map((name) => hub.member(name)))
  await Promise.all(members.map(({ board }) => board.work({ mode: 'drain', intervalMs: 500 })))

  expect(textOf(hub.root, 'calls').trim().split('\n').sort()).toEqual(ids)
  const done = hub.subjects().flatMap((subject) => /: done (.*)/.exec(subject)?.[1] ?? [])
  expect(done.sort()).toEqual(ids)
  expect(hub.file('runs/T-1-1.json')).toMatchObject({ state: 'failed', error: expect.stringContaining('lapsed') })
  expect(await validateBoard(hub.clone(), { history: true })).toMatchObject({ diagnostics: [], counts: { runs: 5 } })
})
