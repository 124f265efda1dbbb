import json

from Bio import SeqIO

records = list(SeqIO.parse("reads.fasta", "fasta"))
hits = [record.id for record in records if "GAATTC" in str(record.seq)]
print(json.dumps(len(hits)))
