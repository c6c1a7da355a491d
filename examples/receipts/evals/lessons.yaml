description: The reviews that the reader learns from
target: receipt-reader
cases: lessons.jsonl
