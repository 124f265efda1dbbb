import json

import openpyxl

sheet = openpyxl.load_workbook("ledger.xlsx", data_only=True).active
rows = list(sheet.iter_rows(min_row=2, values_only=True))
largest = max(rows, key=lambda row: row[5])
print(json.dumps([largest[0], largest[2], largest[5]]))
