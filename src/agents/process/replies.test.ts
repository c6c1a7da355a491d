import fc from 'fast-check'
import { expect, test } from 'vitest'
import { rounds, SEED } from '../../../test/support/fuzz.js'
import { Replies } from './replies.js'

const read = (chunks) => {
  const replies = new Replies({ agentId: 'a', warn() {}, progress() {} })
  for (const chunk of [...chunks, '\n']) replies.write(chunk)
  return replies.result().outputs
}

test.each([
  ['after a line that was left open', 'working... {"outputs":{"out":1}}'],
  ['with a byte order mark and CRLF', '\ufeff{"outputs":{"out":1}}\r\n'],
])('a result %s is read', (_, printed) => expect(read([printed])).toEqual({ out: 1 }))

test('a result is found whatever it holds, whatever is printed before it, and however it is cut into chunks', () => {
  const text = fc.string({ unit: fc.constantFrom('a', '\u2028', '\n', '{', '}', '{"error":1}', '🌱') })
  const value = fc.oneof(text, fc.array(fc.record({ error: text }), { maxLength: 2 }))
  const noise = fc.array(fc.constantFrom('log\n', '50%\r', '{"progress":"a"}\r\n', '{"a":1}\n', '{\n', '\n'))
  const property = fc.property(
    value,
    noise,
    fc.constantFrom(0, 2),
    fc.integer({ min: 1, max: 40 }),
    (out, lines, indent, size) => {
      const printed = lines.join('') + JSON.stringify({ outputs: { out } }, null, indent)
      expect(read(printed.match(new RegExp(`.{1,${size}}`, 'gsu')))).toEqual({ out })
    },
  )
  fc.assert(property, { seed: SEED, numRuns: rounds(200) })
})
