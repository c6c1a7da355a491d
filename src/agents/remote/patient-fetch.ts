import { isRecord } from '../../base/index.js'

type Dispatcher = NonNullable<RequestInit['dispatcher']>

const GLOBAL_DISPATCHER = Symbol.for('undici.globalDispatcher.1')
/** The versions of Node's own `fetch` that keep their dispatcher under that name. */
const IS_KNOWN = /^[567]\./.test(process.versions.undici ?? '')

const isDispatcher = (value: unknown): value is Dispatcher => isRecord(value) && typeof value.dispatch === 'function'

/** Goes through the application's own dispatcher, so that its proxy still holds. */
const dispatch: Dispatcher['dispatch'] = (options, handler) => {
  const current: unknown = Reflect.get(globalThis, GLOBAL_DISPATCHER)
  if (!isDispatcher(current)) throw new TypeError('fetch has no dispatcher')
  return current.dispatch({ ...options, headersTimeout: 0, bodyTimeout: 0 }, handler)
}

/** `fetch` for a call, which only its step's `timeout` may end. Node's gives up after five minutes of silence. */
export function patientFetch(url: string | URL, init?: RequestInit): Promise<Response> {
  const dispatcher: unknown = { dispatch }
  return fetch(url, IS_KNOWN && isDispatcher(dispatcher) ? { ...init, dispatcher } : init)
}
