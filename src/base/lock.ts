// A lock is a folder. Each holder creates the next of lock.1, lock.2, … in it. Creation is atomic and the latest
// number is never used twice, so of two processes that find the same dead holder, exactly one takes over.
import {
  closeSync,
  ftruncateSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeSync,
} from 'node:fs'
import { hostname } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { systemCodeOf } from './error.js'
import { writeFailure } from './files.js'

const WORD = 'lock'
const CREATION_GRACE_MS = 2000
const WAIT_MS = 10_000
/** `withLock` is for short work, so a holder on another machine that is older than this has died. */
const ELSEWHERE_MS = 60_000

export interface LockHolder {
  /** 0 where the holder has not yet written its name. */
  pid: number
  host: string
  /** The file to delete, if the holder is on another machine and gone. */
  path: string
}

export type LockAttempt = { release: () => void; holder?: undefined } | { release?: undefined; holder: LockHolder }

/** A process on another machine is taken to be alive, since we cannot look. */
export function lockHolderOf(directory: string): LockHolder | undefined {
  return holderOf(directory, latestNumber(directory))
}

/** Takes the lock, or says who has it. `isNew` spares the look into a folder that the caller has just made. */
export function tryLock(directory: string, isNew = false): LockAttempt {
  const latest = isNew ? 0 : latestNumber(directory)
  const holder = holderOf(directory, latest)
  return holder ? { holder } : create(pathOf(directory, latest + 1))
}

/** Waits its turn for a short piece of work, and throws what `refusal` gives if the turn does not come. */
export async function withLock<T>(
  directory: string,
  work: () => Promise<T>,
  refusal: (holder: LockHolder) => Error,
): Promise<T> {
  mkdirSync(directory, { recursive: true })
  for (const deadline = Date.now() + WAIT_MS; ; await sleep(5 + Math.random() * 20)) {
    const latest = latestNumber(directory)
    const found = holderOf(directory, latest)
    const isHeld = found && (found.host === hostname() || ageOf(found.path) < ELSEWHERE_MS)
    const { release, holder } = isHeld ? { holder: found, release: undefined } : create(pathOf(directory, latest + 1))
    if (!release) {
      if (Date.now() > deadline) throw refusal(holder)
      continue
    }
    try {
      // Old numbers are cleared away, so a process that was slow may have created one of those again.
      const numbers = numbersIn(directory)
      if (numbers.some((number) => number > latest + 1)) continue
      for (const number of numbers) if (number <= latest) rmSync(pathOf(directory, number), { force: true })
      return await work()
    } finally {
      release()
    }
  }
}

const pathOf = (directory: string, number: number): string => join(directory, `lock.${number}`)
const unnamed = (path: string): LockHolder => ({ pid: 0, host: hostname(), path })
const ageOf = (path: string): number => Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now())

function numbersIn(directory: string): number[] {
  return readdirSync(directory).flatMap((name) => (/^lock\.\d+$/.test(name) ? Number(name.slice('lock.'.length)) : []))
}

function latestNumber(directory: string): number {
  return numbersIn(directory).reduce((most, number) => Math.max(most, number), 0)
}

function holderOf(directory: string, number: number): LockHolder | undefined {
  if (number === 0) return undefined
  const path = pathOf(directory, number)
  const [state = '', pid = '', birth = '', host = ''] = markIn(path).split(' ')
  if (state === '') return ageOf(path) < CREATION_GRACE_MS ? unnamed(path) : undefined
  if (pid === '') return undefined
  return host !== hostname() || isAlive(Number(pid), birth) ? { pid: Number(pid), host, path } : undefined
}

function markIn(path: string): string {
  try {
    return readFileSync(path, 'utf8')
  } catch (thrown) {
    // A later holder has cleared it away.
    if (systemCodeOf(thrown) === 'ENOENT') return ''
    throw thrown
  }
}

let ownMark: string | undefined

function create(path: string): LockAttempt {
  ownMark ??= `${process.pid} ${birthOf(process.pid)} ${hostname()}`
  let descriptor: number | undefined
  try {
    descriptor = openSync(path, 'wx')
    writeSync(descriptor, `${WORD} ${ownMark}`)
  } catch (thrown) {
    if (descriptor !== undefined) closeSync(descriptor)
    if (systemCodeOf(thrown) === 'EEXIST') return { holder: unnamed(path) }
    throw writeFailure(path, thrown)
  }
  return {
    release() {
      // Cutting the holder's name off needs no free space.
      ftruncateSync(descriptor, WORD.length)
      closeSync(descriptor)
    },
  }
}

/** Tells a process from a later one with the same id, where the system can. */
function birthOf(pid: number): string {
  try {
    const fields = readFileSync(`/proc/${pid}/stat`, 'utf8')
      .replace(/^.*\) /s, '')
      .split(' ')
    return fields[0] === 'Z' ? 'dead' : (fields[19] ?? '')
  } catch {
    return ''
  }
}

function isAlive(pid: number, birth: string): boolean {
  try {
    process.kill(pid, 0)
  } catch (thrown) {
    if (systemCodeOf(thrown) !== 'EPERM') return false
  }
  const now = birthOf(pid)
  return now === '' || now === birth
}
