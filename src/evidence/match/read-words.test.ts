import { expect, test } from 'vitest'
import { Source } from '../source.js'
import { readWords } from './read-words.js'

const sourceOf = (text) => new Source({ pages: [{ number: 1, blocks: [{ kind: 'paragraph', text }] }] }, 'a.txt')

test.each([
  ['Netto 1.250 Steuer 237,50', '1.250', 'number', [1250]],
  ['Weight 1.250 and price 237.50', '1.250', 'number', [1.25]],
  ['Total: 1.250,50 €', 'Total: 1.250,50 €', 'number', [1250.5]],
  ['Credit -12.00', '-12.00', 'number', [-12]],
  ['Dated 09/10/2026', '09/10/2026', 'date', ['2026-10-09', '2026-09-10']],
  ['Dated 09/10/2026, due 09/30/2026', '09/10/2026,', 'date', ['2026-09-10']],
  ['le 28 septembre 2026', '28 septembre 2026', 'date', ['2026-09-28']],
  ['12 €', '€', 'currency', ['EUR']],
  ['Thank you', 'Thank you', 'number', []],
])('in "%s", "%s" as a %s', (text, words, kind, values) => {
  expect(readWords(sourceOf(text), words, kind)).toEqual(values)
})
