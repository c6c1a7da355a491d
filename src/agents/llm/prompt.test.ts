import { expect, test } from 'vitest'
import { promptOf } from './prompt.js'

function systemOf(content) {
  const reference = { uri: 'system.txt', resourceType: 'vat:prompt/system' }
  const read = () => ({ ...reference, mimeType: 'text/plain', content, metadata: {} })
  return promptOf({ id: 'a', name: 'A', resources: [reference] }, { model: 'openai/x' }, read).system
}

test('front matter is not sent to the model', () => {
  expect(systemOf('---\ntitle: Rater\n---\nRate it.')).toBe('Rate it.')
})

test.each(['{{text}}', '{ "stars": 4 }', '\n# Rules\n\nTone: kind\n'])('%j between rules is', (part) => {
  const text = `---\n${part}\n---\nRate it.`
  expect(systemOf(text)).toBe(text)
})
