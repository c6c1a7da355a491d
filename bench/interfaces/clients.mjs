// One project, as each interface reaches it.
import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { json, text } from 'node:stream/consumers'
import { fileURLToPath } from 'node:url'
import { loadProject } from '../../dist/index.js'
import { serveUi } from '../../dist/server.js'

const CLI = fileURLToPath(new URL('../../dist/cli.js', import.meta.url))
const REPORT_CPU = `data:text/javascript,import { writeSync } from 'node:fs';
  process.on('exit', () => writeSync(3, JSON.stringify(process.cpuUsage())))`

export class Clients {
  #server
  #temporary

  constructor(root, facts = {}) {
    Object.assign(this, { root, ...facts })
  }

  /** Does what is not timed: loading the project, starting the server, emptying the command's cache. */
  async ready(via) {
    if (via === 'command') this.#temporary = mkdtempSync(join(tmpdir(), 'command-'))
    else this.project ??= await loadProject(this.root)
    if (['http', 'mcp', 'page'].includes(via)) this.#server ??= await serveUi(this.project, { port: 0 })
  }

  /** Runs a command, and hands its JSON to `verify`. */
  async command(words, verify) {
    const child = spawn(process.execPath, ['--import', REPORT_CPU, CLI, '--json', ...words], {
      cwd: this.root,
      env: { ...process.env, TMPDIR: this.#temporary },
      stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    })
    const [stdout, stderr, usage] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      json(child.stdio[3]),
      once(child, 'exit'),
    ])
    assert.ok(verify(JSON.parse(stdout)), `${words.join(' ')}: ${stdout.slice(0, 1000)} ${stderr.slice(0, 1000)}`)
    return { commandCpu: (usage.user + usage.system) / 1000 }
  }

  /** A GET, or with a body a POST. */
  async request(path, verify, body) {
    const { url, token } = this.#server
    const response = await fetch(new URL(path, url), {
      method: body ? 'POST' : 'GET',
      body: body && JSON.stringify(body),
      headers: {
        'content-type': 'application/json',
        accept: path.startsWith('/mcp') ? 'application/json, text/event-stream' : 'application/json',
        ...(token && { authorization: `Bearer ${token}` }),
      },
    })
    const answer = await response.text()
    const isStream = response.headers.get('content-type').includes('event-stream')
    const data = isStream ? answer.slice(answer.lastIndexOf('\ndata: ') + 7) : answer
    assert.ok(response.ok && verify(JSON.parse(data)), `${path}: ${answer.slice(0, 1000)}`)
  }

  mcp(method, params, verify, path = '/mcp') {
    return this.request(path, ({ result }) => result && verify(result), { jsonrpc: '2.0', id: 1, method, params })
  }

  tool(name, given, verify, path) {
    const isRight = ({ structuredContent }) => structuredContent && verify(structuredContent)
    return this.mcp('tools/call', { name, arguments: given }, isRight, path)
  }

  async close() {
    await this.#server?.close()
  }
}
