import { defineType, z } from 'slotwise'

export const Receipt = defineType({
  id: 'shop/receipt',
  schema: z.object({ date: z.iso.date(), total: z.number() }),
})
