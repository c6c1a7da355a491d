// Text that cannot be read yet stands in the value itself, so that it is kept, and moves with its item in a list.
import type { Json } from '#api'
import { describeInexact, inexactNumberIn, keepsDigits } from '../../src/base/numbers'
import { isObject, textOf } from '../json'

/** No key that a person would choose. */
const MARK = '\u0000typed'
const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i

const unread = (text: string, why: string): Json => ({ [MARK]: text, why })

export function unreadIn(value: Json | undefined): { text: string; why: string } | undefined {
  if (!isObject(value) || !Object.hasOwn(value, MARK)) return undefined
  return { text: textOf(value[MARK]) ?? '', why: textOf(value.why) ?? '' }
}

export function readNumber(typed: string): Json | undefined {
  const text = typed.trim()
  if (text === '') return undefined
  if (!NUMBER.test(text) || !Number.isFinite(Number(text)))
    return unread(typed, 'Write a number in digits, with a point for decimals, such as 1280.50.')
  return keepsDigits(text) ? Number(text) : unread(typed, describeInexact(text))
}

export function readJson(typed: string): Json | undefined {
  if (typed.trim() === '') return undefined
  try {
    const value: Json = JSON.parse(typed)
    const inexact = inexactNumberIn(typed)
    return inexact === undefined ? value : unread(typed, describeInexact(inexact))
  } catch {
    return unread(typed, 'This is not valid JSON. Text needs "quotes".')
  }
}
