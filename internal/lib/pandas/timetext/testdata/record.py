"""Writes what pandas makes of generated dates: python record.py COUNT > dates.tsv"""
import datetime
import random
import sys
import warnings

import pandas as pd
from pandas.tseries.api import guess_datetime_format

warnings.simplefilter("ignore")
random.seed(1)
DATES = """%Y-%m-%d|%Y-%-m-%-d|%Y/%m/%d|%Y.%m.%d|%m/%d/%Y|%-m/%-d/%Y|%d/%m/%Y|%d.%m.%Y|%d-%m-%Y|%-m/%-d/%y|%d/%m/%y|%d-%m-%y
%B %-d, %Y|%b %d, %Y|%b %-d %Y|%-d %B %Y|%d %b %Y|%d-%b-%Y|%d-%b-%y|%d-%^b-%Y|%d-%^b-%y|%b %Y|%B %Y|%Y|%Y-%m|%Y%m%d""".replace("\n", "|").split("|")
CLOCKS = "||| %H:%M:%S| %-H:%M|T%H:%M:%S| %H:%M:%S.%f|T%H:%M:%SZ| %H:%M:%S+02:00|T%H:%M:%S.%f123| %I:%M:%S %p| %-I:%M %p".split("|")


def written(layout):
    small = lambda top: random.choice([1, 2, 12, random.randint(1, top)])
    year = random.choice([2012, 2001, 1212, random.randint(1950, 2040)])
    text = datetime.datetime(year, small(12), small(28), random.choice([0, 20, small(23)]), small(59), small(59), small(999) * 1000).strftime(layout)
    if random.random() < 0.3:
        at = random.randrange(len(text) + 1)
        text = text[:at] + random.choice(["", " ", "0", "3", "9", "-", "x", "31"]) + text[at + random.randint(0, 2):]
    return text


def parsed(text, layout, dayfirst):
    try:
        x = pd.to_datetime([text], format=layout, dayfirst=dayfirst, utc=True)[0]
    except (ValueError, OverflowError):
        return "error"
    return "NaT" if x is pd.NaT else f"{x.floor('s').as_unit('s').asm8.astype('int64')}.{x.microsecond * 1000 + x.nanosecond}"


for _ in range(int(sys.argv[1])):
    layout, dayfirst = random.choice(DATES) + random.choice(CLOCKS), random.random() < 0.3
    first, second = written(layout), written(layout)
    guess = guess_datetime_format(first, dayfirst=dayfirst) or "mixed"
    print(first, int(dayfirst), guess, second, parsed(second, guess, dayfirst), parsed(second, "ISO8601", dayfirst), sep="\t")
