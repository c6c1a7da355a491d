import { execFileSync, spawn } from 'node:child_process'
import { appendFileSync, readFileSync, renameSync } from 'node:fs'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { COMMAND } from '../../test/support/cli.js'
import { scratch, writeFiles } from '../../test/support/scratch.js'
import { openBoard } from './index.js'

const AT = '2026-03-12T09:00:00Z'

export const json = (value) => `${JSON.stringify(value, null, 2)}\n`

export const git = (cwd, ...args) =>
  execFileSync('git', ['-c', 'user.name=Tester', '-c', 'user.email=tester@example.com', ...args], {
    cwd,
    encoding: 'utf8',
    stdio: 'pipe',
  }).trimEnd()

export const agent = (id, fields = {}) => ({ id, name: id, role: 'tester', type: 'ai', status: 'active', ...fields })

export const task = (id, fields = {}) => ({
  [`.gnap/tasks/${id}.json`]: json({
    id,
    title: `Task ${id}`,
    assigned_to: ['ann'],
    state: 'ready',
    created_by: 'boss',
    created_at: AT,
    ...fields,
  }),
})

export const run = (id, fields = {}) => ({
  [`.gnap/runs/${id}.json`]: json({
    id,
    task: id.replace(/-\d+$/, ''),
    agent: 'ann',
    state: 'failed',
    started_at: AT,
    ...fields,
  }),
})

export const message = (id, fields = {}) => ({
  [`.gnap/messages/${id}.json`]: json({ id, from: 'boss', to: ['*'], at: AT, text: `Message ${id}`, ...fields }),
})

export const BOARD = {
  '.gnap/version': '4\n',
  '.gnap/agents.json': json({ agents: [agent('boss', { type: 'human' }), agent('ann'), agent('bob'), agent('cy')] }),
}

export function commit(directory, files, subject = 'boss: edit by hand') {
  writeFiles(directory, files)
  git(directory, 'add', '-A')
  git(directory, 'commit', '-qm', subject)
}

/** No waiting for the disk, and no look at whether to pack after each command. */
const LEAN = '[core]\nfsync = none\n[maintenance]\nauto = false\n[receive]\nautogc = false\n'

/** A repository without a remote. */
export function repository(files = {}) {
  const directory = scratch()
  git(directory, 'init', '-q', '--template=', '-b', 'main')
  appendFileSync(join(directory, '.git/config'), LEAN)
  commit(directory, { ...BOARD, ...files })
  return directory
}

/** A bare repository with a board, and real clones of it. */
export function team(files = {}) {
  const root = scratch()
  const remote = join(root, 'remote.git')
  renameSync(join(repository(files), '.git'), remote)
  appendFileSync(join(remote, 'config'), '[core]\nbare = true\n')
  let clones = 0
  const clone = () => {
    const directory = join(root, `clone-${++clones}`)
    git(root, 'clone', '-q', '--template=', remote, directory)
    appendFileSync(join(directory, '.git/config'), LEAN)
    return directory
  }
  return {
    root,
    remote,
    clone,
    async member(as, options = {}) {
      const directory = clone()
      const notices = []
      const board = await openBoard(directory, { as, onNotice: (notice) => notices.push(notice), ...options })
      return { directory, board, notices }
    },
    file: (path) => JSON.parse(git(remote, 'show', `main:.gnap/${path}`)),
    names: (folder) => git(remote, 'ls-tree', '--name-only', `main:.gnap/${folder}`).split('\n'),
    subjects: () => git(remote, 'log', '--reverse', '--format=%s', 'main').split('\n').slice(1),
    cutOff: () => renameSync(remote, `${remote}.away`),
    reconnect: () => renameSync(`${remote}.away`, remote),
  }
}

export const textOf = (directory, path) => readFileSync(join(directory, path), 'utf8')

/** Starts `slotwise gnap …` as a process of its own. */
export function start(cwd, args, env = {}) {
  const child = spawn(process.execPath, [...COMMAND, 'gnap', ...args], { cwd, env: { ...process.env, ...env } })
  onTestFinished(() => void child.kill('SIGKILL'))
  const output = { stdout: '', stderr: '' }
  for (const stream of ['stdout', 'stderr']) {
    child[stream].on('data', (chunk) => {
      output[stream] += chunk
    })
  }
  const ended = new Promise((resolve) => child.on('close', (code) => resolve({ code, ...output })))
  return { child, ended }
}
