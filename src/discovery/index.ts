export * from './public.js'
export { QuerySchema } from './search/query.js'
export { Watcher } from './indexing/watcher.js'
