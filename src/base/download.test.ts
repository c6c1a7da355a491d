import { createServer } from 'node:http'
import { expect, onTestFinished, test } from 'vitest'
import { download, listen, rootCauseOf } from './index.js'

async function served(handle) {
  const server = createServer((_, response) => handle(response))
  onTestFinished(() => server.close().closeAllConnections())
  return `http://127.0.0.1:${await listen(server, '127.0.0.1', 0)}/`
}

test('a body arrives whole, with progress', async () => {
  const seen = []
  const url = await served((response) => response.end('seven b'))
  const { bytes } = await download(url, { maxBytes: 7, stallMs: 60_000, onProgress: (...step) => seen.push(step) })
  expect([String(bytes), seen]).toEqual(['seven b', [[7, 7]]])
})

test.each([
  ['the server answered 404', 60_000, (response) => response.writeHead(404).end()],
  ['it is over 7 B', 60_000, (response) => response.write('eight by')],
  ['the server stopped answering', 50, (response) => response.write('a')],
  ['other side closed', 60_000, (response) => response.destroy()],
])('a failure says that %s', async (cause, stallMs, handle) => {
  expect(await download(await served(handle), { maxBytes: 7, stallMs }).catch(rootCauseOf)).toBe(cause)
})
