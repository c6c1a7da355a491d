import { expect, it } from 'vitest'
import { scratch } from '../../../test/support/scratch.js'
import { dispatchBacklog, loadRegistry } from '../index.js'

async function tasksOf(backlog, options = {}) {
  const tasks = []
  const board = { agents: [{ id: 'web' }], tasks: [], createTask: async (task) => ({ id: `T-${tasks.push(task)}` }) }
  await dispatchBacklog(loadRegistry(scratch({ 'contracts.yaml': JSON.stringify({ backlog }) })), board, options)
  return tasks.map(({ title, state, priority }) => `${title} ${state} ${priority}`)
}

it('knows a horizon however it is written', async () => {
  const backlog = ['near', 'Near-term (Q1)', 'nearly never', '✅ Done'].map((horizon, id) => ({
    id,
    horizon,
    producer: 'web',
  }))
  expect(await tasksOf(backlog)).toEqual(['0 ready 1', '1 ready 1', '2 backlog undefined'])
  expect(await tasksOf(backlog, { horizon: 'Near' })).toEqual(['0 ready 1', '1 ready 1'])
  expect(await tasksOf(backlog, { horizon: 'Near-term (Q1)' })).toEqual(['1 ready 1'])
  await expect(tasksOf(backlog, { horizon: 'soon' })).rejects.toMatchObject({ code: 'usage/unknown-row' })
})

it('refuses rows that share an id', async () => {
  await expect(tasksOf([{ id: 'A' }, { id: 'A' }])).rejects.toMatchObject({ code: 'contracts/duplicate-id' })
})
