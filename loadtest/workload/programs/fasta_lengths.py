import json

from Bio import SeqIO

records = list(SeqIO.parse("reads.fasta", "fasta"))
lengths = [len(record) for record in records]
longest = max(records, key=len)
print(json.dumps({"reads": len(records), "bases": sum(lengths), "longest": longest.id}))
