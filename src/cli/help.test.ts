import { expect, test } from 'vitest'
import { command } from './command.fixture.js'

test('--help groups the commands by job, and says what each does in one line', async () => {
  const [, , , ...groups] = (await command('.', ['--help'])).stdout.trimEnd().split('\n\n')
  const jobs = groups.slice(0, -1).map((group) => group.split('\n'))
  const names = Object.fromEntries(jobs.map(([job, ...lines]) => [job, lines.map((line) => line.split(' ')[2])]))
  expect(names).toMatchObject({
    'Run a pipeline:': ['run', 'resume', 'rerun', 'cancel', 'approve'],
    'Measure accuracy:': ['eval', 'certify'],
  })
  expect(names).not.toHaveProperty('Commands:')
  // A description that was wrapped begins its next line with more spaces.
  expect(Object.values(names).flat()).not.toContain('')
})
