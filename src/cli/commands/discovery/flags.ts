import { InvalidArgumentError } from 'commander'

export function toNumber(text: string): number {
  if (text.trim() === '' || Number.isNaN(Number(text))) throw new InvalidArgumentError('It must be a number.')
  return Number(text)
}
