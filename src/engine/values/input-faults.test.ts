import { expect, test } from 'vitest'
import { z } from 'zod'
import { defineAgent, defineType, run, Text } from '../../index.js'

test('every input that is at fault is named at once', async () => {
  const Count = defineType({ id: 'a/count', schema: z.object({ n: z.int() }) })
  const agent = defineAgent({ id: 'sum', inputs: { a: Count, fine: Count, b: Count, note: Text }, run() {} })
  const error = await run(agent, { a: { n: 'x' }, fine: { n: 1 }, b: {} }).catch((thrown) => thrown)
  expect(error.diagnostics.map(({ code, message }) => `${code} ${message}`)).toEqual([
    expect.stringMatching(/^value\/invalid inputs\.a /),
    expect.stringMatching(/^value\/invalid inputs\.b /),
    expect.stringMatching(/^usage\/missing-input .*"note"/),
  ])
})
