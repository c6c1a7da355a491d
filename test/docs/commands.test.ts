// The program accepts every command line that the manual shows.
import { expect, test, vi } from 'vitest'
import { commands } from '../../scripts/surface.mjs'
import { callsIn, parseCall } from './command-line.js'
import { BLOCKS, codeSpansOf, PAGES } from './pages.js'

const shown = BLOCKS.filter(({ language }) => language === 'sh').flatMap(({ where, content }) =>
  callsIn(content).map((args) => [where, args.join(' '), args, content]),
)

test.each(shown)('%s: slotwise %s', async (_where, _line, args, script) => {
  for (const [, name, value] of script.matchAll(/^export (\w+)=(\S+)/gm)) vi.stubEnv(name, value)
  await expect(parseCall(args)).resolves.toBeUndefined()
})

test.each([
  ['cat a | npx slotwise run', /missing required argument/],
  ['A=1 slotwise check --strictly # a note', /unknown option/],
  ["slotwise lineage 'a run' --format svg > out", /Allowed choices/],
  ['true && slotwise gnap task erase T-1', /unknown command/],
])('%s would be caught', (line, fault) => expect(parseCall(callsIn(line)[0])).rejects.toThrow(fault))

const known = await commands()

/** A mention in a sentence may leave out arguments, so only its names are held to the program. */
function unknownNamesIn(mention) {
  const [, ...words] = mention.split(' -- ')[0].split(' ')
  let name = 'slotwise'
  const flags = known.get(name).createHelp().visibleOptions(known.get(name))
  return words.filter((word) => {
    if (/^--?[a-z]/i.test(word)) return !flags.some(({ short, long }) => word === short || word === long)
    if (!/^[a-z]+$/.test(word) || known.get(name).commands.length === 0) return false
    if (!known.has(`${name} ${word}`)) return true
    name += ` ${word}`
    flags.push(...known.get(name).options)
    return false
  })
}

test.each(PAGES)('%s mentions only commands and flags that exist', (page) => {
  const mentions = codeSpansOf(page).flatMap((span) => /^(?:npx )?(slotwise .+)/.exec(span)?.[1] ?? [])
  expect(mentions.filter((mention) => unknownNamesIn(mention).length > 0)).toEqual([])
})
