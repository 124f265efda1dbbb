import json

from Bio import SeqIO

reads = SeqIO.to_dict(SeqIO.parse("reads.fasta", "fasta"))
print(json.dumps({"reads": len(reads), "sequence": str(reads["read0000123"].seq)}))
