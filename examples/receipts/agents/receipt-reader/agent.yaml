id: receipt-reader
description: Reads the date and the total of a till receipt
kind: extract
extract: { examples: ../../evals/lessons.jsonl }
outputs: [{ name: receipt, type: shop/receipt }]
