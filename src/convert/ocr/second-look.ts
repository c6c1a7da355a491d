import { type Grey, greyOf, imageOf } from './picture.js'
import { confidenceOf, type OcrLine, type OcrWord } from './recognize.js'

type ReadLine = (strip: Grey) => Promise<OcrLine[]>

const SURE = 0.88
const MOST_LINES = 25
const MARGIN = 6
/** The engine's slips differ with the weight and the width of the letters. */
const LOOKS = [
  { darkening: 1.6, stretch: 1 },
  { darkening: 1, stretch: 1.3 },
]
/** How much surer a new reading must be, to replace one that had the whole page to go by. */
const LEAD = 0.04

const doubtIn = ({ words }: OcrLine): number =>
  Math.max(0, ...words.filter(({ text }) => /\d.*\d/.test(text)).map(({ confidence }) => SURE - confidence))

/** Reads again the lines whose numbers the engine is unsure of, since no dictionary mends those. The surest reading stays. */
export async function withSecondLook(lines: readonly OcrLine[], view: Grey, readLine: ReadLine): Promise<OcrLine[]> {
  const doubtful = new Set(
    lines
      .filter(doubtIn)
      .sort((a, b) => doubtIn(b) - doubtIn(a))
      .slice(0, MOST_LINES),
  )
  const result: OcrLine[] = []
  for (let line of lines) {
    const readings = [line.words]
    for (const look of doubtful.has(line) ? LOOKS : []) {
      if (doubtIn(line) === 0) break
      const words = await reread(line, view, look, readLine)
      readings.push(words)
      line = { ...line, words: surest(line.words, words) }
    }
    result.push({ ...line, words: line.words.map((word) => withDissent(word, readings)) })
  }
  return result
}

const digitsOf = (words: readonly OcrWord[]): string => words.map(({ text }) => text.replace(/\D/g, '')).join('')

/** The surest of several readings would look surer than it is. Each that has other digits takes from its confidence. */
function withDissent(word: OcrWord, readings: readonly OcrWord[][]): OcrWord {
  const digits = digitsOf([word])
  let { confidence } = word
  for (const reading of digits.length < 2 ? [] : readings) {
    const there = reading.filter(({ x, width }) => x < word.x + word.width && word.x < x + width)
    if (!digitsOf(there).includes(digits)) confidence *= 1 - confidenceOf(there) / 2
  }
  return { ...word, confidence: Math.round(confidence * 100) / 100 }
}

async function reread(
  line: OcrLine,
  view: Grey,
  { darkening, stretch }: (typeof LOOKS)[number],
  readLine: ReadLine,
): Promise<OcrWord[]> {
  const [left, top] = [Math.max(0, line.x - MARGIN), Math.max(0, line.y - MARGIN)]
  const width = Math.min(view.width - left, line.width + 2 * MARGIN)
  const height = Math.min(view.height - top, line.height + 2 * MARGIN)
  const strip = imageOf(view)
    .extract({ left, top, width, height })
    .resize(Math.round(width * stretch), height, { fit: 'fill' })
  const found = await readLine(await greyOf(strip.linear(darkening, 255 * (1 - darkening))))
  return found
    .flatMap(({ words }) => words)
    .map((word) => ({ ...word, x: left + word.x / stretch, y: top + word.y, width: word.width / stretch }))
}

/** Two readings of a line may part its words differently, so they are compared in groups that overlap. */
function surest(first: readonly OcrWord[], second: readonly OcrWord[]): OcrWord[] {
  const groups: { end: number; words: OcrWord[] }[] = []
  for (const word of [...first, ...second].sort((a, b) => a.x - b.x)) {
    const group = groups.at(-1)
    if (!group || word.x >= group.end) groups.push({ end: word.x + word.width, words: [word] })
    else {
      group.words.push(word)
      group.end = Math.max(group.end, word.x + word.width)
    }
  }
  return groups.flatMap(({ words }) => {
    const [old, fresh] = [words.filter((word) => first.includes(word)), words.filter((word) => second.includes(word))]
    return confidenceOf(fresh) > (old.length > 0 ? confidenceOf(old) + LEAD : SURE) ? fresh : old
  })
}
