"""Prints random patterns that take backtracking, with what CPython's re gives.

    python backtracking.py 600 > backtracking.jsonl
"""

import json
import random
import re
import sys
import warnings

warnings.simplefilter("ignore")
random.seed(1)


def pattern(depth):
    def item():
        if depth and random.random() < 0.45:
            opening = random.choice(["(", "(", "(", "(?:", "(?=", "(?!", "(?<=", "(?<!", "(?>"])
            atom = opening + "|".join(pattern(depth - 1) for _ in range(random.choice([1, 1, 2]))) + ")"
        else:
            atom = random.choice(["a", "a", "b", "b", "é", ".", r"\w", "[ab]", r"\b", r"\B", "$", "^", r"\1", r"\1", r"\2", r"\s"])
        return atom + random.choice([""] * 12 + ["*", "+", "?", "*?", "+?", "{2}", "{1,2}", "*+", "++", "?+"])

    return "".join(item() for _ in range(random.randint(1, 3)))


def spans(match):
    return match and [at for span in match.regs for at in (len(match.string[:i].encode()) if i >= 0 else i for i in span)]


left = int(sys.argv[1])
while left:
    source, text = pattern(2), "".join(random.choices("aaabbé \n", k=random.randint(1, 8)))
    flags = random.choice([0, 0, 0, re.MULTILINE, re.DOTALL, re.ASCII])
    try:
        p = re.compile(source, flags)
        found = [spans(m) for m in (p.search(text), p.match(text), p.fullmatch(text), *p.finditer(text))]
    except (re.error, SystemError):
        found = None
    if random.random() < (0.02 if found is None else 1 if found[0] else 0.1):
        print(json.dumps({"pattern": source, "text": text, "flags": int(flags), "spans": found}))
        left -= 1
