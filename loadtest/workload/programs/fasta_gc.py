import json

from Bio import SeqIO

records = list(SeqIO.parse("reads.fasta", "fasta"))
strong = sum(r.seq.count("G") + r.seq.count("C") for r in records)
print(json.dumps(strong / sum(len(r.seq) for r in records)))
