import { expect, it } from 'vitest'
import { stageOf } from './stage.js'

it.each([
  ['shipped, v2 planned', 'shipped'],
  ['control plane only', 'shipped'],
  ['✅ Producer shipped', 'producer-shipped'],
  ['🚧 In review', 'planned'],
  ['not started', 'planned'],
  ['unreleased', 'planned'],
  ['planned', 'planned'],
])('the status "%s" is %s', (status, stage) => {
  expect(stageOf(status)).toBe(stage)
})
