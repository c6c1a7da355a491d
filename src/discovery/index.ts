export { Watcher } from './indexing/watcher.js'
export * from './public.js'
export { QuerySchema } from './search/query.js'
