import json
from collections import Counter

from openpyxl import load_workbook

sheet = load_workbook("ledger.xlsx").active
column = [cell.value for cell in sheet[1]].index("status")
print(json.dumps(Counter(row[column].value for row in sheet.iter_rows(min_row=2))))
