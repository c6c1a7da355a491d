import { existsSync } from 'node:fs'
import { join } from 'node:path'
import dotenv from 'dotenv'
import { checksumOf, getOwn, isDirectory, isSecretName, readText, valueAt } from '../../base/index.js'
import type { RunContext } from '../../define/index.js'
import { failure } from './adapter.js'

const REFERENCE = /\$\{(\w+)(?::-([^}]*))?\}/g

/** A stand-in key such as "ollama" would be found in innocent output. */
const SHORTEST_SECRET = 8

/** The environment, and behind it the project's `.env`. */
export class Variables {
  #file: Record<string, unknown> | undefined

  /** With a context, secrets are kept out of what its run records. */
  constructor(
    private readonly root: string,
    private readonly context?: Pick<RunContext, 'secret'>,
  ) {}

  get(name: string): string | undefined {
    const value = valueAt(process.env, [name]) || getOwn(this.#fromFile(), name)
    return typeof value === 'string' && value ? value : undefined
  }

  secret(name: string): string | undefined {
    const value = this.get(name)
    if (!this.context || value === undefined || value.length < SHORTEST_SECRET) return value
    if (process.env[name]) return this.context.secret(name)
    // The run reads secrets from the environment, where one project's `.env` must not stay for another to find.
    process.env[name] = value
    try {
      return this.context.secret(name)
    } finally {
      delete process.env[name]
    }
  }

  requireSecret(name: string): string {
    return this.secret(name) ?? missing(name)
  }

  /** Fills in `${NAME}` and `${NAME:-default}`. A variable is a secret where its name says so, or `isSecret` does. */
  expand(text: string, isSecret = false): string {
    return text.replace(REFERENCE, (_, name: string, fallback: string | undefined) => {
      const hides = isSecret || isSecretName(name)
      return (hides ? this.secret(name) : this.get(name)) ?? fallback ?? missing(name)
    })
  }

  expandAll(record: Readonly<Record<string, string>> = {}): Record<string, string> {
    const entries = Object.entries(record)
    return Object.fromEntries(entries.map(([key, text]) => [key, this.expand(text, /^authorization$/i.test(key))]))
  }

  /** A checksum of settings, and of the present values of the variables that they name. */
  checksumOf(settings: unknown): string {
    const text = JSON.stringify(settings)
    return checksumOf(JSON.stringify([text, ...[...text.matchAll(REFERENCE)].map(([, name = '']) => this.get(name))]))
  }

  #fromFile(): Record<string, unknown> {
    const path = join(this.root, '.env')
    // Python users often keep a virtual environment under this name.
    this.#file ??= existsSync(path) && !isDirectory(path) ? dotenv.parse(readText(path)) : {}
    return this.#file
  }
}

function missing(name: string): never {
  throw failure('secret/missing', `The environment variable ${name} is not set.`, {
    retryable: false,
    hint: "Set it, or put it in the project's .env file.",
  })
}
