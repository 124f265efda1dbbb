import json

from openpyxl import load_workbook

sheet = load_workbook("ledger.xlsx")["Ledger"]
total = 0.0
for row in sheet.iter_rows(min_row=2, values_only=True):
    if row[6] == "approved":
        total += row[5]
print(json.dumps(total))
