import { SlotwiseError } from '../base/index.js'

/** Refuses a folder's name or a promise in place of a project. A promise would pass for definitions of nothing. */
export function assertLoaded(given: unknown, taker: string): void {
  if (typeof given === 'object' && given !== null && !('then' in given)) return
  const what = given instanceof Promise ? 'a promise' : JSON.stringify(given)
  throw new SlotwiseError('usage/no-project', `${taker} takes a project or definitions, and was given ${what}.`, {
    hint: "Pass the result of: await loadProject('.')",
  })
}
