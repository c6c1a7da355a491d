description: The reviews that certify the gate
target: receipt-reader
cases: receipts.jsonl
